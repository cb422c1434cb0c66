// Permutations and scalings of a square matrix, and the way back to the user's order.
#pragma once

#include "backend/structure.hpp"
#include "core/handles.hpp"
#include "solve/order/matching.hpp"

namespace sparsum::krylov {

/// The scales of the rows and of the columns, in a real type.
struct Scales {
  Dense rows;
  Dense columns;
};

/// diag(rows) · A · diag(columns).
Compressed scaled(const Compressed& a, const Scales& scales);
Scales equilibrating_scales(const Compressed& a);

/// Refuses a NaN or an infinity.
void require_finite(const Compressed& a);

/// An int64 vector on the device.
Dense on_device(const Order& order, Runtime& runtime);

/// Turns A into B. The scales apply first, and then B(i, j) = A(rows[i], columns[j]). An empty
/// order is the natural one.
struct Arrangement {
  /// Puts large entries on the diagonal. `unmatched_row` is set if some diagonal element stays
  /// zero.
  static Arrangement matching(const Compressed& a, Matching::Kind kind);

  /// Orders the rows and the columns of B alike.
  void reorder(const Order& order);

  bool does_nothing() const { return rows.empty() && !scales; }
  Compressed operator()(const Compressed& a) const;

  std::optional<Scales> scales{};
  Order rows{};
  Order columns{};
  std::optional<int32_t> unmatched_row{};
};

}  // namespace sparsum::krylov
