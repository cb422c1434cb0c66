#include "mpi/partition.hpp"

#include <numeric>

#include "core/math.hpp"

namespace sparsum::mpi {
namespace {

/// The most entries that a rank samples. This many place a cut within about 1% of a rank's share.
constexpr int64_t most_samples = 1 << 16;

int64_t share_of(int64_t total, int part, int parts) {
  return total / parts * part + total % parts * part / parts;
}

}  // namespace

Partition::Partition(const Group& group, std::vector<int64_t> starts)
    : starts_(std::move(starts)), rank_(group.rank) {
  for (int rank = 0; rank < group.size; ++rank) {
    if (block(rank).size() <= max_dimension) continue;
    fail(ErrorKind::value, "rank {} would hold {} of {} rows or columns, past the limit of {}",
         rank, block(rank).size(), size(), max_dimension);
  }
}

Partition Partition::even(const Group& group, int64_t size) {
  std::vector<int64_t> starts(group.size + 1);
  for (int rank = 0; rank <= group.size; ++rank) starts[rank] = share_of(size, rank, group.size);
  return {group, starts};
}

Partition Partition::gathered(const Group& group, int64_t size) {
  std::vector<int64_t> starts(group.size + 1, size);
  starts[0] = 0;
  return {group, starts};
}

Partition Partition::of_lengths(Group& group, int64_t mine) {
  std::vector<int64_t> starts = group.all_gather(mine);
  starts.push_back(0);
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), int64_t{0});
  return {group, starts};
}

/// All cuts are found at once, by bisection on the cost of the rows before them.
Partition Partition::balanced(Group& group, int64_t size, std::span<const int64_t> rows) {
  const int64_t count = std::ssize(rows);
  std::vector<int64_t> samples(std::min(count, most_samples));
  for (int n = 0; n < std::ssize(samples); ++n) {
    samples[n] = rows[share_of(count, n, static_cast<int>(samples.size()))];
  }
  std::ranges::sort(samples);
  const double weight =
      static_cast<double>(count) / std::max(static_cast<double>(samples.size()), 1.0);
  const int64_t total = group.sum(count) + size;

  std::vector<int64_t> starts(group.size + 1);
  std::vector<double> entries(group.size + 1);
  for (int64_t step = (int64_t{1} << bit_width(size)) / 2; step > 0; step /= 2) {
    for (int rank = 0; rank <= group.size; ++rank) {
      const auto before = std::ranges::lower_bound(samples, starts[rank] + step) - samples.begin();
      entries[rank] = weight * static_cast<double>(before);
    }
    group.sum(entries);
    for (int rank = 0; rank <= group.size; ++rank) {
      const int64_t cut = starts[rank] + step;
      const int64_t cost = cut + static_cast<int64_t>(entries[rank]);
      if (cut <= size && cost <= share_of(total, rank, group.size)) starts[rank] = cut;
    }
  }
  starts.back() = size;
  return {group, starts};
}

}  // namespace sparsum::mpi
