#include "operators.hpp"

namespace sparsum::python {
namespace {

using MaybeCount = std::optional<int64_t>;
using MaybeReal = std::optional<double>;

void bind_dense(nb::module_& module) {
  module.def(
      "gemm",
      [](const Array& a, const Array& b, Number alpha, Number beta, MaybeType dtype,
         const MaybeArray& out) { return gemm(a, b, {alpha, beta, dtype, out}); },
      unlocked);
  module.def("gram", gram, unlocked);
  module.def("column_norms", column_norms, unlocked);
  module.def(
      "orthonormalize",
      [](const Array& x) {
        const QrResult result = orthonormalize(x);
        return std::pair(result.q, result.r);
      },
      unlocked);
}

}  // namespace

void bind_eigen(nb::module_& module) {
  bind_dense(module);
  nb::enum_<Which>(module, "Which")
      .value("magnitude", Which::magnitude)
      .value("largest", Which::largest)
      .value("smallest", Which::smallest);
  nb::enum_<SvdMethod>(module, "SvdMethod")
      .value("lanczos", SvdMethod::lanczos)
      .value("randomized", SvdMethod::randomized);
  nb::class_<EigenOptions>(module, "EigenOptions")
      .def_static(
          "make", [](int64_t k, Which which, Number near, const std::optional<GivenOperator>& mass,
                     const MaybeInverse& inverse, MaybeReal rtol, MaybeCount max_iterations,
                     int64_t seed, MaybeType dtype, MaybeCount size, Device device) {
            EigenOptions options{k,     which,          near, {},    preconditioner_of(inverse),
                                 rtol,  max_iterations, seed, dtype, size,
                                 device};
            if (mass) options.mass = converted<LinearOperator>(*mass);
            return options;
          });
  nb::class_<SvdOptions>(module, "SvdOptions")
      .def_static("make", [](int64_t k, bool center, bool scale, SvdMethod method, MaybeReal rtol,
                             MaybeCount max_iterations, int64_t seed, MaybeType dtype) {
        return SvdOptions{k, center, scale, method, rtol, max_iterations, seed, dtype};
      });
  module.def(
      "eigenpairs",
      [](const GivenOperator& a, const EigenOptions& options, bool is_hermitian) {
        return result_fields((is_hermitian ? eigsh : eigs)(converted<LinearOperator>(a), options));
      },
      unlocked);
  module.def(
      "svds",
      [](const SparseMatrix& a, const SvdOptions& options) {
        return result_fields(svds(a, options));
      },
      unlocked);
}

}  // namespace sparsum::python
