#pragma once

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

struct archive;

namespace sparsum::io {

/// The content of a file, in memory: decompressed, and taken out of its bundle if it is in one.
class Source {
 public:
  explicit Source(const std::filesystem::path& path);

  /// What messages call it: the path and, for a bundle, the member.
  const std::string& name() const { return name_; }
  /// In lower case, and that of the content: ".mtx" for "A.MTX.gz".
  const std::string& extension() const { return extension_; }
  /// A NUL follows the last byte, so a scan may stop at a character instead of counting.
  std::string_view bytes() const { return {bytes_.get(), static_cast<size_t>(size_)}; }

 private:
  struct Free {
    void operator()(char* bytes) const { std::free(bytes); }
  };

  bool next_member(archive* reader, std::filesystem::path& member) const;
  void enter_bundle(archive* reader, std::filesystem::path member);
  void reserve(int64_t size);
  void read_plain(int descriptor, int64_t size);
  void read_stream(archive* reader);
  [[noreturn]] void fail_to_read(const char* cause) const;

  std::string name_;
  std::string extension_;
  std::unique_ptr<char, Free> bytes_;  ///< From `realloc`, which grows by moving pages.
  int64_t size_ = 0;
};

}  // namespace sparsum::io
