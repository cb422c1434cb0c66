#include <fmt/format.h>

#include "job.hpp"
#include "spgemm_report.hpp"

namespace sparsum::cli {
namespace {

using mpi::DistributedMatrix;
using mpi::DistributedVector;

bool is_complex(const DistributedMatrix& a) {
  return cli::is_complex(a.dtype().value_or(DType::float64));
}
bool is_complex(const DistributedVector& x) { return cli::is_complex(x.dtype()); }

std::string describe(const DistributedMatrix& a) { return cli::describe(a.shape(), a.nnz()); }

DistributedMatrix view(const MatrixArgument& argument, const DistributedMatrix& a) {
  if (argument.adjoint) return a.H();
  return argument.transpose ? a.T() : a;
}

/// The plan's bytes are the most that any rank holds, and its layout is that of rank 0.
void add_plan(Report& report, const RankJob& job, const DistributedMatrix& a, DType dtype) {
  const int64_t before = job.device().memory().in_use;
  std::string layout;
  const double seconds = job.timed([&] { layout = mpi::prepare(a, dtype); });
  add_spmv_plan(report, seconds, job.most(job.device().memory().in_use - before), layout);
}

/// The plan's bytes are the most that any rank holds.
void add_phases(Report& report, const RankJob& job, const Stopwatch& stopwatch,
                const DistributedMatrix& a, const DistributedMatrix& b) {
  const int64_t before = job.device().memory().in_use;
  std::optional<mpi::SpgemmPlan> plan;
  const Measured symbolic = stopwatch.measure("plan", plan, [&] { return mpi::SpgemmPlan(a, b); });
  const int64_t bytes = job.most(job.device().memory().in_use - before);
  const mpi::SpgemmPlan& planned = plan.value();
  const DistributedMatrix out = planned(a, b);
  std::optional<DistributedMatrix> c;
  const Measured numeric =
      stopwatch.measure("planned product", c, [&] { return planned(a, b, {.out = out}); });
  cli::add_plan(report, symbolic, numeric, bytes);
}

}  // namespace

Report spmv(const mpi::Communicator& ranks, const SpmvArguments& arguments) {
  const ProductArguments& product = arguments.product;
  const RankJob job(ranks, product, product.output);
  if (job.leads()) product.output.reserve(Form::dense);
  DistributedMatrix a = view(arguments.a, job.matrix(arguments.a));
  DistributedVector x = job.vector("spmv: x", arguments.x, a.cols(), a.local_columns());
  const DType dtype = product.type_for("spmv", is_complex(a) || is_complex(x));
  a = job.ready(a, dtype);
  x = job.ready(x, dtype, a.local_columns());
  const DistributedVector y(ranks, Array::empty({a.local_rows().size()}, dtype, job.device()));

  Report report = spmv_heading(arguments, describe(view(arguments.a, a)), job.device(), dtype);
  if (arguments.plan) add_plan(report, job, a, dtype);
  add_spmv_times(report, arguments, a.nnz(), [&] {
    return job.timed([&] { matmul(a, x, {.alpha = product.scale(), .out = y}); });
  });
  job.add_sum(report, "sum of y", y.local());
  job.deliver(report, y);
  return job.finish(report, a);
}

Report spgemm(const mpi::Communicator& ranks, const SpgemmArguments& arguments) {
  const ProductArguments& product = arguments.product;
  const RankJob job(ranks, product, product.output);
  if (job.leads()) product.output.reserve(Form::sparse);
  MatrixArgument b_input = arguments.b;
  if (b_input.name.empty()) b_input.name = arguments.a.name;
  const bool has_b = b_input.name != arguments.a.name || b_input.has_options();
  DistributedMatrix a = job.matrix(arguments.a);
  DistributedMatrix b = has_b ? job.matrix(b_input) : a;
  const DType dtype = product.type_for("spgemm", is_complex(a) || is_complex(b));
  a = (a.dtype() == dtype ? a : a.astype(dtype)).to(job.device());
  b = view(arguments.b, has_b ? job.ready(b, dtype) : a);
  a = view(arguments.a, a);

  Report report = spgemm_heading(arguments, describe(view(arguments.a, a)),
                                 describe(view(arguments.b, b)), job.device(), dtype);
  const Stopwatch stopwatch{job.device(), product.repeat,
                            [&](const auto& work) { return job.timed(work); }};
  const auto add_most = [&](int64_t nnz, Measured measured) {
    measured.scratch_bytes = job.most(measured.scratch_bytes);
    add_measured(report, {a.rows(), b.cols()}, nnz, measured);
  };
  if (arguments.count) {
    std::optional<int64_t> nnz;
    const Measured measured = stopwatch.measure(
        "count", nnz, [&] { return mpi::SpgemmPlan::count(a, b, arguments.memory_limit); });
    add_most(nnz.value(), measured);
    return job.finish(report, a);
  }
  std::optional<DistributedMatrix> result;
  const Measured measured = stopwatch.measure("product", result, [&] {
    return matmul(a, b,
                  {product.scale(), arguments.memory_limit, arguments.top_k, arguments.threshold});
  });
  add_most(result.value().nnz(), measured);

  Report last;
  job.add_sum(last, "sum of C", result->local_values().value());
  if (arguments.verify) {
    const std::array whole = {gather(*result), gather(a), gather(b)};
    if (job.leads()) {
      add_verdict(last, whole[0], whole[1], whole[2],
                  {.alpha = product.scale(),
                   .dtype = dtype,
                   .top_k = arguments.top_k,
                   .threshold = arguments.threshold},
                  *arguments.verify);
    }
    if (job.most(last.failure ? 1 : 0) > 0 && !last.failure) last.failure = "";
  }
  job.deliver(last, *result);
  result.reset();
  if (!arguments.top_k && !arguments.threshold) add_phases(report, job, stopwatch, a, b);
  report.append(last);
  return job.finish(report, a);
}

Report solve(const mpi::Communicator& ranks, const SolveArguments& arguments) {
  const RankJob job(ranks, arguments, arguments.output);
  if (job.leads()) arguments.output.reserve(Form::dense);
  DistributedMatrix a = job.matrix(arguments.a);
  DistributedVector b =
      job.from_all(arguments.takes_b_from_a())[0]
          ? job.spread_vector(job.leads() ? arguments.a.details.vector : std::nullopt)
          : job.vector("solve: b", arguments.rhs, a.rows(), a.local_rows());
  const DType dtype = arguments.type_for("solve", is_complex(a) || is_complex(b));
  a = job.ready(a, dtype);
  b = job.ready(b, dtype, a.local_rows());
  SolveJob solver(arguments, job.device(), dtype, norm(b));
  if (!arguments.guess.name.empty()) {
    const auto guess = job.vector("solve: the guess", arguments.guess, a.rows(), a.local_rows());
    solver.options.guess = job.ready(guess, guess.local().dtype(), a.local_rows()).local();
  }
  const auto [begin, end] = a.local_rows();
  if (const auto named = arguments.named_preconditioner("solve", a.rows(), {begin, end}))
    solver.how.preconditioner = *named;

  std::optional<mpi::SolveResult> result;
  const double seconds = job.timed([&] { result = mpi::solve(a, b, solver.how, solver.options); });
  const DistributedVector& x = result->x;
  Report report =
      solver.report(describe(a),
                    {x.local(), result->converged, result->reason, result->iterations,
                     result->residual, result->backward_error, result->method,
                     result->preconditioner, result->history, result->message, result->hierarchy},
                    seconds);
  job.add_sum(report, "sum of x", x.local());
  job.deliver(report, x);
  return job.finish(report, a);
}

}  // namespace sparsum::cli
