// A fused pass goes once over some vectors, writes several of them and sums several expressions. It
// is prepared once and run many times. All the data that it reads and writes stays on the device.
#pragma once

#include <functional>

#include "algebra/printer.hpp"

namespace sparsum {

/// At each position, the stores happen in order and the summands come last, so each expression sees
/// the earlier stores. A vector that is written may be read only at the same position.
struct FusedPass {
  struct Store {
    /// The int64 index of a store to `at(vector, index)`, or null.
    const Expr* index() const { return to->form == Expr::Form::at ? to->inputs.data() : nullptr; }

    /// `each` of a contiguous vector. In an epilogue it may be `at` an index of such a vector.
    Expr to;
    Expr value;
  };

  /// The stored values, each after its index if it has one, and then the summands, as one list of
  /// steps. The steps read only data from before the pass.
  struct Joined {
    std::vector<Step> steps;
    std::vector<size_t> results;
  };
  Joined joined() const;
  /// The epilogue as a pass of its own.
  FusedPass epilogue_pass() const { return {1, stop_flag, epilogue}; }

  int64_t count = 0;
  /// One int64. If it is nonzero, a run does nothing. Only the epilogue may write it, or a pass
  /// whose `count` is 1.
  Dense stop_flag;
  std::vector<Store> stores{};
  std::vector<Expr> summands{};
  /// Contiguous, with one element for each summand. The order of the additions depends only on the
  /// count and the device.
  Dense totals{};
  /// Reverses the direction. A pass that begins where the last one ended finds its data cached.
  bool backwards = false;
  /// Stores of single numbers, which run once the totals are written. The pass must have summands.
  std::vector<Store> epilogue{};
};

/// Runs a fused pass, without allocating or waiting.
using PreparedPass = std::function<void()>;

/// Returns the array of an expression that `each(array)` made.
inline const Dense& array_of(const Expr& element) { return element->arrays.front(); }

/// Returns the definitions that gpu/primitives/fused_pass.cl needs for the pass without its
/// epilogue, with names that begin with `name`. Calls `scalar` or `buffer` with the argument for
/// each parameter, in order.
KernelText print_pass(std::string_view name, const FusedPass& fused,
                      FunctionRef<void(const Element&)> scalar,
                      FunctionRef<void(const Buffer&)> buffer);

}  // namespace sparsum
