#include "mpi/route.hpp"

#include <numeric>

#include "ops/primitives/copy.hpp"

namespace sparsum::mpi {
namespace {

using Message = detail::Transport::Message;

/// MPI counts in int.
constexpr int64_t longest_message = 1 << 30;

Dense host_counterpart(const Dense& items) {
  if (items.runtime().is_cpu()) return items;
  return Dense::allocate(unwrap(Device()), {items.size()}, items.dtype);
}

std::vector<Message> messages(const std::vector<int64_t>& counts, const Dense& items) {
  std::vector<Message> all;
  auto* data = items.buffer.as<std::byte>();
  for (int rank = 0; rank < std::ssize(counts); ++rank) {
    for (int64_t left = counts[rank] * size_of(items.dtype); left > 0; left -= longest_message) {
      all.push_back({rank, data, static_cast<int>(std::min(left, longest_message))});
      data += all.back().bytes;
    }
  }
  return all;
}

int64_t overlap_of(Range a, Range b) {
  return std::max<int64_t>(std::min(a.end, b.end) - std::max(a.begin, b.begin), 0);
}

}  // namespace

Route Route::of(Group& group, std::vector<int64_t> sent) {
  std::vector<int64_t> received = group.all_to_all(sent);
  return {std::move(sent), std::move(received)};
}

Route Route::to_owners(Group& group, const Partition& owners, std::span<const int64_t> indices) {
  std::vector<int64_t> counts(group.size);
  for (int rank = 0; rank < group.size; ++rank) {
    const auto [begin, end] = owners.block(rank);
    counts[rank] =
        std::ranges::lower_bound(indices, end) - std::ranges::lower_bound(indices, begin);
  }
  return of(group, std::move(counts));
}

Route Route::between(const Group& group, const Partition& from, const Partition& to) {
  Route route;
  for (int rank = 0; rank < group.size; ++rank) {
    route.sent.push_back(overlap_of(from.own(), to.block(rank)));
    route.received.push_back(overlap_of(to.own(), from.block(rank)));
  }
  return route;
}

Transfer::Transfer(Group& group, const Route& route, const Dense& items)
    : group_(&group),
      items_(items),
      arrivals_(Dense::allocate(items.runtime(),
                                {std::reduce(route.received.begin(), route.received.end())},
                                items.dtype)),
      host_items_(host_counterpart(items_)),
      host_arrivals_(host_counterpart(arrivals_)),
      sends_(messages(route.sent, host_items_)),
      receives_(messages(route.received, host_arrivals_)) {}

void Transfer::run(FunctionRef<void()> meanwhile) const {
  Runtime& device = items_.runtime();
  group_->attempt([&] {
    if (device.is_cpu() || sends_.empty()) return;
    device.download(host_items_.buffer.as<void>(), items_.buffer, items_.bytes());
  });
  group_->insist_on(items_.dtype);
  group_->exchange(receives_, sends_, meanwhile);
  group_->attempt([&] {
    if (device.is_cpu() || receives_.empty()) return;
    device.upload(arrivals_.buffer, host_arrivals_.buffer.as<void>(), arrivals_.bytes());
  });
}

Array moved(Group& group, const Route& route, const Array& items) {
  const Transfer transfer(group, route, contiguous_as(unwrap(items), items.dtype()));
  transfer.run();
  return wrap(transfer.arrivals());
}

}  // namespace sparsum::mpi
