// The commands. Each is a function from its arguments to a report. Only `grammar.cpp` parses the
// command line.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "graph_commands.hpp"
#include "input.hpp"
#include "output.hpp"
#include "product.hpp"
#include "report.hpp"
#include "sparsum/detail/tables.hpp"
#include "sparsum/graph.hpp"
#include "sparsum/sparsum.hpp"
#include "watch.hpp"

namespace sparsum::cli {

Report list_devices();
Report check_device(const std::optional<std::string>& name);

struct RunArguments {
  char** words = nullptr;  ///< The program and its arguments, which end with a null pointer.
  bool report = false;
};

/// Ends the process with the program's status. No other thread may have started.
Report run_program(const RunArguments& arguments);

struct InfoArguments {
  Input input;
  Output spy;
};

Report info(const InfoArguments& arguments);

struct ConvertArguments {
  Input input;
  Output output;
  Input vector;  ///< To write beside the matrix, if it has a name.
  Output vector_output;
  std::optional<Combine> combine;
  std::optional<std::string> dtype;
  bool pattern = false;
  bool dense = false;
  bool sparse = false;
};

Report convert(const ConvertArguments& arguments);

struct SpmvArguments {
  MatrixArgument a;
  Input x;  ///< All ones, if it has no name.
  ProductArguments product;
  bool plan = false;
};

Report spmv(const SpmvArguments& arguments);
/// `spmv_heading` starts the report. `add_spmv_times` adds the times of `product`, which returns
/// its own duration in seconds. The first call is reported separately, since it may compile kernels
/// or transpose the pattern.
Report spmv_heading(const SpmvArguments& arguments, std::string matrix, Device device, DType dtype);
void add_spmv_plan(Report& report, double seconds, int64_t bytes, const std::string& layout);
void add_spmv_times(Report& report, const SpmvArguments& arguments, int64_t nnz,
                    const std::function<double()>& product);

struct SpgemmArguments {
  MatrixArgument a;
  MatrixArgument b;  ///< A, if it has no name.
  ProductArguments product;
  std::optional<int64_t> memory_limit;
  std::optional<int64_t> top_k;
  std::optional<double> threshold;
  std::optional<std::string> verify;
  bool count = false;
};

Report spgemm(const SpgemmArguments& arguments);
/// Returns the rows that begin the report. `a` and `b` describe the operands.
Report spgemm_heading(const SpgemmArguments& arguments, std::string a, std::string b, Device device,
                      DType dtype);

struct PreconditionerArguments {
  /// Reads the files of multigrid, if there are any. Returns nothing if no option is set. The
  /// arrays are cut down to `own`, which are this process's among the matrix's `rows`.
  std::optional<NamedPreconditioner> named_preconditioner(const std::string& command, int64_t rows,
                                                          std::pair<int64_t, int64_t> own) const;

  std::optional<std::string> preconditioner;
  Input near_null;
  Input coordinates;
};

struct SolveArguments : ResultArguments, PreconditionerArguments {
  const char* command() const { return damp ? "lstsq" : "solve"; }
  /// Whether A has been read, and its file holds the only right-hand side.
  bool takes_b_from_a() const { return rhs.name.empty() && a.details.vector; }

  Input a;
  Input rhs;    ///< All ones, if it has no name.
  Input guess;  ///< Zero, if it has no name.
  std::string method = "auto";
  std::optional<int64_t> restart;
  bool jacobi = false;
  std::optional<int64_t> block_size;
  std::optional<double> damp;           ///< Set for `lstsq`.
  std::optional<std::string> triangle;  ///< "lower" or "upper", for a triangular solve.
  bool unit_diagonal = false;
  bool plot = false;
  SolveOptions options;
};

/// Returns the solver methods by name.
std::map<std::string, detail::MethodInfo> methods_by_name();

/// Runs `solve` or `lstsq`.
Report solve(const SolveArguments& arguments);

/// Whether to write x. The best x of a failed solve does not replace an older file.
bool keeps_solution(const Output& output, Report& report);

/// Holds the options of a solve, and builds its report.
class SolveJob {
 public:
  SolveJob(const SolveArguments& arguments, Device device, DType dtype, double norm_of_b);

  Report report(std::string matrix, const SolveResult& result, double seconds) const;

  SolverOptions how;
  SolveOptions options;  ///< Its callback prints the progress.

 private:
  const SolveArguments& arguments_;
  Device device_;
  double norm_of_b_;
};

struct OrderArguments {
  Input a;
  Ordering method = Ordering::rcm;
  Output output;
  Output matrix_output;
};

Report order(const OrderArguments& arguments);

struct ReplayArguments {
  std::string folder;
  std::optional<int64_t> launch;
  bool all = false;
  std::optional<std::string> device;
  std::optional<std::string> kernel;
  int64_t repeat = 0;
  std::optional<std::string> emit;
  std::optional<int> architecture;
  Output output;
};

Report replay(const ReplayArguments& arguments);

}  // namespace sparsum::cli
