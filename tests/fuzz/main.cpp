// libFuzzer's entry points. SPARSUM_FUZZ names the target, and without it the names are listed.
// With SPARSUM_FUZZ_SEEDS, the target's seeds are checked and written to that folder instead.
#include <unistd.h>

#include "target.hpp"

namespace sparsum::test {
namespace {

FuzzTarget chosen;

FuzzTarget choose(const char* name) {
  for (const auto& targets :
       {file_targets(), expression_targets(), capture_targets(), tool_targets()}) {
    for (const FuzzTarget& target : targets) {
      if (name == nullptr) fmt::print("{}\n", target.name);
      if (name != nullptr && target.name == name) return target;
    }
  }
  if (name != nullptr) fmt::print(stderr, "There is no target {}\n", name);
  std::exit(name == nullptr ? 0 : 1);
}

void write_seeds(const std::filesystem::path& folder) {
  for (int n = 0; const std::string& seed : chosen.seeds()) {
    chosen.parse(seed, 0);
    std::ofstream(folder / fmt::format("seed-{}", n++), std::ios::binary) << seed << '\0';
  }
}

}  // namespace
}  // namespace sparsum::test

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

// A few bytes may rightly ask for all the memory that there is. The library is told of very little,
// so an input that passes the cap has got round its checks. AddressSanitizer calls this as it
// starts.
long __real_sysconf(int name);
[[gnu::no_sanitize("address")]] long __wrap_sysconf(int name) {
  return name == _SC_PHYS_PAGES ? (2 << 20) / __real_sysconf(_SC_PAGE_SIZE) : __real_sysconf(name);
}

int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  using namespace sparsum::test;  // NOLINT(google-build-using-namespace)
  sparsum::set_thread_count(1);
  chosen = choose(std::getenv("SPARSUM_FUZZ"));
  if (const char* const folder = std::getenv("SPARSUM_FUZZ_SEEDS")) {
    write_seeds(folder);
    std::exit(0);
  }
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) try {
  if (size == 0) return -1;
  sparsum::test::chosen.parse({reinterpret_cast<const char*>(data), size - 1}, data[size - 1]);
  return 0;
} catch (const sparsum::Error&) {
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
