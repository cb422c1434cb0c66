#pragma once

#include <functional>
#include <variant>

#include "report.hpp"

namespace sparsum::cli {

enum Status { success = 0, failure = 1, bad_usage = 2 };

struct Request {
  std::function<Report()> command;
  bool json = false;
};

/// What the command line asks for, or the status once help or a complaint has been printed.
std::variant<Request, Status> parse(int argc, char** argv);

}  // namespace sparsum::cli
