// Arguments and helpers shared by the commands that compute on a device.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "input.hpp"
#include "output.hpp"

namespace sparsum::cli {

/// A matrix on the command line, and the view of it that is multiplied.
struct MatrixArgument : Input {
  SparseMatrix view(const SparseMatrix& matrix) const;
  /// "A", "A^T" or "A^H", for the letter A.
  std::string symbol(const std::string& letter) const;

  bool transpose = false;
  bool adjoint = false;
};

struct DeviceArguments {
  /// Sets the thread count, and gives the device.
  Device prepare() const;

  std::optional<std::string> device;
  int threads = 0;
};

struct ResultArguments : DeviceArguments {
  DType type_for(std::string_view command, bool complex_operands) const;

  std::optional<std::string> dtype;
  Output output;
};

struct ProductArguments : ResultArguments {
  /// Returns alpha, or nullopt if it is 1. A whole number becomes an integer, which suits every
  /// type.
  std::optional<Scalar> scale() const;
  /// Alpha and a space, unless it is one.
  std::string scale_text() const;

  double alpha = 1;
  std::optional<int> repeat;
};

/// Returns the named type. Fails if the operands are complex and the type is not. `command` is for
/// the error message.
DType checked_type(std::string_view command, const std::string& name, bool complex_operands);

/// Reads a vector from a file with one column or one row. Missing entries of a sparse file are
/// zero. A file that holds a vector beside its matrix gives that vector. An input without a name
/// gives all ones. Error messages begin with `role`.
Array load_vector(std::string_view role, const Input& input, int64_t length);
/// The same, but a file with `length` rows may have several columns. A table may have them only if
/// its columns were named, since it may also hold ids.
Array load_columns(std::string_view role, const Input& input, int64_t length);
/// Reads all columns of a file, whatever its shape.
Array load_table(const Input& input);

bool is_complex(const SparseMatrix& a);

/// Converts the matrix and moves it to the device, so that timed products need not convert it. A
/// pattern gets no values, since it is faster without them.
SparseMatrix ready_on(Device device, const SparseMatrix& a, DType dtype);

std::string describe(Device device);
/// "2 x 3, 4 entries"
std::string describe(MatrixShape shape, int64_t nnz);
inline std::string describe(const SparseMatrix& a) { return describe(a.shape(), a.nnz()); }

/// The seconds until the device has finished `work`.
template <class Work>
double timed(Device device, const Work& work) {
  device.synchronize();
  const auto start = std::chrono::steady_clock::now();
  work();
  device.synchronize();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> times);

}  // namespace sparsum::cli
