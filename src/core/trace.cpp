// Writes the trace file. Each event is written at once, and the format allows the closing bracket
// to be missing. So a program that crashes leaves a valid trace, which ends in the step that
// failed.
#include "core/trace.hpp"

#include <fmt/core.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <tuple>
#include <utility>

namespace sparsum {
namespace {

class TraceFile {
 public:
  /// Opened by the first event. It is never destroyed, since programs go on working as they exit.
  static TraceFile& get() {
    static auto* const file = new TraceFile;
    return *file;
  }

  void write(std::string_view members) {
    if (getpid() != process_) return;
    const long long now =
        std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(1);
    const std::lock_guard lock(mutex_);
    if (file_ == nullptr) return;
    // Destructors call this, so nothing may throw. Integers print the same in any locale.
    std::fprintf(file_, ",\n{%.*s,\"ts\":%lld.%03lld,\"pid\":%d,\"tid\":%d}",
                 static_cast<int>(members.size()), members.data(), now / 1000, now % 1000, process_,
                 static_cast<int>(syscall(SYS_gettid)));
    if (std::fflush(file_) != 0) give_up();
  }

 private:
  TraceFile()
      : path_(path_setting("SPARSUM_TRACE").value_or("")), file_(std::fopen(path_.c_str(), "ae")) {
    if (file_ == nullptr) {
      give_up();
      return;
    }
    if (flock(fileno(file_), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      give_up("another trace goes there (%p in its name gives each process its own)");
      return;
    }
    std::ignore = ftruncate(fileno(file_), 0);  // This fails harmlessly on a pipe.
    std::fprintf(file_, R"([{"name":"process_name","ph":"M","pid":%d,"args":{"name":"Sparsum"}})",
                 process_);
    std::atexit([] { get().close(); });
  }

  void give_up(const char* reason = std::strerror(errno)) {
    std::fprintf(stderr, "sparsum: the trace stops, since %s cannot be written: %s\n",
                 path_.c_str(), reason);
    file_ = nullptr;
  }

  void close() {
    if (getpid() != process_) return;
    const std::lock_guard lock(mutex_);
    if (file_ == nullptr) return;
    std::fputs("\n]\n", file_);
    std::fclose(std::exchange(file_, nullptr));
  }

  /// A child of `fork` does not write to its parent's trace.
  pid_t process_ = getpid();
  std::string path_;
  std::FILE* file_;
  std::mutex mutex_;
};

}  // namespace

std::optional<std::string> path_setting(const char* variable) {
  const char* const given = std::getenv(variable);
  if (given == nullptr || *given == '\0') return std::nullopt;
  std::string path = given;
  if (const size_t at = path.find("%p"); at != std::string::npos) {
    path.replace(at, 2, std::to_string(getpid()));
  }
  return path;
}

const bool is_tracing = path_setting("SPARSUM_TRACE").has_value();

void begin_span(const char* category, std::string_view name, std::string_view details) {
  TraceFile::get().write(
      fmt::format(R"("ph":"B","cat":"{}","name":"{}","args":{{{}}})", category, name, details));
}

void end_span() noexcept { TraceFile::get().write(R"("ph":"E")"); }

}  // namespace sparsum
