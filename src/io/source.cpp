#include "io/source.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <vector>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "io/text.hpp"
#include "sparsum/device.hpp"

namespace sparsum::io {
namespace {

constexpr int64_t block_bytes = 1 << 20;
constexpr size_t most_members_listed = 8;

using File = std::unique_ptr<FILE, int (*)(FILE*)>;
using Reader = std::unique_ptr<archive, int (*)(archive*)>;

/// Not libarchive's "all": that would take text for uuencode or mtree, and start other programs.
Reader make_reader() {
  Reader reader(archive_read_new(), archive_read_free);
  for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                             archive_read_support_filter_xz, archive_read_support_filter_zstd,
                             archive_read_support_filter_lz4, archive_read_support_filter_compress,
                             archive_read_support_format_tar, archive_read_support_format_zip,
                             archive_read_support_format_raw, archive_read_support_format_empty}) {
    support(reader.get());
  }
  return reader;
}

std::string content_extension(const std::filesystem::path& path) {
  constexpr std::array compressed = {".gz", ".bz2", ".xz", ".zst", ".lz4", ".z"};
  const std::string last = lowered(path.extension().native());
  return std::ranges::count(compressed, last) > 0 ? content_extension(path.stem()) : last;
}

/// The SuiteSparse collection puts NAME/NAME.mtx or NAME/NAME.rb beside right-hand sides and notes.
bool is_main_member(const std::filesystem::path& member) {
  return member.stem() == member.parent_path().filename() &&
         (member.extension() == ".mtx" || member.extension() == ".rb");
}

}  // namespace

Source::Source(const std::filesystem::path& path)
    : name_(path.string()), extension_(content_extension(path)) {
  const File file(std::fopen(path.c_str(), "rbe"), std::fclose);
  struct stat status{};
  if (!file || fstat(fileno(file.get()), &status) != 0) fail_to_read(std::strerror(errno));
  if (S_ISDIR(status.st_mode)) fail_to_read(std::strerror(EISDIR));

  const Reader reader = make_reader();
  if (archive_read_open_fd(reader.get(), fileno(file.get()), block_bytes) != ARCHIVE_OK) {
    fail_to_read(archive_error_string(reader.get()));
  }
  std::filesystem::path member;
  if (!next_member(reader.get(), member)) fail(ErrorKind::value, "{}: the file is empty", name_);
  const bool bundled = archive_format(reader.get()) != ARCHIVE_FORMAT_RAW;
  if (bundled) enter_bundle(reader.get(), member);

  const bool compressed = archive_filter_code(reader.get(), 0) != ARCHIVE_FILTER_NONE;
  if (bundled || compressed || !S_ISREG(status.st_mode)) {
    read_stream(reader.get());
  } else {
    read_plain(fileno(file.get()), status.st_size);
  }
  bytes_.get()[size_] = '\0';
}

bool Source::next_member(archive* reader, std::filesystem::path& member) const {
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(reader, &entry);
  if (status == ARCHIVE_EOF) return false;
  if (status < ARCHIVE_WARN) fail_to_read(archive_error_string(reader));
  const char* const name = archive_entry_pathname(entry);
  member = name != nullptr ? name : "";
  return true;
}

void Source::enter_bundle(archive* reader, std::filesystem::path member) {
  if (member.extension() == ".npy") {
    fail(ErrorKind::value, "{}: NumPy's .npz is not a supported format; use Matrix Market", name_);
  }
  std::vector<std::string> others;
  while (!is_main_member(member)) {
    if (others.size() < most_members_listed) others.push_back(excerpt(member.native()));
    if (!next_member(reader, member)) {
      fail(ErrorKind::value, "{}: the archive holds no NAME/NAME.mtx; unpack a member such as {}",
           name_, fmt::join(others, ", "));
    }
  }
  name_ += fmt::format(" ({})", excerpt(member.native()));
  extension_ = member.extension();
}

/// The text and what is made of it must fit together. This also stops a decompression bomb.
void Source::reserve(int64_t size) {
  if (const int64_t limit = Device().memory().total / 2; size > limit) {
    fail(ErrorKind::memory, "{}: the content is longer than {} bytes, half of the memory", name_,
         limit);
  }
  char* const old = bytes_.release();
  char* const grown = static_cast<char*>(std::realloc(old, size + 1));
  bytes_.reset(grown != nullptr ? grown : old);
  if (grown == nullptr) fail(ErrorKind::memory, "{}: no memory for {} bytes", name_, size);
}

/// On one thread, copying a cached file would take longer than parsing it on all of them.
void Source::read_plain(int descriptor, int64_t size) {
  reserve(size);
  parallel_ranges(size, 4 * block_bytes, [&](int64_t at, int64_t end) {
    while (at < end) {
      const ssize_t count = pread(descriptor, bytes_.get() + at, end - at, at);
      if (count == 0) fail_to_read("it shrank while it was read");
      if (count < 0 && errno != EINTR) fail_to_read(std::strerror(errno));
      at += std::max<ssize_t>(count, 0);
    }
  });
  size_ = size;
}

void Source::read_stream(archive* reader) {
  for (int64_t capacity = 0;;) {
    if (size_ == capacity) reserve(capacity += std::max(block_bytes, capacity / 8));
    const la_ssize_t count = archive_read_data(reader, bytes_.get() + size_, capacity - size_);
    if (count < 0) fail_to_read(archive_error_string(reader));
    if (count == 0) return;
    size_ += count;
  }
}

void Source::fail_to_read(const char* cause) const {
  fail(ErrorKind::file, "cannot read {}: {}", name_, cause != nullptr ? cause : "it is damaged");
}

}  // namespace sparsum::io
