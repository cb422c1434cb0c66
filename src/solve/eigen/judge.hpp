// Decides which Ritz values of a Krylov-Schur round belong to the result, and whether they have
// converged. krylov_schur.cpp explains the rounds.
#pragma once

#include "solve/eigen/krylov_schur.hpp"
#include "solve/eigen/ranking.hpp"

namespace sparsum::spectral {

/// What a round has reached.
struct Standing {
  RankedSchur form;
  Small residuals{};   ///< Of the Schur vectors, in terms of the basis's last block.
  int64_t wanted = 0;  ///< The leading vectors that belong to the result.
  int64_t ready = 0;   ///< Those of them that this round can make accurate.
  double goal = 0;
  double excess = 0;  ///< The largest residual that matters, as a multiple of its goal.
};

class Judge {
 public:
  Judge(const Iteration& iteration, int64_t k, int64_t block, double epsilon)
      : iteration_(iteration), ranking_{iteration.which}, k_(k), block_(block), epsilon_(epsilon) {}

  /// `h` is the round's part of H, with the last block's rows below it. `locked` has the values of
  /// the earlier rounds, in order.
  Standing operator()(const Small& h, const Numbers& locked);

  /// Whether the round has found a full block of copies of a value that beats the last one wanted.
  /// `locked` includes the round's values.
  bool may_lack_copies(const Standing& standing, const Numbers& locked) const;

  RankedSchur form_of(const Small& a, SmallPairs (*if_hermitian)(const Small&)) const {
    return iteration_.is_hermitian ? RankedSchur(if_hermitian(a), ranking_)
                                   : RankedSchur(a, ranking_);
  }

 private:
  void separate_copies(Standing& standing) const;

  const Iteration& iteration_;
  Ranking ranking_;
  int64_t k_;
  int64_t block_;
  double epsilon_;
  double largest_ = 0;  ///< The largest magnitude of any Ritz value so far.
};

}  // namespace sparsum::spectral
