// Where the text comes from: compressed files, bundles and pipes.
#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>

#include "read_support.hpp"

namespace sparsum::test {
namespace {

using Members = std::vector<std::pair<std::string, std::string>>;

const std::string matrix = "%%MatrixMarket matrix coordinate real general\n2 2 1\n2 1 0.5\n";
const Entries<> its_entries = {{1, 0, 0.5}};

std::string packed(const char* format, int filter, const Members& members) {
  std::string bytes(1 << 16, '\0');
  size_t used = 0;
  archive* const writer = archive_write_new();
  archive_write_set_format_by_name(writer, format);
  archive_write_add_filter(writer, filter);
  EXPECT_EQ(archive_write_open_memory(writer, bytes.data(), bytes.size(), &used), ARCHIVE_OK);
  for (const auto& [name, text] : members) {
    archive_entry* const entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, std::ssize(text));
    archive_write_header(writer, entry);
    archive_write_data(writer, text.data(), text.size());
    archive_entry_free(entry);
  }
  EXPECT_EQ(archive_write_free(writer), ARCHIVE_OK);
  return bytes.substr(0, used);
}

std::string compressed(const std::string& text, int filter = ARCHIVE_FILTER_GZIP) {
  return packed("raw", filter, {{"text", text}});
}

TEST(Source, CompressionIsKnownByContent) {
  for (const int filter : {ARCHIVE_FILTER_GZIP, ARCHIVE_FILTER_BZIP2, ARCHIVE_FILTER_XZ,
                           ARCHIVE_FILTER_ZSTD, ARCHIVE_FILTER_LZ4, ARCHIVE_FILTER_COMPRESS}) {
    EXPECT_EQ(entries_of(read_text("a", compressed(matrix, filter))), its_entries) << filter;
  }
  EXPECT_EQ(entries_of(read_text("unpacked by a browser.mtx.gz", matrix)), its_entries);
}

TEST(Source, ALongStreamIsReadToItsEndOrRefused) {
  std::string text;
  for (int i = 0; i < 1'000'000; ++i) text += "0 1\n";
  const std::string bytes = compressed(text);
  EXPECT_EQ(entries_of(read_text("g.gz", bytes + bytes)), (Entries<>{{0, 1, 2e6}}));
  expect_refused("g.gz", {{bytes.substr(0, bytes.size() / 2), "cannot read", ErrorKind::file}});
}

TEST(Source, ABundleGivesItsMainMatrix) {
  const Members members = {{"A/A_b.mtx", "not this"}, {"A/A.mtx", matrix}, {"A/A.txt", "nor this"}};
  EXPECT_EQ(entries_of(read_text("A.tar.gz", packed("ustar", ARCHIVE_FILTER_GZIP, members))),
            its_entries);
  EXPECT_EQ(entries_of(read_text("A.zip", packed("zip", ARCHIVE_FILTER_NONE, members))),
            its_entries);

  const auto tar = [](const Members& held) { return packed("ustar", ARCHIVE_FILTER_NONE, held); };
  expect_refused("A.tar", {{tar({{"A/A.mtx", matrix + "1 1 1"}}), R"(("A/A.mtx"), line 4)"},
                           {tar({{"x.mtx", matrix}, {"y.mtx", matrix}}), R"("x.mtx", "y.mtx")"},
                           {tar({{"A/A.rb", "title"}}), "Rutherford-Boeing is not a supported"}});
}

TEST(Source, ReadsAPipe) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  ASSERT_EQ(write(ends[1], matrix.data(), matrix.size()), std::ssize(matrix));
  close(ends[1]);
  EXPECT_EQ(entries_of(read(fmt::format("/dev/fd/{}", ends[0]))), its_entries);
  close(ends[0]);
}

TEST(Source, NamesWhatItCannotRead) {
  const TemporaryFolder folder;
  EXPECT_ERROR(read(folder.path() / "absent.mtx"), file, "absent.mtx", "No such file");
  EXPECT_ERROR(read(folder.path()), file, "Is a directory");
  expect_refused("A.MTX.GZ", {{compressed("2 2 1\n1 1 1\n"), "line 1: expected the banner"},
                              {compressed(""), "the file is empty"}});
  expect_refused("a.rua", {{"A title\n", "Rutherford-Boeing is not a supported format"}});
  expect_refused("a.npz", {{packed("zip", ARCHIVE_FILTER_NONE, {{"indices.npy", "x"}}),
                            ".npz is not a supported format"}});
  expect_refused("g.txt", {{{'\xFF', '\xFE', '0', 0, ' ', 0, '1', 0}, "UTF-16"}});
}

}  // namespace
}  // namespace sparsum::test
