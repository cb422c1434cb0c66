// Puts the eigenvalues of small matrices in order, with the most wanted first.
#pragma once

#include <vector>

#include "solve/eigen/small.hpp"
#include "sparsum/eigen.hpp"

namespace sparsum::spectral {

struct Ranking {
  /// A more wanted value has a higher score.
  double score(Complex value) const;
  /// The positions of the values, from the most wanted on. Of two values with one score, the one
  /// with the larger real part comes first, and then the one with the larger imaginary part.
  std::vector<int64_t> order_of(const Numbers& values) const;
  /// The `count` most wanted pairs, in order.
  SmallPairs best(const SmallPairs& pairs, int64_t count) const;

  Which which = Which::magnitude;
  std::optional<Complex> near{};  ///< It takes the place of `which`.
};

/// A Schur form whose leading values are the most wanted. For a Hermitian matrix, t is diagonal.
struct RankedSchur : Schur {
  /// The form of a Hermitian matrix with these pairs, and that of any matrix.
  RankedSchur(const SmallPairs& pairs, const Ranking& ranking);
  RankedSchur(const Small& a, const Ranking& ranking);

  /// `count`, or one more if that would split a 2 × 2 block.
  int64_t whole_blocks(int64_t count) const;

  Numbers values;

 private:
  bool has_blocks_ = false;
};

}  // namespace sparsum::spectral
