// The block Krylov-Schur method (Stewart, 2001). For a Hermitian operator it is thick-restart block
// Lanczos. The basis V keeps the relation A V[0 : done] = V[0 : done + block] H. A step multiplies
// the last block and orthonormalises its image. When V is full, it is cut back to the leading Schur
// vectors of H.
//
// The method works in rounds. A round starts from random vectors, and ends by locking the vectors
// that it has found. Later rounds stay orthogonal to those. Most problems need one round. Another
// follows in two cases:
// - A block finds at most as many copies of an eigenvalue as it has columns. If it has found that
//   many, there may be more.
// - A value far below the round's largest is lost in the rounding of that one.
#include "solve/eigen/krylov_schur.hpp"

#include "core/handles.hpp"
#include "ops/primitives/copy.hpp"
#include "solve/eigen/basis.hpp"
#include "solve/eigen/judge.hpp"

namespace sparsum::spectral {
namespace {

/// A restart keeps the wanted vectors, and this share of the others.
constexpr double kept_share = 0.3;
/// A restart can erase a complex eigenvalue that lies among the dropped Ritz values, so it keeps
/// more.
constexpr double general_kept_share = 0.5;
/// A small basis is cheaper, but resolves close values slowly. So it grows once a run has
/// multiplied this many times its vectors.
constexpr int64_t long_run = 8;
/// A round takes at least this many steps before it is judged, unless the basis is full.
constexpr int64_t least_steps = 6;

class KrylovSchur {
 public:
  KrylovSchur(const Side& side, const Iteration& iteration, const Request& request)
      : side_(side),
        iteration_(iteration),
        request_(request),
        judge_(iteration, request.k, request.block(), side.epsilon()),
        block_(request.block()),
        capacity_(request.krylov_vectors),
        basis_(side, request.most_krylov_vectors + block_, request.seed, iteration.mass,
               side.columns(iteration.mass ? block_ : 0)),
        h_(Small::Zero(request.most_krylov_vectors + block_, request.most_krylov_vectors)) {}

  Subspace run() {
    for (;;) {
      const Standing standing = round();
      if (is_given_up_) return {summary(standing), steps_, false};
      lock(standing);
      const bool has_converged = standing.excess <= 1;
      if (!has_converged || (locked() >= request_.k && !judge_.may_lack_copies(standing, values_)))
        return {basis_.columns(0, locked()), steps_, has_converged};
    }
  }

 private:
  int64_t locked() const { return values_.size(); }
  int64_t active() const { return done_ - locked(); }

  Standing round() {
    done_ = locked();
    h_.rightCols(h_.cols() - done_).setZero();
    h_.bottomRows(h_.rows() - done_).setZero();
    if (iteration_.start && steps_ == 0) {
      copy_into(basis_.columns(done_, block_), iteration_.start->vectors);
      steps_ = iteration_.start->iterations;
    } else {
      basis_.randomize(done_, block_);
    }
    basis_.orthonormalize(done_, block_);
    if (iteration_.smooths) {
      iteration_.apply(basis_.columns(done_, block_), basis_.columns(done_ + block_, block_));
      copy_into(basis_.columns(done_, block_), basis_.columns(done_ + block_, block_));
      basis_.orthonormalize(done_, block_);
    }
    for (;;) {
      extend();
      Standing standing =
          judge_(h_.block(locked(), locked(), active() + block_, active()), values_);
      if (standing.excess > 1 && steps_ >= request_.max_iterations)
        standing.ready = standing.wanted;
      if (standing.excess <= 1 || steps_ >= request_.max_iterations) return standing;
      request_.report(standing.excess);
      if (done_ + block_ <= capacity_) continue;
      const int64_t count = kept_count(standing);
      const Reals values = standing.form.values.real();
      lowest_ = std::min(lowest_, values.minCoeff());
      highest_ = std::max(highest_, values.maxCoeff());
      is_given_up_ = iteration_.gives_up && locked() == 0 &&
                     iteration_.gives_up({steps_, standing.excess, values[request_.k - 1],
                                          values[count], lowest_, highest_});
      if (is_given_up_) return standing;
      restart(standing, count);
      if (steps_ * block_ > long_run * capacity_ && capacity_ + block_ <= h_.cols())
        capacity_ += block_;
    }
  }

  /// Random combinations of the Schur vectors that a restart would keep.
  Dense summary(const Standing& standing) const {
    const int64_t count = kept_count(standing);
    const Side small = Side::whole(unwrap(Device()), DType::float64, count);
    const Dense weights = small.columns(block_);
    small.randomize(weights, request_.seed);
    const Dense block = side_.columns(block_);
    side_.combine(block, basis_.columns(0, done_),
                  product(standing.form.q.leftCols(count), on_host(weights)));
    return block;
  }

