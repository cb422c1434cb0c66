// Triangular solves, orderings and preconditioners.
#include "bindings.hpp"

namespace sparsum::python {
namespace {

void bind_triangular(nb::module_& module) {
  nb::class_<TriangularOptions>(module, "TriangularOptions")
      .def_static("make", [](std::optional<bool> lower, bool unit_diagonal, MaybeType dtype) {
        return TriangularOptions{lower, unit_diagonal, dtype};
      });
  nb::class_<TriangularPlan>(module, "TriangularPlan")
      .def_static(
          "make",
          [](const SparseMatrix& a, const TriangularOptions& how) {
            return TriangularPlan(a, how);
          },
          unlocked)
      .def(
          "run",
          [](const TriangularPlan& plan, const Array& b, const MaybeArray& out) {
            return plan(b, {out});
          },
          unlocked)
      .def("update", &TriangularPlan::update, unlocked)
      .def("dtype", &TriangularPlan::dtype);
  module.def(
      "solve_triangular",
      [](const SparseMatrix& a, const Array& b, const TriangularOptions& how,
         const MaybeArray& out) { return solve_triangular(a, b, how, {out}); },
      unlocked);
}

void bind_orderings(nb::module_& module) {
  nb::enum_<Ordering>(module, "Ordering")
      .value("rcm", Ordering::rcm)
      .value("amd", Ordering::amd)
      .value("color", Ordering::color);
  module.def("ordering", ordering, unlocked);
  module.def(
      "equilibrate",
      [](const SparseMatrix& a) {
        const auto [rows, columns] = equilibrate(a);
        return std::tuple(rows, columns);
      },
      unlocked);
  module.def(
      "match_diagonal",
      [](const SparseMatrix& a) {
        const auto [order, rows, columns] = match_diagonal(a);
        return std::tuple(order, rows, columns);
      },
      unlocked);
}

}  // namespace

void bind_solver_parts(nb::module_& module) {
  bind_triangular(module);
  bind_orderings(module);
  nb::class_<BuiltPreconditioner>(module, "BuiltPreconditioner")
      .def_static(
          "make",
          [](const NamedPreconditioner& description, const SparseMatrix& a, MaybeType dtype) {
            return BuiltPreconditioner(description, a, dtype);
          },
          unlocked)
      .def("run", &BuiltPreconditioner::operator(), unlocked)
      .def("update", &BuiltPreconditioner::update, unlocked)
      .def("device", &BuiltPreconditioner::device)
      .def("shape", &BuiltPreconditioner::shape)
      .def("dtype", &BuiltPreconditioner::dtype)
      .def("specification", &BuiltPreconditioner::specification, unlocked)
      .def("shift", &BuiltPreconditioner::shift, unlocked)
      .def("replaced_pivots", &BuiltPreconditioner::replaced_pivots, unlocked)
      .def("hierarchy", &BuiltPreconditioner::hierarchy, unlocked)
      .def(
          "levels",
          [](const BuiltPreconditioner& built) {
            std::vector<std::tuple<int64_t, int64_t>> levels;
            for (const auto [rows, nnz] : built.levels()) levels.emplace_back(rows, nnz);
            return levels;
          },
          unlocked)
      .def("nnz", &BuiltPreconditioner::nnz, unlocked);
}

}  // namespace sparsum::python
