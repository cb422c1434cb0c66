#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "commands.hpp"
#include "output.hpp"

namespace sparsum::cli {
namespace {

/// The seconds until the device has finished `work`.
template <class Work>
double timed(Device device, const Work& work) {
  device.synchronize();
  const auto start = std::chrono::steady_clock::now();
  work();
  device.synchronize();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> times) {
  std::ranges::sort(times);
  return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
}

/// A file of one column or one row, with zeros where it has no entry.
Array load_vector(const std::string& name, int64_t length) {
  const SparseMatrix file = load(name);
  const SparseMatrix column = file.cols() == 1 ? file : file.T();
  if (column.shape() != MatrixShape{length, 1}) {
    throw Error(ErrorKind::value, fmt::format("spmv: x must be a vector of length {}, but {} is {}",
                                              grouped(length), name, shape_of(file)));
  }
  return matmul(column, Array::full({1}, 1, DType::int64));
}

DType product_type(const SpmvArguments& arguments, const SparseMatrix& a, const Array& x) {
  const bool complex = is_complex(a.dtype().value_or(DType::float64)) || is_complex(x.dtype());
  if (!arguments.dtype) return complex ? DType::complex128 : DType::float64;
  const DType dtype = dtype_named(*arguments.dtype);
  if (complex && !is_complex(dtype)) {
    throw Error(ErrorKind::type, fmt::format("spmv: --dtype {} would drop the imaginary parts; use "
                                             "complex64 or complex128",
                                             name_of(dtype)));
  }
  return dtype;
}

/// A whole number is given as an integer, which suits every type.
std::optional<Scalar> scale(double alpha) {
  if (alpha == 1) return std::nullopt;
  const bool whole = alpha == std::trunc(alpha) && std::abs(alpha) < 0x1p63;
  return whole ? Scalar(static_cast<int64_t>(alpha)) : Scalar(alpha);
}

std::string formula(const SpmvArguments& arguments) {
  std::string matrix = "A";
  if (arguments.transpose) matrix += "^T";
  if (arguments.adjoint) matrix += "^H";
  return fmt::format("y = {}{} x", arguments.alpha == 1 ? "" : fmt::format("{} ", arguments.alpha),
                     matrix);
}

std::string describe(Device device) {
  const int threads = thread_count();
  return fmt::format(
      "{} ({}{})", device.name(), device.model(),
      device == Device() ? fmt::format(", {} thread{}", threads, threads == 1 ? "" : "s") : "");
}

SpmvPlan make_plan(const SparseMatrix& a, DType dtype, Report& report) {
  std::optional<SpmvPlan> plan;
  const double seconds = timed(a.device(), [&] { plan = SpmvPlan(a, {.dtype = dtype}); });
  report.json["plan"] = {
      {"seconds", seconds}, {"bytes", plan->bytes()}, {"layout", plan->layout()}};
  report.rows.push_back({"plan", fmt::format("{} to build, {}: {}", in_seconds(seconds),
                                             in_bytes(plan->bytes()), plan->layout())});
  return *plan;
}

/// The first call is timed apart, since it may compile kernels or transpose the pattern.
template <class Product>
void add_times(Report& report, const SparseMatrix& a, int repeat, const Product& product) {
  const double first = timed(a.device(), product);
  std::vector<double> times(repeat);
  for (double& time : times) time = timed(a.device(), product);
  const double seconds = median(std::move(times));

  report.json["first_seconds"] = first;
  report.json["seconds"] = seconds;
  report.rows.push_back({"first call", in_seconds(first)});
  report.rows.push_back({"time", fmt::format("{} (median of {}), {:.3g} billion entries a second",
                                             in_seconds(seconds), repeat,
                                             static_cast<double>(a.nnz()) / seconds / 1e9)});
}

}  // namespace

Report spmv(const SpmvArguments& arguments) {
  set_thread_count(arguments.threads);
  const Device device = arguments.device ? Device(*arguments.device) : Device::best();
  const SparseMatrix given = load(arguments.matrix);
  const int64_t length = arguments.transpose || arguments.adjoint ? given.rows() : given.cols();
  Array x =
      arguments.x ? load_vector(*arguments.x, length) : Array::full({length}, 1, DType::int32);
  const DType dtype = product_type(arguments, given, x);

  // Converted here, or every timed product would convert. A pattern stays one: it is faster so.
  SparseMatrix a = (given.dtype() ? given.astype(dtype) : given).to(device);
  if (arguments.transpose) a = a.T();
  if (arguments.adjoint) a = a.H();
  x = x.astype(dtype).to(device);
  const Array y = Array::empty({a.rows()}, dtype, device);
  const MatmulOptions options = {.alpha = scale(arguments.alpha), .dtype = dtype, .out = y};

  Report report{
      .json = {{"device", device.name()}, {"dtype", name_of(dtype)}},
      .rows = {{"matrix", fmt::format("{}, {} entries", shape_of(given), grouped(a.nnz()))},
               {"product", fmt::format("{} in {}, with x {}", formula(arguments), name_of(dtype),
                                       arguments.x ? "from " + *arguments.x : "all ones")},
               {"device", describe(device)}}};
  if (arguments.plan) {
    const SpmvPlan plan = make_plan(a, dtype, report);
    add_times(report, a, arguments.repeat, [&] { plan(x, options); });
  } else {
    add_times(report, a, arguments.repeat, [&] { matmul(a, x, options); });
  }
  add_sum(report, "sum of y", y);
  if (arguments.output) {
    write_vector(*arguments.output, y);
    report.rows.push_back({"written to", *arguments.output});
  }
  return report;
}

}  // namespace sparsum::cli
