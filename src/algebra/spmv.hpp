// What the back ends are asked for in y = alpha · A · x + beta · y.
#pragma once

#include <string>

#include "algebra/semiring.hpp"
#include "core/csr.hpp"

namespace sparsum {

/// What becomes of y's old value: beta is 0, 1, or anything else.
enum class OldY : int32_t { ignored, added, scaled };

/// The dense side of one product. The vectors are contiguous, of the algebra's type, and apart.
struct SpmvVectors {
  Buffer x;
  Buffer y;
  Element alpha;
  Element beta;
  bool scales = false;  ///< Otherwise alpha is left out: one times a complex infinity is NaN.
  OldY old_y = OldY::ignored;
};

/// A pattern in the form that a plan chose for it, with room for its values.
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
