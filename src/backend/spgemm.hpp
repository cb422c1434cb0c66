// The back ends' inputs for C = alpha · A · B + beta · C.
//
// An entry's sum starts from the identity and adds its products in ascending k, with a separate
// multiply and add. Work may therefore be split by rows and by columns, but never within a sum.
#pragma once

#include <algorithm>

#include "algebra/semiring.hpp"
#include "backend/scaling.hpp"
#include "core/csr.hpp"
#include "core/function_ref.hpp"

namespace sparsum {

/// The bytes that a back end may hold at once, in addition to its operands and its result.
struct ScratchLimit {
  /// Enough for any product. No limit is lower.
  static constexpr int64_t least = 1 << 16;

  /// The limit once the result is known to take at least `result_bytes`.
  int64_t given(int64_t result_bytes) const { return bytes + (grows ? result_bytes : 0); }

  int64_t bytes = least;
  bool grows = false;  ///< If true, the result's size is added to the limit.
};

/// The operands' patterns, by rows. Both have entries, and both have the same offset type.
struct SpgemmOperands {
  Csr a;
  Csr b;
  ScratchLimit limit;
  /// Whether a plan will run many times, and so may spend time and memory to run faster.
  bool is_repeated = false;
};

struct OperandValues {
  Algebra algebra{};
  Values a{};  ///< Both are of the algebra's type.
  Values b{};
  Scaling scaling{};
};

/// Allocates an uninitialised product of `nnz` entries, with values if `dtype` is given. If the
/// product does not fit, the error states its total size in bytes.
std::pair<Csr, Buffer> allocate_product(const SpgemmOperands& operands, int64_t nnz,
                                        std::optional<DType> dtype);

/// Calls `allocate`, which allocates a part of such a product, and gives the same error. The call
/// is refused unless the whole product fits. `held_bytes` are in use now, but are either part of
/// the product or will be released.
void allocate_for_product(const SpgemmOperands& operands, int64_t nnz, std::optional<DType> dtype,
                          int64_t held_bytes, FunctionRef<void()> allocate);

/// A product's pattern, and all that its numeric phase needs to run without allocating.
class SpgemmLayout {
 public:
  SpgemmLayout() = default;
  virtual ~SpgemmLayout() = default;
  SpgemmLayout(const SpgemmLayout&) = delete;
  SpgemmLayout& operator=(const SpgemmLayout&) = delete;

  virtual const Csr& pattern() const = 0;
  /// The bytes that the layout holds besides the pattern.
  virtual int64_t bytes() const = 0;
  /// Calls `move` on each buffer that `bytes` counts. `move` may replace the buffer with a copy.
  virtual void relocate(FunctionRef<void(Buffer&, int64_t bytes)> move) = 0;
  /// `result` has a value for each entry of the pattern, and overlaps no operand.
  virtual void run(const OperandValues& values, const Buffer& result) = 0;
};

}  // namespace sparsum
