#include "job.hpp"

namespace sparsum::cli {
namespace {

/// Rank 0 gathers each array one column at a time, and does the writing.
SpectrumRun run_of(const mpi::Communicator& ranks, const RankJob& job,
                   const mpi::DistributedMatrix& a, DType dtype) {
  const auto whole = [&](const Array& own) -> std::optional<Array> {
    const int64_t width = own.shape()[1];
    std::optional<Array> result;
    for (int64_t j = 0; j < width; ++j) {
      const Array column = gather(
          mpi::DistributedVector(ranks, own.columns(j, j + 1).copy().reshape({own.shape()[0]})));
      if (!result) result = Array::empty({column.size(), width}, own.dtype());
      assign(result->columns(j, j + 1), column.reshape({column.size(), 1}));
    }
    return job.leads() ? std::optional(result.value_or(own)) : std::nullopt;
  };
  return {describe(a.shape(), a.nnz()), job.device(), dtype, 0, whole};
}

bool has_complex_values(const mpi::DistributedMatrix& a) {
  return is_complex(a.dtype().value_or(DType::float64));
}

}  // namespace

Report eigenvalues(const mpi::Communicator& ranks, const EigsArguments& arguments) {
  const RankJob job(ranks, arguments, arguments.output);
  if (job.leads()) reserve_all(arguments.outputs());
  mpi::DistributedMatrix a = job.matrix(arguments.a);
  auto mass =
      arguments.mass.name.empty() ? std::nullopt : std::optional(job.matrix(arguments.mass));
  const DType dtype =
      arguments.type_for("eigs", has_complex_values(a) || (mass && has_complex_values(*mass)));
  a = job.ready(a, dtype);
  if (mass) mass = job.ready(*mass, dtype);
  const auto [begin, end] = a.local_rows();
  const EigenOptions options = arguments.options_for(dtype, a.rows(), {begin, end});

  SpectrumRun run = run_of(ranks, job, a, dtype);
  std::optional<EigenResult> result;
  run.seconds =
      job.timed([&] { result = mass ? mpi::eigsh(a, *mass, options) : mpi::eigsh(a, options); });
  return job.finish(conclude(arguments, run, result.value()), a);
}

Report singular_values(const mpi::Communicator& ranks, const SvdArguments& arguments) {
  const RankJob job(ranks, arguments, arguments.output);
  if (job.leads()) reserve_all(arguments.outputs());
  mpi::DistributedMatrix a = job.matrix(arguments.a);
  SvdOptions options = arguments.options;
  options.dtype = arguments.type_for("svd", has_complex_values(a));
  a = job.ready(a, *options.dtype);
  if (arguments.a.adjoint || arguments.a.transpose) a = arguments.a.adjoint ? a.H() : a.T();

  SpectrumRun run = run_of(ranks, job, a, *options.dtype);
  std::optional<SvdResult> result;
  run.seconds = job.timed([&] { result = mpi::svds(a, options); });
  return job.finish(conclude(arguments, run, result.value()), a);
}

}  // namespace sparsum::cli
