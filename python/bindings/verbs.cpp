// The operations, and the plans of products.
#include "bindings.hpp"

namespace sparsum::python {
namespace {

using Matrix = const SparseMatrix&;
using Operand = const ArrayOrScalar&;
using Number = const MaybeScalar&;

void bind_products(nb::module_& module) {
  module.def(
      "times_dense",
      [](Matrix a, const Array& x, Number alpha, Number beta, MaybeType dtype,
         const MaybeArray& out) {
        return matmul(a, x, {.alpha = alpha, .beta = beta, .dtype = dtype, .out = out});
      },
      unlocked);
  module.def(
      "dense_times",
      [](const Array& x, Matrix a, Number alpha, Number beta, MaybeType dtype,
         const MaybeArray& out) {
        return matmul(x, a, {.alpha = alpha, .beta = beta, .dtype = dtype, .out = out});
      },
      unlocked);
  module.def(
      "times_sparse",
      [](Matrix a, Matrix b, Number alpha, Number beta, MaybeType dtype, const MaybeMatrix& out,
         MaybeBytes limit) {
        return matmul(
            a, b,
            {.alpha = alpha, .beta = beta, .dtype = dtype, .out = out, .memory_limit = limit});
      },
      unlocked);

  nb::class_<SpmvPlan>(module, "SpmvPlan")
      .def_static(
          "make",
          [](Matrix a, MaybeType dtype, MaybeBytes limit, const MaybeArray& workspace) {
            return SpmvPlan(a, {dtype, limit, workspace});
          },
          unlocked)
      .def_static("workspace_bytes", &SpmvPlan::workspace_bytes)
      .def(
          "run",
          [](const SpmvPlan& plan, const Array& x, Number alpha, Number beta,
             const MaybeArray& out) { return plan(x, {.alpha = alpha, .beta = beta, .out = out}); },
          unlocked)
      .def("update", &SpmvPlan::update, unlocked)
      .def("dtype", &SpmvPlan::dtype)
      .def("bytes", &SpmvPlan::bytes)
      .def("layout", &SpmvPlan::layout);
  nb::class_<SpgemmPlan>(module, "SpgemmPlan")
      .def_static(
          "make",
          [](Matrix a, Matrix b, MaybeType dtype, MaybeBytes limit) {
            return SpgemmPlan(a, b, {dtype, limit});
          },
          unlocked)
      .def_static(
          "count",
          [](Matrix a, Matrix b, MaybeBytes limit) {
            return SpgemmPlan::count(a, b, {.memory_limit = limit});
          },
          unlocked)
      .def(
          "run",
          [](const SpgemmPlan& plan, Matrix a, Matrix b, Number alpha, Number beta, MaybeType dtype,
             const MaybeMatrix& out) {
            return plan(a, b, {.alpha = alpha, .beta = beta, .dtype = dtype, .out = out});
          },
          unlocked)
      .def("pattern", &SpgemmPlan::pattern)
      .def("dtype", &SpgemmPlan::dtype)
      .def("bytes", &SpgemmPlan::bytes);
}

void bind_arithmetic(nb::module_& module) {
  module.def(
      "add_dense",
      [](Operand a, Operand b, Number alpha, Number beta, MaybeType dtype, const MaybeArray& out) {
        return add(a, b, {.alpha = alpha, .beta = beta, .dtype = dtype, .out = out});
      },
      unlocked);
  module.def(
      "add_sparse",
      [](Matrix a, Matrix b, Number alpha, Number beta, MaybeType dtype, const MaybeMatrix& out) {
        return add(a, b, {.alpha = alpha, .beta = beta, .dtype = dtype, .out = out});
      },
      unlocked);
  module.def(
      "multiply_sparse",
      [](Matrix a, Matrix b, MaybeType dtype, const MaybeMatrix& out) {
        return multiply(a, b, {.dtype = dtype, .out = out});
      },
      unlocked);
  module.def(
      "scale_dense",
      [](bool divides, Operand a, Operand b, MaybeType dtype, const MaybeArray& out) {
        return divides ? divide(a, b, {dtype, out}) : multiply(a, b, {.dtype = dtype, .out = out});
      },
      unlocked);
  module.def(
      "scale_sparse",
      [](bool divides, Matrix a, Operand b, MaybeType dtype, const MaybeMatrix& out) {
        return divides ? divide(a, b, {dtype, out}) : multiply(a, b, {.dtype = dtype, .out = out});
      },
      unlocked);

  nb::enum_<Norm>(module, "Norm")
      .value("one", Norm::one)
      .value("two", Norm::two)
      .value("infinity", Norm::infinity);
  module.def(
      "reduce",
      [](const Array& x, const std::string& op, MaybeType dtype, const MaybeArray& out) {
        return sparsum::reduce(x, {.op = op, .dtype = dtype, .out = out});
      },
      unlocked);
  module.def(
      "dot",
      [](const Array& x, const Array& y, MaybeType dtype, const MaybeArray& out) {
        return dot(x, y, {dtype, out});
      },
      unlocked);
  module.def(
      "norm",
      [](const Array& x, Norm order, MaybeType dtype, const MaybeArray& out) {
        return norm(x, {order, dtype, out});
      },
      unlocked);
}

void bind_structure(nb::module_& module) {
  using Picks = std::variant<std::tuple<int64_t, int64_t, int64_t>, Array>;
  module.def(
      "extract",
      [](Matrix a, const Picks& rows, const Picks& columns) {
        const auto selection = [](const Picks& picks) -> Selection {
          if (const auto* list = std::get_if<Array>(&picks)) return *list;
          const auto [begin, end, step] = std::get<0>(picks);
          return IndexRange{begin, end, step};
        };
        return extract(a, {selection(rows), selection(columns)});
      },
      unlocked);
  module.def(
      "transpose", [](Matrix a, bool conjugate) { return transpose(a, {conjugate}); }, unlocked);
  module.def("diagonal", [](Matrix a, int64_t offset) { return diagonal(a, {offset}); }, unlocked);
  module.def(
      "set_diagonal",
      [](Matrix a, Operand values, int64_t offset) { set_diagonal(a, values, {offset}); },
      unlocked);
  module.def(
      "from_diagonal",
      [](const Array& values, int64_t offset) { return from_diagonal(values, {offset}); },
      unlocked);
  module.def(
      "identity",
      [](int64_t order, DType dtype, Device device) { return identity(order, {dtype, device}); },
      unlocked);
  module.def("tril", [](Matrix a, int64_t offset) { return tril(a, {offset}); }, unlocked);
  module.def("triu", [](Matrix a, int64_t offset) { return triu(a, {offset}); }, unlocked);
  module.def("prune", [](Matrix a, double tolerance) { return prune(a, {tolerance}); }, unlocked);
  module.def(
      "vstack",
      [](const std::vector<SparseMatrix>& parts, MaybeType dtype) {
        return vstack(parts, {dtype});
      },
      unlocked);
  module.def(
      "hstack",
      [](const std::vector<SparseMatrix>& parts, MaybeType dtype) {
        return hstack(parts, {dtype});
      },
      unlocked);
  module.def(
      "kron", [](Matrix a, Matrix b, MaybeType dtype) { return kron(a, b, {.dtype = dtype}); },
      unlocked);
  module.def("gather", gather, unlocked);
  module.def("scatter", scatter, unlocked);
}

}  // namespace

void bind_verbs(nb::module_& module) {
  bind_products(module);
  bind_arithmetic(module);
  bind_structure(module);
}

}  // namespace sparsum::python
