#pragma once

#include <unistd.h>

#include <csignal>
#include <string>
#include <tuple>

namespace sparsum::cli {

/// Prints a message if the process crashes. On PoCL a kernel runs inside this process, so an
/// invalid access in the kernel ends the tool.
class LastWords {
 public:
  explicit LastWords(std::string text) {
    words() = std::move(text);
    handle_with([](int) {
      std::ignore = ::write(STDERR_FILENO, words().data(), words().size());
      _exit(1);
    });
  }
  ~LastWords() { handle_with(SIG_DFL); }
  LastWords(const LastWords&) = delete;
  LastWords& operator=(const LastWords&) = delete;

 private:
  static std::string& words() {
    static std::string text;
    return text;
  }

  static void handle_with(void (*handler)(int)) {
    for (const int signal : {SIGSEGV, SIGBUS, SIGILL}) std::signal(signal, handler);
  }
};

}  // namespace sparsum::cli
