#include "real.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "gpu/runtime/cuda/search.hpp"

namespace sparsum::dropin {
namespace {

/// Tries the dynamic loader's choice first, which is the copy that a framework has bundled and
/// loaded. If that is an alias of the drop-in, the other candidates are tried in order.
void* open_real() {
  std::vector<std::string> names = {fmt::format("libcusparse.so.{}", CUSPARSE_VER_MAJOR)};
  std::ranges::copy(gpu::cuda::copies_of(names.front()), std::back_inserter(names));
  names.emplace_back(SPARSUM_TOOLKIT_CUSPARSE);
  if (const char* const chosen = std::getenv("SPARSUM_CUSPARSE")) names = {chosen};
  for (const std::string& name : names) {
    void* const library = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
    // An alias may lead back to the drop-in. Only the drop-in exports cusparseSsctr, which NVIDIA
    // has removed.
    if (library != nullptr && dlsym(library, "cusparseSsctr") == nullptr) return library;
  }
  fmt::print(stderr,
             "sparsum_cusparse: {} is not the real cuSPARSE, or cannot be loaded; "
             "set SPARSUM_CUSPARSE to that library's path\n",
             names.front());
  return nullptr;
}

std::FILE* open_log() {
  const char* const path = std::getenv("SPARSUM_CUSPARSE_LOG");
  if (path == nullptr) return nullptr;
  std::FILE* const file = std::fopen(path, "ae");
  if (file == nullptr) std::perror(fmt::format("sparsum_cusparse: cannot log to {}", path).c_str());
  return file;
}

}  // namespace

void* find_real(const char* name) {
  static void* const library = open_real();
  return library != nullptr ? dlsym(library, name) : nullptr;
}

void record(const char* function, const char* server, std::string_view remark) {
  static std::FILE* const log = open_log();
  if (log == nullptr) return;
  std::fprintf(log, "%s %s%s%.*s\n", function, server, remark.empty() ? "" : ": ",
               static_cast<int>(remark.size()), remark.empty() ? "" : remark.data());
  std::fflush(log);
}

}  // namespace sparsum::dropin
