#pragma once

#include <optional>

#include "core/dtype.hpp"

namespace sparsum {

/// How a result's old value is used, for a beta of 0, of 1, and of any other value. Only
/// the layouts of SpMV plans take `replaced`, which `SpmvVectors` explains.
enum class OldValue : int32_t { ignored, added, scaled, replaced };

/// The last step of a product: alpha · sum + beta · old.
struct Scaling {
  /// Alpha is one by default, and beta zero.
  static Scaling of(const std::optional<Scalar>& alpha, const std::optional<Scalar>& beta,
                    DType dtype);

  Element alpha;
  Element beta;
  bool scales = false;  ///< If false, alpha is skipped: one times a complex infinity is NaN.
  OldValue old = OldValue::ignored;
};

}  // namespace sparsum
