#pragma once

#include "solve/eigen/side.hpp"

namespace sparsum::spectral {

[[noreturn]] void refuse_mass();

/// Room for columns that are kept orthonormal. With a mass matrix M, the inner product is xᴴ M y.
class Basis {
 public:
  /// `scratch` has room for the most columns that are orthonormalised at once. Only a mass matrix
  /// needs it.
  Basis(const Side& side, int64_t capacity, int64_t seed, Apply mass = {}, Dense scratch = {});

  Dense columns(int64_t first, int64_t count) const { return room_.columns(first, count); }
  /// Fills columns with random numbers, which differ at each call.
  void randomize(int64_t first, int64_t count);
  /// Replaces the columns from `first` on with combinations of themselves.
  void transform(int64_t first, const Small& factors) const;

  /// Makes `count` columns orthonormal to each other, and to the `first` orthonormal ones before
  /// them. Returns the coefficients that express the given columns in all `first + count`. A column
  /// that depends on those before it becomes a random direction.
  ///
  /// If the columns are already nearly orthogonal to the first `distant` ones, those are read less
  /// often.
  Small orthonormalize(int64_t first, int64_t count, int64_t distant = 0);
  /// Orthonormalises all columns, and returns the triangular factor.
  Small orthonormalize();

 private:
  /// Replaces the columns that are zero, and scales the others to a length near one.
  void rescale(int64_t first, Small& coefficients);

  Side side_;
  Dense room_;
  uint64_t seed_;
  Apply mass_;
  Dense scratch_;
};

}  // namespace sparsum::spectral
