#include <algorithm>

#include "commands.hpp"

namespace sparsum::cli {
namespace {

/// The largest distance of an entry from the diagonal.
int64_t bandwidth_of(const SparseMatrix& a) {
  if (a.nnz() == 0) return 0;
  const SparseMatrix distances = apply(a, "abs(i - j)");
  return reduce(distances, {.op = "max"}).item<int64_t>();
}

}  // namespace

Report order(const OrderArguments& arguments) {
  arguments.output.reserve(Form::dense);
  arguments.matrix_output.reserve(Form::sparse);
  arguments.output.require_apart_from(arguments.matrix_output);
  const SparseMatrix a = arguments.a.matrix();
  std::optional<Array> found;
  const double seconds = timed(Device(), [&] { found = ordering(a, arguments.method); });
  const SparseMatrix permuted = permute(a, *found);
  const int64_t before = bandwidth_of(a);
  const int64_t after = bandwidth_of(permuted);
  Report report{
      .json = {{"bandwidth_before", before}, {"bandwidth_after", after}, {"seconds", seconds}},
      .rows = {{"matrix", describe(a)},
               {"bandwidth", grouped(before) + " before, " + grouped(after) + " after"},
               {"time", in_seconds(seconds)}}};
  if (arguments.output.is_wanted()) {
    arguments.output.write(*found);
    report.rows.push_back({"order written to", arguments.output.shown()});
  }
  if (arguments.matrix_output.is_wanted()) {
    arguments.matrix_output.write(permuted);
    report.rows.push_back({"matrix written to", arguments.matrix_output.shown()});
  }
  return report;
}

}  // namespace sparsum::cli
