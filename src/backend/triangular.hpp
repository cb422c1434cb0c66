// Sweeps over a triangle. In a sweep, each row waits for the rows that its entries' columns name.
// Substitution and incomplete factorisation are both sweeps, so one analysis serves both.
#pragma once

#include <functional>
#include <memory>

#include "backend/structure.hpp"

namespace sparsum {

/// The entries on one side of the diagonal of a square pattern.
struct Triangle {
  /// The row that a sequential sweep takes at this step, and the reverse.
  int64_t row_at(int64_t step) const { return is_lower ? step : csr.rows - 1 - step; }

  Csr csr;
  bool is_lower;
  /// Row i has the entries from begins[i] up to ends[i]. Both vectors are int64.
  Dense begins;
  Dense ends;
};

/// Solves for x. Both arrays are contiguous, have the same shape, and do not overlap.
using Substitution = std::function<void(const Dense& b, const Dense& x)>;

/// What a substitution divides by. Without `elements`, the diagonal is a unit one.
struct Diagonal {
  std::optional<Dense> elements{};
  /// Whether a row may be divided before its sum is formed. That rounds more, but the next row need
  /// not wait for a division.
  bool may_divide_first = false;
};

/// The order in which a device takes the rows of a triangle. Each row adds up its own sum in a
/// fixed order, so no result depends on the order in which the rows finish.
class Sweep : public std::enable_shared_from_this<Sweep> {
 public:
  explicit Sweep(Triangle triangle) : triangle(std::move(triangle)) {}
  virtual ~Sweep() = default;
  Sweep(const Sweep&) = delete;
  Sweep& operator=(const Sweep&) = delete;

  /// `values` belongs to the whole pattern. The
  /// result reads a copy of them and of the diagonal in `room`, which is allocated unless an
  /// earlier call has done so. The results of such earlier calls then use the new values too.
  virtual Substitution substitution(const Dense& values, const Diagonal& diagonal,
                                    Buffer& room) const = 0;
  Substitution substitution(const Dense& values, const Diagonal& diagonal) const {
    Buffer room;
    return substitution(values, diagonal, room);
  }

  /// Computes ILU(0). The triangle must be the lower one, and the pattern must have its whole
  /// diagonal. `factors` receives L below the diagonal and U elsewhere. A pivot that cancels to
  /// rounding error is replaced by its row's sum of magnitudes, or by one, because a small pivot
  /// would make the factors unstable. Returns how many were replaced, as a vector of one integer,
  /// so that the host need not wait.
  virtual Dense factor(const Dense& values, const Dense& factors) const = 0;

  const Triangle triangle;
};

struct Sweeps {
  std::shared_ptr<const Sweep> lower;
  std::shared_ptr<const Sweep> upper;
};

/// The most entries in a row of an approximate inverse factor.
constexpr int longest_inverse_row = 32;

/// The factorised sparse approximate inverse of a Hermitian A (Kolotilina and Yeremin, 1993). Let J
/// be the columns of a row of the pattern `g`, which end on the diagonal, and let A[J, J] = L D Lᴴ.
/// That row of G is the last row of L⁻¹, and its pivot is the last element of D.
struct InverseFactor {
  Compressed a;
  Compressed g;  ///< Its values are written.
  Dense pivots;
};

}  // namespace sparsum
