// Shared by the library and its tool. Like all of `detail`, it may change in any release.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "sparsum/export.hpp"

namespace sparsum::detail {

/// A file that is written whole or not at all. The bytes go to a draft beside it, which takes its
/// place at `commit` and is removed otherwise. A pipe or a device is written to directly.
class SPARSUM_API Sink {
 public:
  /// The end of the name, or `format` in its place, chooses any compression.
  explicit Sink(const std::filesystem::path& path, const std::optional<std::string>& format = {});
  ~Sink();
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;

  void write(std::string_view bytes);

  /// Appends to `text` what stands for the items from `begin` up to `end`.
  using Print = std::function<void(std::string& text, int64_t begin, int64_t end)>;
  /// Prints `count` items on all threads, and writes them in their order.
  void print(int64_t count, const Print& print);

  void commit();

 private:
  class Draft;
  std::unique_ptr<Draft> draft_;
};

}  // namespace sparsum::detail
