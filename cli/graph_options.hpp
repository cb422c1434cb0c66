// The options of the graph commands. As with options.hpp, only grammar.cpp includes this file.
#pragma once

#include "options.hpp"

namespace sparsum::cli {

/// `result` is what -o writes.
inline void add_graph_options(CLI::App& command, GraphArguments& graph, std::string_view result,
                              const std::vector<Input*>& others = {}) {
  add_input(command, graph.input, "A", others);
  command.add_flag("--undirected", graph.undirected, "Take each edge both ways");
  command.add_flag("--relabel", graph.relabel,
                   "Take any numbers or names as ids, and no others as vertices");
  add_option(command, "-o,--output", "FILE", graph.output.name,
             fmt::format("Write {} as .csv or .tsv; - for standard output", result));
  add_output_format(command, graph.output.options);
  add_device_options(command, graph);
}

/// For a command that lists its highest `results` on the screen.
inline void add_listing_options(CLI::App& command, GraphArguments& graph, std::string_view result,
                                std::string_view results, const std::vector<Input*>& others = {}) {
  add_graph_options(command, graph, result, others);
  add_option(command, "--top", "N", graph.top, fmt::format("{} to list (default: 10)", results))
      ->transform(whole_from(0));
}

/// An id may contain any character, so each source takes an option of its own.
inline CLI::Option* add_sources(CLI::App& command, GraphArguments& graph, const std::string& help) {
  return add_option(command, "--source", "ID", graph.sources, help)->allow_extra_args(false);
}

inline void add_bfs_options(CLI::App& command, GraphArguments& graph) {
  add_sources(command, graph, "The vertex to start from (required)")
      ->required()
      ->expected(1)
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw);
  add_graph_options(command, graph, "each vertex's level");
  command.add_flag("--parents", graph.parents, "Find each vertex's parent too, for -o");
}

inline void add_distance_options(CLI::App& command, GraphArguments& graph,
                                 std::string_view several) {
  add_sources(
      command, graph,
      fmt::format("The vertex to start from (required). Repeat the option\nfor {}", several))
      ->required();
  add_graph_options(command, graph, "each vertex's distance");
  add_combine(command, graph.combine, "min");
  add_real_dtype(command, graph.dtype, "float32 for such weights, else float64");
}

inline void add_pagerank_options(CLI::App& command, GraphArguments& graph) {
  graph::PagerankOptions& options = graph.pagerank;
  add_listing_options(command, graph, "each vertex's rank", "Vertices", {&graph.personalization});
  add_option(command, "--damping", "NUMBER", options.damping,
             "The chance that the walk follows an edge (default: 0.85)")
      ->check(number_that("from 0 to 1", [](double x) { return x >= 0 && x <= 1; }));
  add_option(command, "--tolerance", "NUMBER", options.tolerance,
             "Stop when the ranks change by less in all (default: 1e-8)")
      ->check(number_that("above 0", [](double x) { return x > 0; }));
  add_option(command, "--iterations", "N", options.iterations, "Stop after so many instead")
      ->transform(whole_from(0))
      ->excludes("--tolerance");
  command.add_flag("--weighted", options.weighted, "Follow edges in proportion to their weights");
  add_combine(command, graph.combine, "plus")->needs("--weighted");
  add_option(command, "--personalization", "FILE", graph.personalization.name,
             "Lines of a vertex and a weight, in proportion to which\n"
             "the walk jumps (default: to all alike)");
  add_read_options(command, graph.personalization, "-personalization", "the personalization");
  add_real_dtype(command, graph.dtype, "float64");
}

inline void add_betweenness_options(CLI::App& command, GraphArguments& graph) {
  graph::BetweennessOptions& options = graph.betweenness;
  add_listing_options(command, graph, "each vertex's betweenness", "Vertices");
  add_sources(command, graph,
              "Count only the paths from this vertex. The option may\nbe repeated (default: from "
              "all vertices)");
  add_option(command, "--samples", "N", options.samples, "Or draw so many sources at random")
      ->transform(whole_from(1))
      ->excludes("--source");
  add_option(command, "--seed", "N", options.seed, "Picks the sample (default: 0)")
      ->transform(whole_from(0))
      ->needs("--samples");
  add_flag(command, "--normalized", options.normalized,
           "Divide by the number of pairs, as NetworkX does");
}

inline void add_communities_options(CLI::App& command, GraphArguments& graph) {
  graph::CommunitiesOptions& options = graph.communities;
  add_listing_options(command, graph, "each vertex's community", "Communities");
  add_option(command, "--resolution", "NUMBER", options.resolution,
             "A higher one gives smaller communities (default: 1)")
      ->check(not_negative());
  command.add_flag_callback(
      "--unweighted", [&] { options.weighted = false; }, "Ignore the weights of the edges");
  add_combine(command, graph.combine, "plus")->excludes("--unweighted");
  add_option(command, "--seed", "N", options.seed, "Picks the order of the vertices (default: 0)")
      ->transform(whole_from(0));
}

}  // namespace sparsum::cli
