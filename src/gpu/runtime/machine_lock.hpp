#pragma once

#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <string_view>
#include <thread>

namespace sparsum::gpu {

/// Lets the user's processes on this machine take turns at one piece of work. The lock is the name
/// of a socket that never listens, so it leaves no file and ends with its process. A process that
/// has waited for a minute goes on without it.
class MachineLock {
 public:
  explicit MachineLock(std::string_view work) {
    using namespace std::chrono_literals;
    sockaddr_un name{.sun_family = AF_UNIX, .sun_path = {}};
    fmt::format_to(name.sun_path + 1, "sparsum-{}-{:x}", getuid(),
                   std::hash<std::string_view>()(work));
    const auto is_taken = [&] {
      return bind(socket_, reinterpret_cast<sockaddr*>(&name), sizeof name) != 0 &&
             errno == EADDRINUSE;
    };
    for (int tries = 0; tries < 6000 && is_taken(); ++tries) std::this_thread::sleep_for(10ms);
  }
  ~MachineLock() { close(socket_); }
  MachineLock(const MachineLock&) = delete;
  MachineLock& operator=(const MachineLock&) = delete;

 private:
  int socket_ = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
};

}  // namespace sparsum::gpu
