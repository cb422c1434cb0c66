// Distributed solvers and PageRank. They reuse the single-device code, with a distributed product
// and with sums taken over all ranks.
#include "graph/pagerank.hpp"
#include "mpi/assemble.hpp"
#include "mpi/systems.hpp"
#include "ops/base/operands.hpp"
#include "ops/base/systems.hpp"
#include "solve/operators.hpp"
#include "solve/precondition/named.hpp"
#include "solve/procedure.hpp"

namespace sparsum::mpi {
namespace {

void precondition(krylov::System& system, const SolverOptions& how, const MatrixView& a,
                  const krylov::Vectors& vectors, krylov::Analyses& analyses) try {
  const auto* const named = std::get_if<NamedPreconditioner>(&how.preconditioner);
  const bool needs_block =
      named != nullptr && !named->matrix && !krylov::is_keyword(named->specification);
  krylov::precondition(system, how.method, how.preconditioner,
                       needs_block ? std::optional(diagonal_block(a)) : std::nullopt, vectors,
                       analyses);
} catch (const Error& error) {
  const int64_t first = a.rows().own().begin;
  if (first == 0) throw;
  fail(error.kind(), "{}, in the block that begins at row {}", cause_of(error), first);
}

}  // namespace

SolveResult solve(const DistributedMatrix& a, const DistributedVector& b, const SolverOptions& how,
                  const SolveOptions& options) {
  Group& group = group_of(a);
  return group.together("solve", [&]() -> SolveResult {
    krylov::check(how);
    krylov::check(options);
    if (how.method == SolverMethod::direct) {
      fail(ErrorKind::value,
           "the direct solver needs the whole matrix; gather it, or give complete_lu as the "
           "preconditioner of gmres");
    }
    const MatrixView matrix = square(unwrap(a), "the operator");
    const Array right = local_part(group, "b", b, matrix.rows());
    const DType dtype =
        how.dtype.value_or(computed_as(promote(a.dtype().value_or(right.dtype()), right.dtype())));
    const krylov::Vectors vectors{a.device(), right.size(), dtype};
    Runtime& runtime = unwrap(a.device());
    runtime.require(dtype);
    if (a.dtype() && kind_of(*a.dtype()) > kind_of(dtype)) {
      fail(ErrorKind::type, "the operator is complex, but the solver computes in {}",
           name_of(dtype));
    }
    vectors.require("b", right);
    if (options.guess) vectors.require("the guess", *options.guess);
    require_fit(options.out, runtime, {vectors.length}, dtype);

    krylov::System system = system_of(matrix, dtype);
    const auto analyses = std::make_shared<krylov::Analyses>();
    insist_on_preconditioner(group, how.preconditioner);
    if (krylov::spanning(how.preconditioner) != nullptr) {
      krylov::precondition(system, how.method, how.preconditioner, matrix.part->local, vectors,
                           *analyses);
    } else {
      precondition(system, how, matrix, vectors, *analyses);
    }
    const bool leaves_choice = krylov::leaves_choice(how.method, how.preconditioner);
    SolveOptions shared = options;
    group.insist_on(dtype, how.method, how.restart, options.rtol, options.atol,
                    options.max_iterations, options.guess.has_value(), leaves_choice);
    group.agree();
    krylov::agree_on_preconditioner(system);
    const int64_t interval = std::ranges::min(
        group.all_gather(options.callback ? options.callback_interval : INT64_MAX));
    if (interval < INT64_MAX) {
      shared.callback_interval = interval;
      shared.callback = [&](int64_t iterations, double residual) {
        return group.sum(int64_t{options.callback && !options.callback(iterations, residual)}) == 0;
      };
    }
    const krylov::Procedure procedure =
        leaves_choice
            ? krylov::automatic_procedure(system, diagonal_block(matrix), analyses)
            : krylov::named_procedure(system, how, [&] { return diagonal_block(matrix); });
    const sparsum::SolveResult own = procedure(unwrap(right), shared, 0);
    return {wrap(group, matrix.rows(), deliver(unwrap(own.x), options.out)),
            own.converged,
            own.reason,
            own.iterations,
            own.residual,
            own.backward_error,
            own.method,
            own.preconditioner,
            own.history,
            own.message,
            own.hierarchy};
  });
}

DistributedVector pagerank(const DistributedMatrix& a, const graph::PagerankOptions& options) {
  Group& group = group_of(a);
  return group.together("pagerank", [&] {
    group.insist_on(options.damping, options.tolerance, options.iterations, options.weighted);
    const MatrixView matrix = square(unwrap(a), "a graph");
    const Layout& layout = *matrix.part->layout;
    std::optional<Multiplier> multiplier;
    const graph::Spread spread{
        .vertices = a.rows(),
        .join = [&](const Dense& sums) { group.sum(sums); },
        .pass_on =
            [&](const SparseMatrix& edges, const Array& shares, const Array& inflow) {
              if (!multiplier) multiplier.emplace(layout, edges, true, shares.dtype());
              (*multiplier)(shares, inflow);
            }};
    const graph::View view(matrix.part->local, layout.rows.own().begin,
                           [&](int64_t column) { return layout.columns.global(column); });
    return wrap(group, layout.rows, graph::pagerank(view, options, &spread));
  });
}

}  // namespace sparsum::mpi
