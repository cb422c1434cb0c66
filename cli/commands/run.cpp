// Starts a program with the drop-in for cuSPARSE.
#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <iostream>

#include "commands.hpp"
#include "sparsum/version.hpp"
#include "wording.hpp"

namespace sparsum::cli {
namespace {

/// The drop-in lies beside the library.
std::filesystem::path find_drop_in() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&version), &library);
  const auto path =
      std::filesystem::canonical(library.dli_fname).replace_filename("libsparsum_cusparse.so");
  if (!exists(path)) {
    throw Error(ErrorKind::file,
                "run: this Sparsum was built without cusparse.h, and has no drop-in");
  }
  if (path.string().find_first_of(" :;") != std::string::npos) {
    throw Error(ErrorKind::file, fmt::format("run: the loader cannot preload {}, whose path has a "
                                             "space, a colon or a semicolon",
                                             printable(path.string())));
  }
  return path;
}

void prepend(const char* variable, const std::string& path) {
  const char* const old = std::getenv(variable);
  setenv(variable, (old == nullptr || *old == '\0' ? path : path + ":" + old).c_str(), 1);
}

/// Fails with the statuses that a shell has for a missing program, and for any other failure.
[[noreturn]] void become(char** words) {
  execvp(words[0], words);
  const int error = errno;
  std::cerr << fmt::format("sparsum: run: {}: {}\n", printable(words[0]), std::strerror(error));
  _exit(error == ENOENT ? 127 : 126);
}

/// Returns the program's status, as `waitpid` gives it.
int wait_for(char** words) {
  sigset_t awaited;
  sigset_t before;
  sigemptyset(&awaited);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2})
    sigaddset(&awaited, signal);
  std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &awaited, &before);
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "run");
  if (child == 0) {
    sigprocmask(SIG_SETMASK, &before, nullptr);
    become(words);
  }
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t received{};
    const int signal = sigwaitinfo(&awaited, &received);
    // The terminal's signals reach the program by themselves.
    if (signal > 0 && signal != SIGCHLD && received.si_code != SI_KERNEL) kill(child, signal);
  }
  return status;
}

/// Counts the log's lines, each of which names a call, its server and perhaps a reason.
void summarize(const std::string& path) {
  std::map<std::string, int64_t> counts;
  std::ifstream log(path);
  for (std::string line; std::getline(log, line);) ++counts[line];
  Report served;
  Report forwarded;
  int64_t total = 0;
  int64_t ours = 0;
  for (const auto& [line, count] : counts) {
    const size_t space = line.find(' ');
    const size_t colon = line.find(':');
    const bool is_ours = line.find(" sparsum") == space;
    (is_ours ? served : forwarded)
        .rows.push_back({line.substr(0, space),
                         fmt::format("{:>9} {}{}", grouped(count), is_ours ? "served" : "forwarded",
                                     colon == std::string::npos ? "" : line.substr(colon))});
    total += count;
    ours += is_ours ? count : 0;
  }
  served.append(forwarded);
  std::cerr << fmt::format("sparsum: served {} of {} calls of cuSPARSE\n{}", grouped(ours),
                           grouped(total), served.table());
}

}  // namespace

Report run_program(const RunArguments& arguments) {
  const std::filesystem::path drop_in = find_drop_in();
  prepend("LD_PRELOAD", drop_in);
  prepend("LD_LIBRARY_PATH", drop_in.parent_path() / "sparsum_cusparse");
  if (!arguments.report) become(arguments.words);

  // A file in memory leaves nothing behind. The program's children reach it by this name too.
  const std::string log = fmt::format("/proc/{}/fd/{}", getpid(), memfd_create("log", MFD_CLOEXEC));
  setenv("SPARSUM_CUSPARSE_LOG", log.c_str(), 1);
  const int status = wait_for(arguments.words);
  summarize(log);
  _exit(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
}

}  // namespace sparsum::cli
