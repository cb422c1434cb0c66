#pragma once

#include <map>

#include "gpu/runtime/driver.hpp"

namespace sparsum::gpu {

/// The memory that one of the caller's CUDA graphs uses. The graph holds bare addresses, so the
/// memory is kept until the graph is destroyed. Borrowed memory is the caller's to keep.
class CallersGraph {
 public:
  CallersGraph(uint64_t id, std::weak_ptr<void> lifetime)
      : id_(id), lifetime_(std::move(lifetime)) {}
  ~CallersGraph() {
    for (const auto& [allocation, is_lent] : allocations_) {
      if (is_lent) allocation->end_loan();
    }
  }
  CallersGraph(const CallersGraph&) = delete;
  CallersGraph& operator=(const CallersGraph&) = delete;

  uint64_t id() const { return id_; }
  bool is_gone() const { return lifetime_.expired(); }

  /// Keeps the memory. With `lends`, returns true if the caller must begin the graph's loan of it.
  bool keep(const Buffer& buffer, bool lends = false) {
    if (buffer.allocation->source == Allocation::Source::borrowed) return false;
    bool& is_lent = allocations_[buffer.allocation];
    return lends && !std::exchange(is_lent, true);
  }

 private:
  uint64_t id_;
  std::weak_ptr<void> lifetime_;
  std::map<std::shared_ptr<Allocation>, bool> allocations_;
};

}  // namespace sparsum::gpu
