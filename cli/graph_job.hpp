// Code shared by the graph commands.
#pragma once

#include <algorithm>
#include <numeric>

#include "product.hpp"
#include "sparsum/error.hpp"
#include "sparsum/graph.hpp"
#include "vertices.hpp"
#include "watch.hpp"
#include "wording.hpp"

namespace sparsum::cli {

/// What an algorithm does with the weights of a repeated edge. Ignored weights are not read.
enum class Weights { ignored, added, least };

/// The arguments of all graph commands.
struct GraphArguments : DeviceArguments {
  /// Fails if the table of results cannot be written.
  void reserve_output() const;
  ReadGraphOptions reading(Weights weights) const;
  /// The vertices that `sources` name.
  std::vector<int64_t> sources_in(const Vertices& vertices, const std::string& command) const;
  std::optional<DType> result_type() const;

  Input input;
  bool undirected = false;
  bool relabel = false;
  std::optional<Combine> combine;
  Output output;
  int64_t top = 10;

  std::vector<std::string> sources;
  bool parents = false;
  std::optional<std::string> dtype;
  Input personalization;  ///< Uniform, if it has no name.
  graph::PagerankOptions pagerank;
  graph::BetweennessOptions betweenness;
  graph::ComponentsOptions components;
  graph::CommunitiesOptions communities;
  graph::LabelPropagationOptions propagation;
};

/// What an algorithm has found, for the report and for the table.
struct Findings {
  using Cells = std::vector<std::string>;

  Report report;
  Cells headings{};
  int64_t rows = 0;
  /// Returns a row of the table. It is called from several threads at once.
  std::function<Cells(int64_t row)> cells{};
};

/// Begins a report.
Report graph_heading(const GraphArguments& arguments, int64_t vertices, int64_t edges,
                     Device device);
/// Adds the findings and the time to the report, and writes the table if one was requested.
void add_findings(Report& report, const Findings& findings, double seconds, const Output& output);

/// A graph on its device, for one run of an algorithm.
class GraphJob {
 public:
  static GraphJob load(const GraphArguments& arguments, Weights weights);

  const Vertices& vertices() const { return vertices_; }
  const SparseMatrix& matrix() const { return matrix_; }
  Device device() const { return matrix_.device(); }

  /// Times `algorithm(matrix)`, and returns its result. Vertex numbers in error messages are
  /// translated to the user's ids.
  template <class Algorithm>
  auto run(const Algorithm& algorithm) {
    std::optional<decltype(algorithm(matrix_))> result;
    const Activity activity("computing on " + device().name(), device());
    try {
      seconds_ = timed(device(), [&] { result = algorithm(matrix_); });
    } catch (const Error& error) {
      throw Wording{.index = [&](int64_t vertex) { return vertices_.shown(vertex); }}.applied_to(
          error);
    }
    return *result;
  }

  Report finish(const Findings& findings) const;

 private:
  GraphJob(GraphArguments arguments, SparseMatrix matrix, Vertices vertices)
      : arguments_(std::move(arguments)),
        matrix_(std::move(matrix)),
        vertices_(std::move(vertices)) {}

  GraphArguments arguments_;
  SparseMatrix matrix_;
  Vertices vertices_;
  double seconds_ = 0;
};

/// The indices of the `count` highest scores, from highest to lowest. Ties go to the lower index.
template <class Score>
std::vector<int32_t> highest(const std::vector<Score>& scores, int64_t count) {
  std::vector<int32_t> places(scores.size());
  std::iota(places.begin(), places.end(), 0);
  count = std::min(count, std::ssize(places));
  std::ranges::partial_sort(places, places.begin() + count, {},
                            [&](int32_t place) { return std::pair(-scores[place], place); });
  places.resize(count);
  return places;
}

/// Adds one of the vertices with the highest scores to the report. `name` names a score.
void add_top_vertex(Report& report, const Vertices& vertices, int64_t vertex,
                    const std::string& name, const std::string& heading, const Json& score);

/// "1,234 of 2,000 vertices (61.7%)"
std::string share_of(const Vertices& vertices, int64_t count);

}  // namespace sparsum::cli
