#include <iostream>

#include "grammar.hpp"
#include "output.hpp"
#include "sparsum/error.hpp"
#include "watch.hpp"

namespace sparsum::cli {
namespace {

void serve(const Request& request) {
  const Report report = request.command();
  erase_progress();
  std::ostream& out = report_stream();
  // In ASCII, since a name from a file may hold characters that a terminal obeys.
  out << (request.json ? report.json.dump(-1, ' ', true, Json::error_handler_t::replace) + '\n'
                       : report.table());
  if (!out.flush()) throw Error(ErrorKind::file, "cannot write to standard output");
  if (report.failure) throw Error(ErrorKind::value, *report.failure);
}

Status complain(const char* message) {
  erase_progress();
  std::cerr << "sparsum: " << message << '\n';
  return failure;
}

Status run(int argc, char** argv) try {
  start_watching();
  const std::variant<Request, Status> parsed = parse(argc, argv);
  if (const auto* const status = std::get_if<Status>(&parsed)) return *status;
  serve(std::get<Request>(parsed));
  return success;
} catch (const std::bad_alloc&) {
  return complain("out of memory");
} catch (const std::exception& error) {
  return complain(error.what());
}

}  // namespace
}  // namespace sparsum::cli

int main(int argc, char** argv) { return sparsum::cli::run(argc, argv); }
