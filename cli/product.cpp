#include "product.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report.hpp"
#include "sparsum/convert.hpp"
#include "sparsum/error.hpp"

namespace sparsum::cli {

SparseMatrix MatrixArgument::view(const SparseMatrix& matrix) const {
  if (adjoint) return matrix.H();
  return transpose ? matrix.T() : matrix;
}

std::string MatrixArgument::symbol(const std::string& letter) const {
  if (adjoint) return letter + "^H";
  return transpose ? letter + "^T" : letter;
}

Device DeviceArguments::prepare() const {
  set_thread_count(threads);
  return device ? Device(*device) : Device::best();
}

DType ResultArguments::type_for(std::string_view command, bool complex_operands) const {
  if (!dtype) return complex_operands ? DType::complex128 : DType::float64;
  return checked_type(command, *dtype, complex_operands);
}

DType checked_type(std::string_view command, const std::string& name, bool complex_operands) {
  const DType named = dtype_named(name);
  if (complex_operands && !is_complex(named)) {
    throw Error(ErrorKind::type, fmt::format("{}: --dtype {} would drop the imaginary parts; use "
                                             "complex64 or complex128",
                                             command, name_of(named)));
  }
  return named;
}

std::optional<Scalar> ProductArguments::scale() const {
  if (alpha == 1) return std::nullopt;
  const bool whole = alpha == std::trunc(alpha) && std::abs(alpha) < 0x1p63;
  return whole ? Scalar(static_cast<int64_t>(alpha)) : Scalar(alpha);
}

std::string ProductArguments::scale_text() const {
  return alpha == 1 ? "" : fmt::format("{} ", alpha);
}

namespace {

Array load_array(std::string_view role, const Input& input, int64_t length, bool takes_columns) {
  if (input.name.empty()) return Array::full({length}, 1, DType::int32);
  detail::Stored content = input.as_stored(detail::PlainText::table);
  if (input.details.vector) content = *input.details.vector;
  const auto* const sparse = std::get_if<SparseMatrix>(&content);
  Shape shape =
      sparse != nullptr ? Shape{sparse->rows(), sparse->cols()} : std::get<Array>(content).shape();
  shape.resize(2, 1);
  const bool is_vector = shape[0] * shape[1] == length && (shape[0] == 1 || shape[1] == 1);
  const bool is_plain = input.details.format != "table" || !input.options.columns.empty();
  const bool has_columns = takes_columns && is_plain && shape[0] == length;
  if (!is_vector && !has_columns) {
    throw Error(ErrorKind::value,
                fmt::format("{} must be a vector of length {}, but {} is {} x {}{}", role,
                            grouped(length), input.shown(), grouped(shape[0]), grouped(shape[1]),
                            input.details.format == "table" && shape[0] == length
                                ? "; choose a column with --columns" + input.suffix
                                : ""));
  }
  return (sparse != nullptr ? to_dense(*sparse) : std::get<Array>(content))
      .reshape(is_vector ? Shape{length} : shape);
}

}  // namespace

Array load_vector(std::string_view role, const Input& input, int64_t length) {
  return load_array(role, input, length, false);
}

Array load_columns(std::string_view role, const Input& input, int64_t length) {
  return load_array(role, input, length, true);
}

Array load_table(const Input& input) {
  const detail::Stored content = input.as_stored(detail::PlainText::table);
  const auto* const sparse = std::get_if<SparseMatrix>(&content);
  return sparse != nullptr ? to_dense(*sparse) : std::get<Array>(content);
}

bool is_complex(const SparseMatrix& a) { return is_complex(a.dtype().value_or(DType::float64)); }

SparseMatrix ready_on(Device device, const SparseMatrix& a, DType dtype) {
  return (a.dtype() ? a.astype(dtype) : a).to(device);
}

std::string describe(Device device) {
  const int threads = thread_count();
  return fmt::format(
      "{} ({}{})", device.name(), device.model(),
      device == Device() ? fmt::format(", {} thread{}", threads, threads == 1 ? "" : "s") : "");
}

std::string describe(MatrixShape shape, int64_t nnz) {
  return fmt::format("{} x {}, {} entries", grouped(shape.rows), grouped(shape.cols), grouped(nnz));
}

double median(std::vector<double> times) {
  std::ranges::sort(times);
  return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
}

}  // namespace sparsum::cli
