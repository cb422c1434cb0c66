// The entry point of sparsum-mpi. Every rank runs the same command, and only rank 0 prints.
#include <fstream>
#include <iostream>

#include "grammar.hpp"
#include "job.hpp"

namespace sparsum::cli {
namespace {

Tool tool_on(const mpi::Communicator& ranks) {
  return {
      .name = "sparsum-mpi",
      .purpose = "Sparse linear algebra across the ranks of mpirun",
      .spmv = [=](const SpmvArguments& arguments) { return spmv(ranks, arguments); },
      .spgemm = [=](const SpgemmArguments& arguments) { return spgemm(ranks, arguments); },
      .solve = [=](const SolveArguments& arguments) { return solve(ranks, arguments); },
      .eigs = [=](const EigsArguments& arguments) { return eigenvalues(ranks, arguments); },
      .svd = [=](const SvdArguments& arguments) { return singular_values(ranks, arguments); },
      .pagerank = [=](const GraphArguments& arguments) { return pagerank(ranks, arguments); },
      .bfs = [=](const GraphArguments& arguments) { return bfs(ranks, arguments); },
      .components = [=](const GraphArguments& arguments) { return components(ranks, arguments); },
      .has_others = false};
}

Status run(int argc, char** argv) {
  const mpi::Communicator ranks = mpi::communicator();
  static auto& nowhere = *new std::ofstream("/dev/null");  // The streams outlive main.
  if (ranks.rank() > 0) {
    for (std::ostream* const stream : {&std::cout, &std::cerr}) stream->rdbuf(nowhere.rdbuf());
  }
  const std::variant<Request, Status> parsed = parse(argc, argv, tool_on(ranks));
  if (const auto* const status = std::get_if<Status>(&parsed)) return *status;
  const Request& request = std::get<Request>(parsed);
  try {
    ranks.together([&] { print(request.command(), request.json); });
  } catch (const Error& error) {
    std::cerr << "sparsum-mpi: " << error.what() << '\n';
    return failure;
  }
  return success;
}

}  // namespace
}  // namespace sparsum::cli

int main(int argc, char** argv) try {
  int threading = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  const int status = sparsum::cli::run(argc, argv);
  MPI_Finalize();
  return status;
} catch (const std::exception& error) {
  std::fprintf(stderr, "sparsum-mpi: %s\n", error.what());
  return MPI_Abort(MPI_COMM_WORLD, sparsum::cli::failure);
}
