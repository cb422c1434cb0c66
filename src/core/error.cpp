#include "core/error.hpp"

#include "core/trace.hpp"

namespace sparsum {
namespace {
thread_local const char* current_operation = nullptr;
}

Operation::Operation(const char* name) : outer_(current_operation) {
  if (outer_ != nullptr) return;
  if (is_tracing && name != nullptr) begin_span("operation", name);
  current_operation = name;
}

Operation::~Operation() {
  if (is_tracing && current_operation != outer_) end_span();
  current_operation = outer_;
}

const char* Operation::current() { return current_operation; }

std::string_view cause_of(const Error& error) {
  const std::string_view message = error.what();
  return message.substr(message.find(": ") + 2);
}

void throw_error(ErrorKind kind, std::string_view message) {
  throw Error(kind,
              fmt::format("{}: {}", current_operation ? current_operation : "sparsum", message));
}

}  // namespace sparsum
