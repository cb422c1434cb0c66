#pragma once

#include "solve/eigen/small.hpp"
#include "solve/krylov/system.hpp"

namespace sparsum::spectral {

/// Sets the columns of y to an operator's images of the columns of x. The two do not overlap.
using Apply = std::function<void(const Dense& x, const Dense& y)>;

/// The vectors on one side of a matrix, and the operations on blocks of them. The vectors may be
/// spread over processes, as those of a `krylov::System` may. Every process then gets the same
/// numbers, and must make the same calls.
struct Side {
  /// All rows of vectors in one process.
  static Side whole(Runtime& runtime, DType dtype, int64_t order) {
    return {&runtime, dtype, order, order, !runtime.is_cpu()};
  }

  /// Returns uninitialised columns, each of which is contiguous.
  Dense columns(int64_t count) const;
  Dense identity() const;
  /// Fills the columns from a hash of the row, the column and the seed.
  void randomize(const Dense& x, int64_t seed) const;

  /// Xᴴ Y, on the device and on the host.
  Dense inner_on_device(const Dense& x, const Dense& y) const;
  Small inner(const Dense& x, const Dense& y) const;
  /// Y = X · factors + beta · Y. Y may be columns of X.
  void combine(const Dense& y, const Dense& x, const Small& factors, double beta = 0) const;
  /// No intermediate square overflows or underflows.
  Reals norms(const Dense& x) const;
  /// For each column, the factor of magnitude one that makes its largest element positive.
  Numbers signs(const Dense& x) const;

  /// A system without a preconditioner.
  krylov::System system(LinearFunction product) const;
  double epsilon() const;

  Runtime* runtime = nullptr;
  DType dtype = DType::float64;
  int64_t rows = 0;  ///< In this process.
  int64_t order = 0;
  bool runs_ahead = false;  ///< This and `join` are as in `krylov::System`.
  std::function<void(const Dense& sums)> join{};
  int64_t first_row = 0;
  int process = 0;
  int processes = 1;

 private:
  /// Returns a row from each process.
  Small gathered(const Dense& own) const;
};

Small on_host(const Dense& x);
/// A new row-major array. A real type takes the real parts.
Dense on_device(const Small& x, Runtime& runtime, DType dtype);
/// The same as a vector on the CPU.
Array host_vector(const Numbers& x, DType dtype);

/// Calls `work(first, count)` for consecutive runs of at most `width` of the `total` columns.
template <class Work>
void in_runs(int64_t total, int64_t width, const Work& work) {
  for (int64_t first = 0; first < total; first += width)
    work(first, std::min(width, total - first));
}

}  // namespace sparsum::spectral
