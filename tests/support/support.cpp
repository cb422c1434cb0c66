#include "support/support.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "core/csr.hpp"
#include "gpu/primitives/small.hpp"

namespace sparsum::test {

bool in_ci() { return std::getenv("CI") != nullptr; }

bool is_thorough() { return std::getenv("SPARSUM_TEST_THOROUGH") != nullptr; }

bool wants_big() {
  const char* const wanted = std::getenv("SPARSUM_TEST_BIG");
  return wanted != nullptr && wanted == std::string_view("1");
}

int32_t sized(int32_t usual, int32_t smaller) {
  return std::getenv("SPARSUM_TEST_SMALLER") == nullptr ? usual : smaller;
}

std::optional<std::filesystem::path> data_folder() {
  const char* const folder = std::getenv("SPARSUM_DATA");
  if (folder == nullptr || !std::filesystem::is_directory(folder)) return std::nullopt;
  return folder;
}

std::vector<Device> test_devices() {
  const char* const chosen = std::getenv("SPARSUM_TEST_DEVICES");
  if (chosen == nullptr) return devices();
  std::vector<Device> listed;
  std::istringstream names(chosen);
  for (std::string name; std::getline(names, name, ',');) listed.emplace_back(name);
  return listed;
}

std::vector<Device> test_gpus() {
  std::vector<Device> gpus = test_devices();
  std::erase(gpus, Device());
  return gpus;
}

std::string device_label(const testing::TestParamInfo<Device>& info) {
  std::string label = info.param.name();
  std::erase(label, ':');
  return label;
}

testing::Matcher<std::function<void()>> fails(ErrorKind kind,
                                              const std::vector<std::string>& parts) {
  std::vector<testing::Matcher<std::string>> holds;
  holds.reserve(parts.size());
  for (const std::string& part : parts) holds.emplace_back(testing::HasSubstr(part));
  return testing::Throws<Error>(
      testing::AllOf(testing::Property("kind", &Error::kind, kind),
                     testing::ResultOf([](const Error& error) { return std::string(error.what()); },
                                       testing::AllOfArray(holds))));
}

int64_t scratch_of(Device device, const std::function<std::any()>& work) {
  device.reset_peak();
  const std::any result = work();
  return device.memory().peak - device.memory().in_use;
}

int64_t bytes_of(const SparseMatrix& a) {
  return a.offsets().size() * size_of(a.offsets().dtype()) +
         a.nnz() * (4 + (a.dtype() ? size_of(*a.dtype()) : 0));
}

TemporaryFolder::TemporaryFolder() {
  std::string name = std::filesystem::temp_directory_path() / "sparsum-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path TemporaryFolder::write(const std::string& name,
                                             std::string_view bytes) const {
  std::ofstream(path_ / name, std::ios::binary) << bytes;
  return path_ / name;
}

WideOffsets::WideOffsets() : limit_(set_narrow_offset_limit(0)) {}

WideOffsets::~WideOffsets() { set_narrow_offset_limit(limit_); }

AsLarge::AsLarge() { gpu::nothing_is_small = true; }

AsLarge::~AsLarge() { gpu::nothing_is_small = false; }

void as_small_and_as_large(Device device, const std::function<void()>& check) {
  check();
  if (device.kind() == DeviceKind::cpu) return;
  SCOPED_TRACE("as a large input");
  const AsLarge large;
  check();
}

}  // namespace sparsum::test
