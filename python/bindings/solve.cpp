#include "operators.hpp"

namespace sparsum::python {
namespace {

using MaybeReport = std::optional<Callback<bool(int64_t, double)>>;
using MaybeCount = std::optional<int64_t>;

}  // namespace

void bind_solve(nb::module_& module) {
  nb::enum_<SolverMethod> methods(module, "SolverMethod");
  for (const detail::MethodInfo& known : detail::solver_methods())
    methods.value(known.name, known.method);
  nb::class_<NamedPreconditioner>(module, "NamedPreconditioner")
      .def_static("make", [](const std::string& specification, const MaybeMatrix& matrix,
                             const MaybeArray& near_null, const MaybeArray& coordinates) {
        return NamedPreconditioner{specification, matrix, near_null, coordinates};
      });
  nb::class_<SolverOptions>(module, "SolverOptions")
      .def_static("make", [](SolverMethod method, const MaybeInverse& inverse, MaybeCount restart,
                             MaybeType dtype) {
        return SolverOptions{method, preconditioner_of(inverse), restart, dtype};
      });
  nb::class_<SolveOptions>(module, "SolveOptions")
      .def_static("make", [](std::optional<double> rtol, double atol, MaybeCount max_iterations,
                             const MaybeArray& guess, const MaybeReport& callback, int64_t interval,
                             const MaybeArray& out) {
        SolveOptions options{rtol, atol, max_iterations, guess, {}, interval, out};
        if (callback) options.callback = *callback;
        return options;
      });
  nb::class_<Solver>(module, "Solver")
      .def_static(
          "make",
          [](const GivenOperator& a, const SolverOptions& how) {
            return Solver(converted<LinearOperator>(a), how);
          },
          unlocked)
      .def(
          "run",
          [](const Solver& solver, const Array& b, const SolveOptions& options) {
            return tuple_of(solver(b, options));
          },
          unlocked)
      .def(
          "update",
          [](Solver& solver, const GivenOperator& a, const MaybeInverse& inverse) {
            solver.update(converted<LinearOperator>(a), preconditioner_of(inverse));
          },
          unlocked);
  module.def(
      "solve",
      [](const GivenOperator& a, const Array& b, const SolverOptions& how,
         const SolveOptions& options) {
        return tuple_of(solve(converted<LinearOperator>(a), b, how, options));
      },
      unlocked);
  module.def(
      "lstsq",
      [](const SparseMatrix& a, const Array& b, double damp, MaybeType dtype,
         const SolveOptions& options) { return tuple_of(lstsq(a, b, {damp, dtype}, options)); },
      unlocked);
}

}  // namespace sparsum::python
