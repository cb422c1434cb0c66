// Reductions of dense arrays. Each result is an array of one element that stays on the device,
// where it broadcasts like a scalar. `item` waits for it.
#pragma once

#include <optional>
#include <string>

#include "sparsum/array.hpp"

namespace sparsum {

/// An associative operator with an identity, by name: "plus", "times", "min" or "max".
class Monoid {
 public:
  Monoid(const char* name) : name_(name) {}
  Monoid(std::string name) : name_(std::move(name)) {}

  const std::string& name() const { return name_; }

 private:
  std::string name_;
};

struct ReduceOptions {
  Monoid op = "plus";
  /// The type to compute in: by default the array's, but int64 for sums of integers and bools.
  std::optional<DType> dtype{};
  /// Where the result goes. It has one element, of the result's type.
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

/// All elements combined; the monoid's identity if there are none.
SPARSUM_API Array reduce(const Array& x, const ReduceOptions& options = {});

/// The sum of conj(x) · y over two arrays of one shape.
SPARSUM_API Array dot(const Array& x, const Array& y, const DotOptions& options = {});

/// The norm of all elements as one vector. No square overflows or underflows on the way.
SPARSUM_API Array norm(const Array& x, const NormOptions& options = {});

}  // namespace sparsum
