#pragma once

#include <memory>
#include <mutex>

#include "core/fork.hpp"

namespace sparsum {

/// What is kept with a pattern, so that later calls need not prepare it again.
class Memo {
 public:
  /// Calls `use` with the kept `T`, which is made on first use. A memo always holds the same type.
  /// Other threads wait until `use` returns.
  template <class T, class Use>
  void with(const Use& use) {
    const std::lock_guard lock(mutex_);
    if (!kept_) kept_ = std::make_shared<T>();
    use(*static_cast<T*>(kept_.get()));
  }

 private:
  ForkSafeMutex mutex_;
  std::shared_ptr<void> kept_;
};

}  // namespace sparsum
