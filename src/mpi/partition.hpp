#pragma once

#include "mpi/group.hpp"

namespace sparsum::mpi {

/// A dimension in contiguous blocks, one for each rank. Some may be empty.
class Partition {
 public:
  static Partition even(const Group& group, int64_t size);
  /// Puts the whole dimension on rank 0.
  static Partition gathered(const Group& group, int64_t size);
  /// Gives each rank a block of the length that it passes. Collective.
  static Partition of_lengths(Group& group, int64_t mine);
  /// Gives each rank about the same number of rows plus entries. Each rank passes the row indices
  /// of the entries that it holds. Collective.
  static Partition balanced(Group& group, int64_t size, std::span<const int64_t> rows);

  int64_t size() const { return starts_.back(); }
  Range block(int rank) const { return {starts_[rank], starts_[rank + 1]}; }
  Range own() const { return block(rank_); }
  int owner(int64_t index) const {
    return static_cast<int>(std::ranges::upper_bound(starts_, index) - starts_.begin() - 1);
  }

  bool operator==(const Partition&) const = default;

 private:
  /// Refuses a block that is too long for a device.
  Partition(const Group& group, std::vector<int64_t> starts);

  std::vector<int64_t> starts_;
  int rank_;
};

inline bool holds(Range range, int64_t index) { return index >= range.begin && index < range.end; }

}  // namespace sparsum::mpi
