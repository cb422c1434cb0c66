#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "core/csr.hpp"
#include "core/fork.hpp"
#include "core/function_ref.hpp"
#include "core/memo.hpp"
#include "sparsum/matrix.hpp"

namespace sparsum {

/// A canonical pattern, shared by all matrices that use it. It caches its transpose on first use.
class Pattern {
 public:
  explicit Pattern(Csr csr) : csr_(std::move(csr)) {}

  const Csr& csr() const { return csr_; }

  const Transpose& transpose(FunctionRef<Transpose(const Csr&)> compute) const {
    const std::lock_guard lock(mutex_);
    if (!transpose_) {
      csr_.runtime().refuse_capture("the first use of a matrix against its storage order");
      transpose_ = compute(csr_);
    }
    return *transpose_;
  }

  /// Null until the transpose has been needed.
  const Transpose* kept_transpose() const {
    const std::lock_guard lock(mutex_);
    return transpose_ ? &*transpose_ : nullptr;
  }

  /// True if the transpose is cached or was requested before. Records this request, so the second
  /// caller builds it. This is for work where one use of the transpose saves less than it costs.
  bool transpose_pays() const { return was_wanted_.exchange(true) || kept_transpose() != nullptr; }

  /// What products have kept for the pattern, or for its transpose.
  Memo& memo(bool transposed) const { return transposed ? transposed_memo_ : memo_; }
  /// What the graph algorithms have kept for the pattern.
  Memo& graph_memo() const { return graph_memo_; }

 private:
  Csr csr_;
  mutable Memo memo_;
  mutable Memo transposed_memo_;
  mutable Memo graph_memo_;
  mutable std::atomic<bool> was_wanted_ = false;
  mutable ForkSafeMutex mutex_;
  mutable std::optional<Transpose> transpose_;
};

/// The implementation of `SparseMatrix`.
struct detail::Matrix {
  Runtime& runtime() const { return pattern->csr().runtime(); }

  MatrixShape shape() const {
    const Csr& csr = pattern->csr();
    return transposed ? MatrixShape{csr.cols, csr.rows} : MatrixShape{csr.rows, csr.cols};
  }

  /// The memo of the pattern by rows.
  Memo& memo() const { return pattern->memo(transposed); }

  std::shared_ptr<const Pattern> pattern;
  std::optional<Dense> values{};  ///< Contiguous.
  bool transposed = false;
  bool conjugated = false;  ///< Only ever set for complex values.
};

using detail::Matrix;

}  // namespace sparsum
