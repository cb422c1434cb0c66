// What the tests share.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <any>
#include <filesystem>
#include <functional>
#include <optional>
#include <ostream>

#include "sparsum/sparsum.hpp"

namespace sparsum {

inline std::ostream& operator<<(std::ostream& out, const Device& device) {
  return out << device.name();
}
inline std::ostream& operator<<(std::ostream& out, DType dtype) { return out << name_of(dtype); }

}  // namespace sparsum

namespace sparsum::test {

/// Whether this is a CI run, in which nothing that a test needs may be missing.
bool in_ci();

/// Whether the tests are to run all their cases on every device, and not a sample.
bool is_thorough();

/// Whether the tests that pass 2^31 are to run at full size.
bool wants_big();

/// The second size if SPARSUM_TEST_SMALLER is set. That is for NVIDIA's racecheck, under which a
/// kernel takes hundreds of times as long. The smaller size must still reach the same kernels.
int32_t sized(int32_t usual, int32_t smaller);

#ifdef __SANITIZE_ADDRESS__
constexpr bool is_sanitized = true;
#else
constexpr bool is_sanitized = false;
#endif

/// The folder of public matrices that SPARSUM_DATA names, if it exists.
std::optional<std::filesystem::path> data_folder();

/// Skips a test for want of something, visibly; in CI, fails it.
#define SKIP_WITHOUT(present, what)                          \
  if (!(present)) {                                          \
    ASSERT_FALSE(test::in_ci()) << "CI requires " << (what); \
    GTEST_SKIP() << "needs " << (what);                      \
  }

/// All devices, or those that SPARSUM_TEST_DEVICES lists with commas.
std::vector<Device> test_devices();
std::vector<Device> test_gpus();

/// A suite whose tests run once on each device.
class OnDevice : public testing::TestWithParam<Device> {
 protected:
  static Device device() { return GetParam(); }

  template <class T>
  static Array array(const std::vector<T>& values) {
    return Array(values, device());
  }
};

std::string device_label(const testing::TestParamInfo<Device>& info);

#define TEST_ON(suite, devices)                         \
  using suite = test::OnDevice;                         \
  GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(suite); \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::ValuesIn(devices), test::device_label)

/// Matches a callable that throws an `Error` of this kind, whose message holds all the parts.
testing::Matcher<std::function<void()>> fails(ErrorKind kind,
                                              const std::vector<std::string>& parts);

#define EXPECT_ERROR(statement, kind, ...)                       \
  EXPECT_THAT(std::function<void()>([&] { (void)(statement); }), \
              test::fails(ErrorKind::kind, {__VA_ARGS__}))

/// The most bytes that `work` holds at once, beyond those of what it returns.
int64_t scratch_of(Device device, const std::function<std::any()>& work);

int64_t bytes_of(const SparseMatrix& a);

/// A folder that is removed, with what it holds, at the end of the scope.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  /// Writes a file in it, and returns the file's path.
  std::filesystem::path write(const std::string& name, std::string_view bytes) const;

 private:
  std::filesystem::path path_;
};

/// While it lives, every new matrix with entries gets 64-bit offsets.
class WideOffsets {
 public:
  WideOffsets();
  ~WideOffsets();
  WideOffsets(const WideOffsets&) = delete;
  WideOffsets& operator=(const WideOffsets&) = delete;

 private:
  int64_t limit_;
};

/// While this exists, GPUs use their methods for large inputs on inputs of any size.
class AsLarge {
 public:
  AsLarge();
  ~AsLarge();
  AsLarge(const AsLarge&) = delete;
  AsLarge& operator=(const AsLarge&) = delete;
};

/// Runs `check`, and on a GPU runs it again under `AsLarge`.
void as_small_and_as_large(Device device, const std::function<void()>& check);

}  // namespace sparsum::test
