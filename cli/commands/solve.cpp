#include <fmt/core.h>

#include <cmath>
#include <iostream>
#include <sstream>

#include "commands.hpp"
#include "residual_plot.hpp"

namespace sparsum::cli {
namespace {

using Clock = std::chrono::steady_clock;

/// Prints a line whenever the residual has fallen tenfold, or a second has passed.
class Log {
 public:
  explicit Log(double norm_of_b) : norm_of_b_(norm_of_b) {}

  bool operator()(int64_t iterations, double residual) {
    const Clock::time_point now = Clock::now();
    if (residual > last_residual_ / 10 && now - last_time_ < std::chrono::seconds(1)) return true;
    last_residual_ = residual;
    last_time_ = now;
    erase_progress();
    std::cerr << fmt::format("iteration {:>7}  residual {:.2e} of b, by estimate\n",
                             grouped(iterations), residual / norm_of_b_);
    return true;
  }

 private:
  double norm_of_b_;
  double last_residual_ = INFINITY;
  Clock::time_point last_time_ = Clock::now();
};

std::string problem_of(const SolveArguments& arguments) {
  if (arguments.damp > 0) return fmt::format("least squares with the damping {}", *arguments.damp);
  if (arguments.damp) return "least squares";
  return arguments.triangle ? fmt::format("A x = b with the {} triangle", *arguments.triangle)
                            : "A x = b";
}

/// Substitution has no iterations, so only the residual can fail it.
SolveResult substituted(const SolveArguments& arguments, const SparseMatrix& a, const Array& b) {
  const bool lower = arguments.triangle == "lower";
  const Array x = solve_triangular(a, b, {lower, arguments.unit_diagonal});
  const DiagonalOptions part = {.offset = arguments.unit_diagonal ? 1 - 2 * int{lower} : 0};
  Array image = matmul(lower ? tril(a, part) : triu(a, part), x);
  if (arguments.unit_diagonal) image = add(image, x);
  const double residual = norm(add(b, image, {.beta = -1})).item<double>();
  const bool is_finite = std::isfinite(residual);
  return {.x = x,
          .converged = is_finite,
          .reason = is_finite ? StopReason::converged : StopReason::not_finite,
          .iterations = 0,
          .residual = residual,
          .message = is_finite ? "" : "A value is not finite."};
}

}  // namespace

std::optional<NamedPreconditioner> PreconditionerArguments::named_preconditioner(
    const std::string& command, int64_t rows, std::pair<int64_t, int64_t> own) const {
  if (!preconditioner && near_null.name.empty() && coordinates.name.empty()) return std::nullopt;
  NamedPreconditioner named{preconditioner.value_or("multigrid")};
  const auto [begin, end] = own;
  if (!near_null.name.empty())
    named.near_null = load_columns(command + ": near-null", near_null, rows).slice(begin, end);
  if (coordinates.name.empty()) return named;
  const Array table = load_table(coordinates);
  // A table that fits no nodes stays whole, and multigrid says what is wrong with it.
  const int64_t nodes = table.shape()[0];
  const int64_t size = nodes > 0 && rows % nodes == 0 ? rows / nodes : 0;
  named.coordinates = size > 0 ? table.slice(begin / size, (end + size - 1) / size) : table;
  return named;
}

std::map<std::string, detail::MethodInfo> methods_by_name() {
  std::map<std::string, detail::MethodInfo> methods;
  for (const detail::MethodInfo& known : detail::solver_methods())
    methods.emplace(known.name, known);
  return methods;
}

SolveJob::SolveJob(const SolveArguments& arguments, Device device, DType dtype, double norm_of_b)
    : how{.method = methods_by_name().at(arguments.method).method,
          .restart = arguments.restart,
          .dtype = dtype},
      options(arguments.options),
      arguments_(arguments),
      device_(device),
      norm_of_b_(norm_of_b) {
  if (arguments.preconditioner) how.preconditioner = NamedPreconditioner{*arguments.preconditioner};
  if (arguments.jacobi) how.preconditioner = NamedPreconditioner{"jacobi"};
  if (arguments.block_size) how.preconditioner = Jacobi{*arguments.block_size};
  options.callback = Log(norm_of_b);
  options.callback_interval = device == Device() ? 1 : 10;
}

Report SolveJob::report(std::string matrix, const SolveResult& result, double seconds) const {
  const double relative = result.residual == 0 ? 0 : result.residual / norm_of_b_;
  const std::string_view method = arguments_.triangle ? "substitution" : name_of(result.method);
  const bool is_plain = result.preconditioner == "none" || result.preconditioner == "complete_lu";
  const Input& origin = arguments_.takes_b_from_a() ? arguments_.a : arguments_.rhs;

  Report report{
      .json = {{"device", device_.name()},
               {"dtype", name_of(*how.dtype)},
               {"method", method},
               {"preconditioner", result.preconditioner},
               {"converged", result.converged},
               {"reason", name_of(result.reason)},
               {"iterations", result.iterations},
               {"residual", result.residual},
               {"relative_residual", relative},
               {"backward_error", result.backward_error},
               {"seconds", seconds}},
      .rows = {
          {"matrix", std::move(matrix)},
          {"system", fmt::format("{} in {}, with b {}", problem_of(arguments_), name_of(*how.dtype),
                                 origin.name.empty() ? "all ones" : "from " + origin.shown())},
          {"method", is_plain ? std::string(method)
                              : fmt::format("{} with {}", method, result.preconditioner)},
          {"device", describe(device_)},
          {"converged", result.converged ? "yes" : "no"},
          {"iterations", grouped(result.iterations)},
          {"residual", fmt::format("{:.2e}, or {:.2e} of b", result.residual, relative)},
          {"backward error", fmt::format("{:.2e}", result.backward_error)},
          {"time", in_seconds(seconds)}}};
  if (arguments_.triangle) {
    for (const char* const key : {"iterations", "backward_error"}) report.json.erase(key);
    std::erase_if(report.rows, [](const Report::Row& row) {
      return row.label == "iterations" || row.label == "backward error";
    });
  }
  if (!result.hierarchy.empty()) report.json["hierarchy"] = result.hierarchy;
  std::istringstream levels(result.hierarchy);
  const char* title = "hierarchy";
  for (std::string line; std::getline(levels, line);)
    report.rows.push_back({std::exchange(title, ""), line});
  if (arguments_.plot) {
    report.json["history"] = result.history;
    const char* label = "residuals";
    for (std::string& line : residual_plot(result.history, norm_of_b_)) {
      report.rows.push_back({std::exchange(label, ""), std::move(line)});
    }
  }
  if (!result.converged) {
    report.json["message"] = result.message;
    report.failure = fmt::format("{} did not converge. {}", arguments_.command(), result.message);
  }
  return report;
}

bool keeps_solution(const Output& output, Report& report) {
  if (!output.is_wanted() || !report.failure || !output.would_replace()) return output.is_wanted();
  *report.failure += fmt::format(" {} is left as it was.", output.shown());
  return false;
}

Report solve(const SolveArguments& arguments) {
  const Device device = arguments.prepare();
  arguments.output.reserve(Form::dense);
  const SparseMatrix given = arguments.a.matrix();
  const std::string command = arguments.command();
  if (given.rows() != given.cols() && !arguments.damp) {
    throw Error(ErrorKind::value,
                fmt::format("solve: A must be square, but {} is {}; lstsq takes any shape",
                            arguments.a.shown(), shape_of(given)));
  }
  const Array rhs = arguments.takes_b_from_a()
                        ? arguments.a.details.vector.value()
                        : load_columns(command + ": b", arguments.rhs, given.rows());
  const DType dtype = arguments.type_for(command, is_complex(given) || is_complex(rhs.dtype()));
  const SparseMatrix a = ready_on(device, given, dtype);
  const Array b = rhs.astype(dtype).to(device);

  SolveJob job(arguments, device, dtype, norm(b).item<double>());
  if (!arguments.guess.name.empty()) {
    job.options.guess = load_columns(command + ": the guess", arguments.guess, a.cols()).to(device);
  }
  if (const auto named = arguments.named_preconditioner(command, a.rows(), {0, a.rows()}))
    job.how.preconditioner = *named;

  std::optional<SolveResult> result;
  const double seconds = timed(device, [&] {
    const Activity activity("solving on " + device.name(), device);
    if (arguments.triangle) {
      result = substituted(arguments, a, b);
    } else {
      result = arguments.damp ? lstsq(a, b, {*arguments.damp, dtype}, job.options)
                              : sparsum::solve(a, b, job.how, job.options);
    }
  });
  Report report = job.report(describe(given), *result, seconds);
  add_sum(report, "sum of x", result->x.reshape({result->x.size()}));
  if (keeps_solution(arguments.output, report)) {
    arguments.output.write(result->x);
    report.rows.push_back({"written to", arguments.output.shown()});
  }
  return report;
}

}  // namespace sparsum::cli