  /// Takes steps until the basis is full, or until a look at H costs little beside those steps.
  void extend() {
    const auto cubed = [](int64_t n) { return std::pow(static_cast<double>(n), 3); };
    const double step_cost =
        static_cast<double>(block_) * (iteration_.cost + cost_of_passes(side_, done_ / 2));
    for (double spent = 0; done_ + block_ <= capacity_; spent += step_cost) {
      const bool is_due = steps_ >= request_.max_iterations ||
                          spent > (iteration_.is_hermitian ? 8 : 60) * cubed(active());
      if (spent > 0 && is_due && done_ > request_.k && active() >= least_steps * block_) return;
      iteration_.apply(basis_.columns(done_, block_), basis_.columns(done_ + block_, block_));
      // The image of a Lanczos block has large parts only along those columns that H already
      // couples with the block. For most other operators, those parts are at least the largest.
      int64_t distant = 0;
      while (distant < done_ && h_.block(done_, distant, block_, 1).isZero(0)) ++distant;
      h_.block(0, done_, done_ + 2 * block_, block_) =
          basis_.orthonormalize(done_ + block_, block_, distant);
      done_ += block_;
      ++steps_;
    }
  }

  /// Makes the leading Schur vectors the active part of the basis and of H.
  void cut_back(const Standing& standing, int64_t count, const Small& factors) {
    const int64_t first = locked();
    const Small above =
        product(h_.block(0, first, first, active()), standing.form.q.leftCols(count));
    basis_.transform(first, factors);
    h_.rightCols(h_.cols() - first).setZero();
    h_.block(0, first, first, count) = above;
    h_.block(first, first, count, count) = standing.form.t.topLeftCorner(count, count);
    done_ = first + count;
  }

  /// The vectors that a restart keeps. They leave room for whole blocks.
  int64_t kept_count(const Standing& standing) const {
    const int64_t room = capacity_ - locked();
    const double share = iteration_.is_hermitian ? kept_share : general_kept_share;
    const auto others = static_cast<int64_t>(share * static_cast<double>(room - standing.wanted));
    const int64_t free_blocks = std::max<int64_t>((room - standing.wanted - others) / block_, 1);
    const int64_t count = room - free_blocks * block_;
    return standing.form.whole_blocks(count) > count ? count - 1 : count;
  }

  void restart(const Standing& standing, int64_t count) {
    const Dense last_block = basis_.columns(done_, block_);
    cut_back(standing, count, standing.form.q.leftCols(count));
    copy_into(basis_.columns(done_, block_), last_block);
    h_.block(done_, locked(), block_, count) = standing.residuals.leftCols(count);
  }

  /// Adds the round's vectors to the locked ones, and keeps the best k of all.
  void lock(const Standing& standing) {
    const int64_t count = standing.ready;
    if (count == 0) return;
    Small factors = standing.form.q.leftCols(count);
    if (iteration_.smooths && standing.excess <= 1) {
      const Small t = standing.form.t.topLeftCorner(count, count);
      factors.conservativeResize(active() + block_, count);
      factors.bottomRows(block_) =
          solved(t.transpose(), standing.residuals.leftCols(count).transpose()).transpose();
    }
    cut_back(standing, count, factors);
    if (locked() == 0) {
      values_ = standing.form.values.head(count);
      return;
    }
    // The new vectors are orthogonal to the errors of the old ones too, which this takes out again.
    const RankedSchur all = judge_.form_of(h_.topLeftCorner(done_, done_), nearly_diagonal_pairs);
    const int64_t kept = all.whole_blocks(std::min(done_, request_.k));
    basis_.transform(0, all.q.leftCols(kept));
    h_.topLeftCorner(kept, kept) = all.t.topLeftCorner(kept, kept);
    values_ = all.values.head(kept);
  }

  const Side& side_;
  const Iteration& iteration_;
  const Request& request_;
  Judge judge_;
  int64_t block_;
  int64_t capacity_;
  Basis basis_;
  Small h_;
  Numbers values_;    ///< Those of the locked columns, which come first in the basis.
  int64_t done_ = 0;  ///< The columns that have been multiplied.
  int64_t steps_ = 0;
  bool is_given_up_ = false;
  /// The extremes of all Ritz values so far.
  double lowest_ = INFINITY;
  double highest_ = -INFINITY;
};

}  // namespace

Subspace krylov_schur(const Side& side, const Iteration& iteration, const Request& request) {
  return KrylovSchur(side, iteration, request).run();
}

}  // namespace sparsum::spectral
