// The back ends' inputs for y = alpha · A · x + beta · y.
#pragma once

#include <string>

#include "algebra/semiring.hpp"
#include "backend/scaling.hpp"
#include "core/csr.hpp"

namespace sparsum {

/// The dense arguments of one product. The vectors are contiguous, have the algebra's type and do
/// not overlap.
struct SpmvVectors : Scaling {
  Buffer x{};
  Buffer y{};
  /// With `OldValue::replaced`, y = alpha · A · x + beta · u + gamma · v, which is a whole step of
  /// a smoother. u and v may be x or y.
  Buffer u{};
  Buffer v{};
  Element gamma{};
};

/// A pattern in the format that a plan chose, with memory for its values.
class SpmvLayout {
 public:
  SpmvLayout() = default;
  virtual ~SpmvLayout() = default;
  SpmvLayout(const SpmvLayout&) = delete;
  SpmvLayout& operator=(const SpmvLayout&) = delete;

  /// Copies the values in. Not called on a layout that was made without room for them.
  virtual void load(const Values& values) = 0;
  virtual void run(const SpmvVectors& vectors) = 0;
  virtual std::string describe() const = 0;
};

}  // namespace sparsum
