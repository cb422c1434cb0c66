#pragma once

#include <map>
#include <memory>
#include <string>

#include "core/function_ref.hpp"
#include "ops/primitives/copy.hpp"

namespace sparsum::krylov {

/// Remembers the last analysis of each kind, with the pattern that it belongs to. Every build asks
/// here first, so a build with new values repeats only the work that depends on values.
class Analyses {
 public:
  /// A kind's name must always go with the same type.
  template <class T>
  std::shared_ptr<const T> of(const std::string& kind, const Csr& pattern,
                              FunctionRef<std::shared_ptr<const T>()> analyse) {
    Entry& entry = entries_[kind];
    if (!entry.result || &entry.pattern.runtime() != &pattern.runtime() ||
        !equal(entry.pattern, pattern)) {
      entry = {};
      entry = {pattern, analyse()};
    }
    return std::static_pointer_cast<const T>(entry.result);
  }

  /// A place for an analysis that its owner changes. It is null if the pattern is new.
  template <class T>
  std::shared_ptr<T>& slot(const std::string& kind, const Csr& pattern) {
    struct Slot {
      mutable std::shared_ptr<T> content;
    };
    return of<Slot>(kind, pattern, [] { return std::make_shared<Slot>(); })->content;
  }

 private:
  struct Entry {
    Csr pattern;
    std::shared_ptr<const void> result;
  };

  std::map<std::string, Entry> entries_;
};

}  // namespace sparsum::krylov
