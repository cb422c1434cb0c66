#pragma once

#include "core/matrix.hpp"

namespace sparsum {

/// Tells an object that was made from a matrix's values, such as a plan or a preconditioner,
/// whether those values have changed. That object is called the holder.
///
/// Sparsum detects its own writes, and after one the holder refuses to run until it is updated.
/// Sparsum cannot detect a write through a pointer that it has lent or borrowed. If such a pointer
/// exists or has existed, the holder must use the matrix's current values.
class ValueGuard {
 public:
  enum class State {
    unchanged,
    lent,      ///< Code outside Sparsum may write to the values at any time.
    returned,  ///< The values were lent, but the loan has ended.
  };

  ValueGuard() = default;
  /// `holder` names the holder in error messages.
  ValueGuard(const Matrix& a, const char* holder);

  /// Returns the state of the values. Fails if the holder needs an update.
  State state() const {
    const bool is_quiet = !watch_ || (!watch_->was_lent && !watch_->written);
    return is_quiet ? State::unchanged : state_after_news();
  }

  /// Returns the matrix with its current values, or nothing if they have been freed. The guard
  /// keeps the values alive only once they have been lent.
  std::optional<Matrix> matrix() const;

  /// Keeps a copy of lent values for `may_differ`. This suits a holder that is slow to rebuild.
  void keep_copy();
  /// Returns the matrix with the kept copy of its values, if there is one. The holder may keep the
  /// result, which refers to no memory that the caller may free. The matrix must still exist.
  Matrix snapshot() const;
  /// False if the values are known to be unchanged. Fails in the same cases as `state`.
  bool may_differ() const;

 private:
  State state_after_news() const;

  Matrix matrix_;  ///< Its values hold no reference to their allocation.
  const char* holder_ = "";
  std::shared_ptr<const Watch> watch_;
  std::optional<Dense> copy_;
};

}  // namespace sparsum
