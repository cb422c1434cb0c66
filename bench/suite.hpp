// What the CPU and GPU benchmarks have in common: the command line, the loop over matrices, the
// table and the JSON.
#pragma once

#include <nlohmann/json.hpp>

#include "problem.hpp"
#include "race.hpp"

namespace bench {

using Json = nlohmann::ordered_json;

/// A column of the table: the fastest contender whose name matches `theirs`, over ours.
struct Comparison {
  std::string title;
  std::string ours;
  std::string theirs;  ///< A regular expression.
};

struct Suite {
  std::string title;
  sparsum::Device device;
  std::vector<std::string> matrices;
  bool with_transpose = false;
  std::vector<Comparison> comparisons;
  Json versions = Json::object();
  std::function<double()> read_bandwidth;  ///< Bytes per second.
  /// Enters all contenders, and may note more about the matrix.
  std::function<void(const Problem&, Field&, Json&)> enter;
};

/// The six real matrices, each tiled to this many entries, after `generators`.
std::vector<std::string> with_real_matrices(std::vector<std::string> generators, int64_t entries);

int run_suite(const std::function<Suite()>& make_suite, int argc, char** argv);

/// Enters "NAME" and "NAME plan", the products of `a` or a view of it through the public
/// interface with default options, and notes what the plan cost.
void enter_sparsum(const std::string& name, const sparsum::SparseMatrix& a, const Problem& problem,
                   Field& field, Json& notes);

}  // namespace bench
