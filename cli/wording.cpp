#include "wording.hpp"

#include <fmt/format.h>

namespace sparsum::cli {

std::string printable(std::string_view text) {
  std::string escaped = fmt::format("{:?}", std::string(text));
  return !text.empty() && escaped.size() == text.size() + 2 ? std::string(text) : escaped;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string with_flags(std::string message, std::string_view prefix, std::string_view suffix) {
  for (const char* const option : {"format", "member", "layout"}) {
    const std::string flag = fmt::format("--{}{}{}", prefix, option, suffix);
    message = replaced(message, fmt::format("the {} option", option), flag);
    message =
        replaced(message, fmt::format("give the {} \"", option), fmt::format("give {} \"", flag));
  }
  message = replaced(message, "the relabel option", "--relabel");
  message = replaced(message, "the decimal option", fmt::format("--decimal{}", suffix));
  return replaced(message, "the size limit", "the --size-limit");
}

}  // namespace sparsum::cli
