// The table of Krylov methods.
#include "solve/krylov/method.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace sparsum {
namespace krylov {
namespace {

constexpr auto method_table = std::to_array<MethodRow>({
    {{SolverMethod::automatic, "auto"}, nullptr},
    {{.method = SolverMethod::cg, .name = "cg", .needs_symmetry = true}, cg},
    {{.method = SolverMethod::minres, .name = "minres", .needs_symmetry = true}, minres},
    {{SolverMethod::bicgstab, "bicgstab"}, bicgstab},
    {{.method = SolverMethod::gmres, .name = "gmres", .restarts = true}, gmres},
    {{.method = SolverMethod::fgmres, .name = "fgmres", .restarts = true}, fgmres},
    {{SolverMethod::direct, "direct"}, refinement},
});

}  // namespace

const MethodRow& row_of(SolverMethod method) {
  const auto* const row = std::ranges::find(method_table, method, &MethodRow::method);
  if (row != method_table.end()) return *row;
  if (method == SolverMethod::lsmr)
    fail(ErrorKind::value, "lsmr is the method of lstsq; call that");
  fail(ErrorKind::value, "{} is {}, which is none of its constants",
       mention::option("method", "method"), static_cast<int>(method));
}

}  // namespace krylov

std::vector<detail::MethodInfo> detail::solver_methods() {
  return {krylov::method_table.begin(), krylov::method_table.end()};
}

std::string_view name_of(SolverMethod method) {
  return method == SolverMethod::lsmr ? "lsmr" : krylov::row_of(method).name;
}

}  // namespace sparsum
