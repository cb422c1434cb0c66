// The `bfs`, `sssp` and `distances` commands, which search from source vertices.
#include <fmt/format.h>

#include <cmath>
#include <ranges>

#include "graph_commands.hpp"

namespace sparsum::cli {
namespace {

Report reach(const Vertices& vertices, std::span<const int64_t> sources, int64_t reached) {
  Json ids = Json::array();
  std::vector<std::string> shown;
  for (const int64_t source : sources) {
    ids.push_back(vertices.json(source));
    shown.push_back(vertices.shown(source));
  }
  return {.json = {{"source", ids.size() == 1 ? ids[0] : ids}, {"reached", reached}},
          .rows = {{"source", fmt::format("{}", fmt::join(shown, ", "))},
                   {"reached", share_of(vertices, reached)}}};
}

Report describe_distances(const Vertices& vertices, std::span<const int64_t> sources,
                          std::span<const double> distances) {
  int64_t reached = 0;
  int64_t farthest = sources.front();
  for (int64_t vertex = 0; vertex < vertices.count(); ++vertex) {
    if (distances[vertex] == INFINITY) continue;
    ++reached;
    if (distances[vertex] > distances[farthest]) farthest = vertex;
  }
  Report report = reach(vertices, sources, reached);
  report.append(
      {.json = {{"farthest", vertices.json(farthest)}, {"max_distance", distances[farthest]}},
       .rows = {{"farthest", fmt::format("{}, at a distance of {:.15g}", vertices.shown(farthest),
                                         distances[farthest])}}});
  return report;
}

/// Returns a table of how far each vertex is, and perhaps of its parent.
template <class Length>
Findings path_findings(const Vertices& vertices, Report report, const std::string& heading,
                       std::vector<Length> lengths, const std::optional<Array>& tree) {
  Findings findings{std::move(report), {"vertex", heading}, vertices.count()};
  if (tree) findings.headings.emplace_back("parent");
  findings.cells = [&vertices, lengths = std::move(lengths),
                    parents = tree ? tree->to_vector<int32_t>()
                                   : std::vector<int32_t>()](int64_t vertex) {
    Findings::Cells cells = {vertices.cell(vertex), fmt::to_string(lengths[vertex])};
    // A missing parent is written as an empty cell, since -1 may be an id.
    if (!parents.empty())
      cells.push_back(parents[vertex] < 0 ? "" : vertices.cell(parents[vertex]));
    return cells;
  };
  return findings;
}

/// A road network has thousands of levels, so only the first are listed.
std::string describe_levels(const std::vector<int64_t>& sizes) {
  constexpr size_t most_listed = 12;
  std::vector<std::string> listed(std::min(sizes.size(), most_listed));
  std::ranges::transform(sizes | std::views::take(most_listed), listed.begin(), grouped);
  std::string text = fmt::format("{}", fmt::join(listed, "  "));
  if (sizes.size() <= most_listed) return text;
  const auto widest = std::ranges::max_element(sizes);
  return fmt::format("{}  ... (at most {}, at level {})", text, grouped(*widest),
                     widest - sizes.begin());
}

}  // namespace

Findings search_findings(const Vertices& vertices, int64_t source, const graph::BfsResult& result) {
  auto levels = result.levels.to_vector<int32_t>();
  const int32_t max_level = std::ranges::max(levels);
  std::vector<int64_t> sizes(max_level + 1);
  for (const int32_t level : levels) {
    if (level >= 0) ++sizes[level];
  }
  Report report = reach(vertices, {&source, 1}, std::reduce(sizes.begin(), sizes.end()));
  report.append(
      {.json = {{"max_level", max_level}, {"level_sizes", sizes}},
       .rows = {{"last level", grouped(max_level)}, {"by level", describe_levels(sizes)}}});
  return path_findings(vertices, report, "level", std::move(levels), result.parents);
}

Report bfs(const GraphArguments& arguments) {
  GraphJob job = GraphJob::load(arguments, Weights::ignored);
  const int64_t source = arguments.sources_in(job.vertices(), "bfs").front();
  const auto result = job.run(
      [&](const SparseMatrix& a) { return graph::bfs(a, source, {.parents = arguments.parents}); });
  return job.finish(search_findings(job.vertices(), source, result));
}

Report sssp(const GraphArguments& arguments) {
  GraphJob job = GraphJob::load(arguments, Weights::least);
  const Vertices& vertices = job.vertices();
  const std::vector<int64_t> sources = arguments.sources_in(vertices, "sssp");
  const auto result = job.run([&](const SparseMatrix& a) {
    return graph::shortest_paths(a, sources, {arguments.parents, arguments.result_type()});
  });
  auto distances = result.distances.to_vector<double>();
  Report report = describe_distances(vertices, sources, distances);
  report.json["dtype"] = name_of(result.distances.dtype());
  return job.finish(
      path_findings(vertices, report, "distance", std::move(distances), result.parents));
}

Report distances(const GraphArguments& arguments) {
  GraphJob job = GraphJob::load(arguments, Weights::least);
  const Vertices& vertices = job.vertices();
  const int64_t n = vertices.count();
  const std::vector<int64_t> sources = arguments.sources_in(vertices, "distances");
  const Array result = job.run([&](const SparseMatrix& a) {
    return graph::distances(a, sources, {arguments.result_type()});
  });
  const auto table = result.to_vector<double>();

  Findings findings{{.json = {{"dtype", name_of(result.dtype())}}}, {"vertex"}, n};
  for (size_t row = 0; row < sources.size(); ++row) {
    const Report search =
        describe_distances(vertices, {&sources[row], 1}, std::span(table).subspan(row * n, n));
    findings.report.json["searches"].push_back(search.json);
    findings.report.append({.rows = search.rows});
    findings.headings.push_back(vertices.cell(sources[row]));
  }
  findings.cells = [&](int64_t vertex) {
    Findings::Cells cells = {vertices.cell(vertex)};
    for (size_t row = 0; row < sources.size(); ++row)
      cells.push_back(fmt::to_string(table[row * n + vertex]));
    return cells;
  };
  return job.finish(findings);
}

}  // namespace sparsum::cli
