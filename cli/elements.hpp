#pragma once

#include <algorithm>
#include <span>
#include <utility>

#include "sparsum/array.hpp"

namespace sparsum::cli {

/// Reads a vector on any device from front to back, as `T`. It holds one piece at a time, since
/// the vector may fill most of the memory.
template <class T>
class Elements {
 public:
  explicit Elements(Array vector) : vector_(std::move(vector)) {}

  bool done() const { return unread_.empty() && left() == 0; }
  int64_t left() const { return vector_.size() - fetched_ + std::ssize(unread_); }

  T next() {
    if (unread_.empty()) fetch();
    const T element = unread_.front();
    unread_ = unread_.subspan(1);
    return element;
  }

 private:
  static constexpr int64_t piece_length = 1 << 20;

  void fetch() {
    const int64_t end = std::min(fetched_ + piece_length, vector_.size());
    piece_ = vector_.slice(std::exchange(fetched_, end), end).to(Device()).astype(dtype_of<T>());
    unread_ = piece_.span<const T>();
  }

  Array vector_;
  Array piece_ = vector_;
  std::span<const T> unread_;
  int64_t fetched_ = 0;
};

}  // namespace sparsum::cli
