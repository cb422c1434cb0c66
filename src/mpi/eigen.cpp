// Distributed eigenvalues and singular values. They reuse the single-device code, with distributed
// products and with sums taken over all ranks.
#include "mpi/assemble.hpp"
#include "mpi/systems.hpp"
#include "ops/base/systems.hpp"
#include "ops/primitives/copy.hpp"
#include "solve/eigen/problem.hpp"
#include "solve/eigen/svd.hpp"
#include "solve/operators.hpp"

namespace sparsum::mpi {
namespace {

using spectral::Side;

Side side_of(Group& group, const Partition& partition, Device device, DType dtype) {
  return {.runtime = &unwrap(device),
          .dtype = dtype,
          .rows = partition.own().size(),
          .order = partition.size(),
          .join = [&group](const Dense& sums) { group.sum(sums); },
          .first_row = partition.own().begin,
          .process = group.rank,
          .processes = group.size};
}

spectral::Apply product_with(std::string_view name, const MatrixView& a, DType dtype) {
  require_kind(name, a.part->local.dtype().value_or(dtype), dtype);
  return spectral::by_columns(std::cref(a.multiplier(dtype)));
}

DistributedMatrix identity_like(const MatrixView& a) {
  const Range own = a.rows().own();
  Runtime& host = unwrap(Device());
  const MatrixView pattern =
      from_sorted_rows(a.group(), a.rows(), a.rows().size(), wrap(iota(host, own.size() + 1)),
                       wrap(iota(host, own.size(), own.begin)));
  return wrap(pattern).to(a.part->local.device());
}

spectral::Square square_of(const DistributedMatrix& given, DType dtype) {
  const MatrixView a = square(unwrap(given), "A");
  return {system_of(a, dtype), diagonal_block(a)};
}

bool is_built_from_a(const Preconditioner& preconditioner) {
  const auto* const named = std::get_if<NamedPreconditioner>(&preconditioner);
  return named != nullptr && !named->matrix;
}

EigenResult eigenpairs(const DistributedMatrix& a, const DistributedMatrix* mass,
                       const EigenOptions& options, bool is_hermitian) {
  Group& group = group_of(a);
  if (options.mass) fail(ErrorKind::value, "the mass matrix must be a distributed operand");
  const MatrixView matrix = square(unwrap(a), "A");
  const DType dtype = spectral::type_for(options, a.dtype(), mass ? mass->dtype() : std::nullopt);
  const Side side = side_of(group, matrix.rows(), a.device(), dtype);
  const spectral::Request request(options.k, options.rtol, options.max_iterations, options.seed,
                                  side);
  group.insist_on(dtype, options.k, options.which, options.near, options.rtol,
                  options.max_iterations, options.seed, mass != nullptr,
                  krylov::keyword_in(options.preconditioner),
                  is_built_from_a(options.preconditioner));
  insist_on_preconditioner(group, options.preconditioner);
  group.agree();

  spectral::Problem problem{
      side, product_with("A", matrix, dtype), {}, static_cast<double>(a.nnz())};
  std::optional<DistributedMatrix> m;
  if (mass != nullptr) {
    require_group(group, group_of(*mass));
    if (mass->shape() != a.shape())
      fail(ErrorKind::value, "the mass matrix must have the shape of A");
    m = wrap(arranged(unwrap(mass->to(a.device())), matrix.rows(), matrix.rows()));
    problem.mass = product_with("the mass matrix", unwrap(*m), dtype);
  }
  problem.shifted = [&](spectral::Complex shift) {
    return square_of(add(wrap(matrix).astype(dtype), (m ? *m : identity_like(matrix)).astype(dtype),
                         {.beta = spectral::scalar_for(-shift, dtype)}),
                     dtype);
  };
  problem.mass_alone = [&] { return square_of(m->astype(dtype), dtype); };
  return spectral::solve_eigenproblem({problem, request, options, is_hermitian});
}

}  // namespace

EigenResult eigsh(const DistributedMatrix& a, const EigenOptions& options) {
  return group_of(a).together("eigsh", [&] { return eigenpairs(a, nullptr, options, true); });
}

EigenResult eigsh(const DistributedMatrix& a, const DistributedMatrix& mass,
                  const EigenOptions& options) {
  return group_of(a).together("eigsh", [&] { return eigenpairs(a, &mass, options, true); });
}

EigenResult eigs(const DistributedMatrix& a, const EigenOptions& options) {
  return group_of(a).together("eigs", [&] { return eigenpairs(a, nullptr, options, false); });
}

SvdResult svds(const DistributedMatrix& a, const SvdOptions& options) {
  Group& group = group_of(a);
  return group.together("svds", [&] {
    require_floating(options.dtype);
    const DType dtype = options.dtype.value_or(computed_as(a.dtype()));
    const MatrixView& matrix = unwrap(a);
    const Side left = side_of(group, matrix.rows(), a.device(), dtype);
    const Side right = side_of(group, matrix.columns(), a.device(), dtype);
    const spectral::Request request(options.k, options.rtol, options.max_iterations, options.seed,
                                    a.rows() < a.cols() ? left : right);
    matrix.insist();
    group.insist_on(dtype, options.k, options.center, options.scale, options.method, options.rtol,
                    options.max_iterations, options.seed);
    group.agree();
    return spectral::singular_triplets(
        {left, right, product_with("A", matrix, dtype), product_with("A", unwrap(a.H()), dtype),
         static_cast<double>(a.nnz()), [&] { return by_rows(unwrap(a.T())).part->local.T(); }},
        request, options);
  });
}

}  // namespace sparsum::mpi
