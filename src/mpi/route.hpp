// Moving the elements of vectors between ranks.
#pragma once

#include "mpi/partition.hpp"

namespace sparsum::mpi {

/// The number of items that this rank sends to each rank and receives from each. Items are stored
/// in rank order.
struct Route {
  /// `of` takes the counts to send. `to_owners` takes ascending indices, each of which goes to its
  /// owner. Both are collective.
  static Route of(Group& group, std::vector<int64_t> sent);
  static Route to_owners(Group& group, const Partition& owners, std::span<const int64_t> indices);
  /// The route that moves a vector from one partition to another.
  static Route between(const Group& group, const Partition& from, const Partition& to);

  Route reversed() const { return {received, sent}; }

  std::vector<int64_t> sent;
  std::vector<int64_t> received;
};

/// A route with its buffers, which can be run repeatedly. Items on a GPU pass through the host.
class Transfer {
 public:
  /// `items` is a contiguous vector. Each run sends its current contents.
  Transfer(Group& group, const Route& route, const Dense& items);

  void run(FunctionRef<void()> meanwhile = [] {}) const;

  Group& group() const { return *group_; }
  const Dense& items() const { return items_; }
  /// On the items' device.
  const Dense& arrivals() const { return arrivals_; }

 private:
  Group* group_;
  Dense items_;
  Dense arrivals_;
  Dense host_items_;
  Dense host_arrivals_;
  std::vector<detail::Transport::Message> sends_;
  std::vector<detail::Transport::Message> receives_;
};

/// Runs a single transfer of any vector, and returns the items received.
Array moved(Group& group, const Route& route, const Array& items);

}  // namespace sparsum::mpi
