#include <iostream>

#include "grammar.hpp"
#include "watch.hpp"

namespace sparsum::cli {
namespace {

Status complain(const char* message) {
  erase_progress();
  std::cerr << "sparsum: " << message << '\n';
  return failure;
}

Status run(int argc, char** argv) try {
  const std::variant<Request, Status> parsed = parse(argc, argv);
  if (const auto* const status = std::get_if<Status>(&parsed)) return *status;
  const Request& request = std::get<Request>(parsed);
  if (request.is_watched) start_watching();
  print(request.command(), request.json);
  return success;
} catch (const std::bad_alloc&) {
  return complain("out of memory");
} catch (const std::exception& error) {
  return complain(error.what());
}

}  // namespace
}  // namespace sparsum::cli

int main(int argc, char** argv) { return sparsum::cli::run(argc, argv); }
