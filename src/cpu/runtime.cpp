#include "cpu/runtime.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>

#include "core/parallel.hpp"

namespace sparsum::cpu {
namespace {

constexpr int64_t huge_page = 2 << 20;

std::string processor_model() {
  std::ifstream cpuinfo("/proc/cpuinfo");
  for (std::string line; std::getline(cpuinfo, line);) {
    if (const auto colon = line.find(": "); line.starts_with("model name") && colon != line.npos) {
      return line.substr(colon + 2);
    }
  }
  return "CPU";
}

void copy_bytes(void* to, const void* from, int64_t bytes) {
  parallel_ranges(bytes, huge_page, [&](int64_t begin, int64_t end) {
    std::memcpy(static_cast<char*>(to) + begin, static_cast<const char*>(from) + begin,
                end - begin);
  });
}

class HostRuntime final : public Runtime {
 public:
  explicit HostRuntime(int64_t memory)
      : Runtime({.name = "cpu",
                 .model = processor_model(),
                 .memory = memory,
                 .largest_allocation = memory}) {}

  void upload(const Buffer& to, const void* from, int64_t bytes) override {
    copy_bytes(to.as<void>(), from, bytes);
  }

  void download(void* to, const Buffer& from, int64_t bytes) override {
    copy_bytes(to, from.as<void>(), bytes);
  }

 private:
  void* acquire(int64_t bytes) override {
    void* memory = nullptr;
    if (posix_memalign(&memory, bytes < huge_page ? 256 : huge_page, bytes) != 0) return nullptr;
    if (bytes >= huge_page) madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
  }

  void release(const Block& block) noexcept override { std::free(block.handle); }
};

}  // namespace

Runtime& runtime() {
  static auto* const host = new HostRuntime(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE));
  return *host;
}

}  // namespace sparsum::cpu
