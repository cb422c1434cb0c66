// Reductions. Each result is an array that stays on the device, where one of a single element
// broadcasts like a scalar. `item` waits for it.
#pragma once

#include <optional>

#include "sparsum/mask.hpp"

namespace sparsum {

/// What a reduction has one result for.
enum class Per { whole, row, column };

struct ReduceOptions {
  Monoid op = "plus";
  Per per = Per::whole;
  /// For results per row or column: those that are wanted.
  std::optional<Mask> mask{};
  /// One more term for each result.
  std::optional<Scalar> initial{};
  /// What stands for a result that is masked or has no terms: by default the monoid's identity.
  std::optional<Scalar> fill{};
  /// The type to compute in: by default the operand's, but int64 for sums of integers and bools.
  std::optional<DType> dtype{};
  /// Where the result goes. It has the result's size and type.
  std::optional<Array> out{};
};

struct DotOptions {
  /// The type to compute in. By default the operands promote as in NumPy.
  std::optional<DType> dtype{};
  std::optional<Array> out{};
};

enum class Norm { one, two, infinity };

struct NormOptions {
  Norm order = Norm::two;
  /// The type to read the elements as: by default their own, but float64 for integers and bools.
  /// The result is real, and of the same precision.
  std::optional<DType> dtype{};
  std::optional<Array> out{};
};

/// The entries combined. Absent ones take no part.
SPARSUM_API Array reduce(const Container& x, const ReduceOptions& options = {});

/// How many entries are present and differ from `value`. One NaN is like another.
SPARSUM_API int64_t count_different(const Container& x, Scalar value);

/// The sum of conj(x) · y over two arrays of one shape.
SPARSUM_API Array dot(const Array& x, const Array& y, const DotOptions& options = {});

/// The norm of all elements as one vector. No square overflows or underflows on the way.
SPARSUM_API Array norm(const Array& x, const NormOptions& options = {});

}  // namespace sparsum
