#pragma once

#include <functional>
#include <variant>

#include "spectrum.hpp"

namespace sparsum::cli {

enum Status { success = 0, failure = 1, bad_usage = 2 };

struct Request {
  std::function<Report()> command;
  bool json = false;
  bool is_watched = true;  ///< `run` leaves the signals to its program.
};

/// Describes `sparsum` or `sparsum-mpi`, with the commands that both have.
struct Tool {
  using GraphCommand = std::function<Report(const GraphArguments&)>;

  std::string name = "sparsum";
  std::string purpose = "Sparse linear algebra on CPU, CUDA and OpenCL";
  std::function<Report(const SpmvArguments&)> spmv = cli::spmv;
  std::function<Report(const SpgemmArguments&)> spgemm = cli::spgemm;
  std::function<Report(const SolveArguments&)> solve = cli::solve;
  std::function<Report(const EigsArguments&)> eigs = eigenvalues;
  std::function<Report(const SvdArguments&)> svd = singular_values;
  GraphCommand pagerank = cli::pagerank;
  GraphCommand bfs = cli::bfs;
  GraphCommand components = cli::components;
  bool has_others = true;
};

/// Returns the request. If help or a usage error was printed instead, returns the exit status.
std::variant<Request, Status> parse(int argc, char** argv, const Tool& tool = {});

/// Prints a command's report, and then throws if the report records a failure.
void print(const Report& report, bool as_json);

}  // namespace sparsum::cli
