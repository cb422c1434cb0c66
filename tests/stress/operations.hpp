// One table of calls that reaches every public operation, and the operands that they share.
#pragma once

#include <mutex>
#include <tuple>

#include "support/support.hpp"

namespace sparsum::test {

using Results = std::vector<Container>;

/// Every shape, index and value, in one list that can be compared.
std::vector<double> contents(const Results& results);

/// All are float64, and no call of the table changes them.
class Operands {
 public:
  /// On the CPU, of order side³. The side is a power of two.
  explicit Operands(int side);
  /// A copy on which nothing has been kept yet: no transpose and no plan.
  Operands(const Operands& other, Device device);

  Results all() const { return {a, b, tile, u, v, x, wide, rows, columns, values}; }

  /// A plan or a solver that is made on first use, and so outlives failures and meets threads.
  template <class Plan, class... Args>
  Plan kept(const Args&... args) const {
    const std::lock_guard lock(mutex_);
    auto& plan = std::get<std::optional<Plan>>(plans_);
    if (!plan) plan.emplace(args...);
    return *plan;
  }

  SparseMatrix a;     ///< Positive definite.
  SparseMatrix b;     ///< Skewed, and not symmetric.
  SparseMatrix tile;  ///< Small at any order.
  SparseVector u;
  SparseVector v;
  Array x;
  Array wide;  ///< Four columns.
  Array rows;  ///< This and the next two are the triplets of `b`, by columns.
  Array columns;
  Array values;
  std::shared_ptr<const TemporaryFolder> folder;

 private:
  mutable std::mutex mutex_;
  mutable std::tuple<std::optional<AssemblyPlan>, std::optional<SpmvPlan>,
                     std::optional<SpgemmPlan>, std::optional<Solver>>
      plans_;
};

/// Bytes on the device and on the CPU, blocks from an allocator, descriptors, and files.
std::array<int64_t, 5> held(Device device, const Operands& operands);

struct Call {
  const char* text;
  Results (*run)(const Operands&);
  bool is_sampled = false;
};

/// All of them. But an OpenCL device may be a CPU with a slow compiler, so unless the run is
/// thorough, it takes a sample whose kernels other tests compile too.
std::vector<Call> calls_for(Device device);

/// The side that keeps the table quick, and one at which work is shared out and plans have choices.
constexpr int small_side = 4;
constexpr int large_side = 16;

}  // namespace sparsum::test
