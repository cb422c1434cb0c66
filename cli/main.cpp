// The grammar of the command line, and its exit statuses.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <functional>
#include <iostream>

#include "commands.hpp"
#include "options.hpp"

namespace sparsum::cli {
namespace {

enum Status { success = 0, failure = 1, bad_usage = 2 };

class Tool {
 public:
  Tool() {
    app_.set_version_flag("--version", "sparsum " SPARSUM_VERSION, "Print the version and exit");
    app_.require_subcommand(0, 1);
    app_.footer("Example:\n  sparsum spmv gen:stencil7:100 --plan");
    add_devices();
    add_info();
    add_spmv();
    add_spgemm();
    add_paths();
    add_pagerank();
    add_connectivity();
  }

  int run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? success : bad_usage;
    }
    if (!chosen_) {
      std::cerr << app_.help();
      return bad_usage;
    }
    const Report report = chosen_();
    // In ASCII, since a name from a file may hold characters that a terminal obeys.
    std::cout << (json_ ? report.json.dump(-1, ' ', true, Json::error_handler_t::replace) + '\n'
                        : report.table());
    if (!std::cout.flush()) throw Error(ErrorKind::file, "cannot write to standard output");
    if (report.failure) throw Error(ErrorKind::value, *report.failure);
    return success;
  }

 private:
  CLI::App& add_command(const std::string& name, const std::string& purpose,
                        std::string_view example, std::function<Report()> action) {
    CLI::App& command = *app_.add_subcommand(name, purpose);
    command.footer(fmt::format("Example:\n  sparsum {} {}", name, example));
    command.add_flag("--json", json_, "Print one JSON object");
    command.callback([this, action = std::move(action)] { chosen_ = action; });
    return command;
  }

  void add_devices() {
    add_command("devices", "List the devices, and say why a kind is missing", "--json",
                list_devices);
  }

  void add_info() {
    add_matrix(add_command("info", "Describe a matrix", "stiffness.mtx.gz",
                           [this] { return info(info_); }),
               info_);
  }

  void add_spmv() {
    CLI::App& command =
        add_command("spmv", "Multiply a matrix by a vector, and time it",
                    "stiffness.mtx.gz --x x.mtx --plan -o y.mtx", [this] { return spmv(spmv_); });
    add_matrix(command, spmv_.a.name);
    add_option(command, "--x", "FILE", spmv_.x, "The vector, in Matrix Market (default: all ones)");
    add_views(command, spmv_.a, "", "A");
    command.add_flag("--plan", spmv_.plan, "Analyse A first, for faster products");
    add_product_options(command, spmv_.product, "Products to time after the first (default: 10)");
  }

  void add_spgemm() {
    CLI::App& command = add_command("spgemm", "Multiply two sparse matrices, and time it",
                                    "features.mtx --transpose-a --memory-limit 2GiB -o gram.mtx",
                                    [this] { return spgemm(spgemm_); });
    add_matrix(command, spgemm_.a.name);
    command.add_option("B", spgemm_.b.name, "Likewise (default: A)")->type_name("");
    add_views(command, spgemm_.a, "-a", "A");
    add_views(command, spgemm_.b, "-b", "B");
    add_product_options(command, spgemm_.product,
                        "Products to time after the first (default: 10, or as\n"
                        "many as begin within two seconds)");
    add_option(command, "--memory-limit", "SIZE", spgemm_.memory_limit,
               "The most scratch, such as 512M or 2GiB (default: the size\n"
               "of A, B and the result, and 64M)")
        ->transform(CLI::Validator(to_bytes, ""));
    add_option(command, "--verify", "NAME", spgemm_.verify,
               "Compute again on this device, or by the serial loop with\n"
               "'reference', and count the differences")
        ->check(known_to(
            [](const std::string& name) { return name == "reference" ? Device() : Device(name); }));
    command.add_flag("--count", spgemm_.count, "Only count the result's entries")
        ->excludes("-o", "--verify")
        ->option_text(" ");
  }

  void add_paths() {
    CLI::App& search = add_command("bfs", "Search a graph breadth first",
                                   "friends.csv --relabel --source Ada --parents -o levels.csv",
                                   [this] { return bfs(bfs_); });
    add_source(search, bfs_.source);
    add_graph_options(search, bfs_.graph, "level");
    search.add_flag("--parents", bfs_.parents, "Find each vertex's parent too, for -o");

    CLI::App& paths = add_command("sssp", "Find the shortest paths from a vertex",
                                  "roads.txt --undirected --source 0 -o distances.csv",
                                  [this] { return sssp(sssp_); });
    add_source(paths, sssp_.source);
    add_graph_options(paths, sssp_.graph, "distance");
  }

  void add_pagerank() {
    CLI::App& command = add_command("pagerank", "Rank the vertices of a graph",
                                    "links.csv --relabel --top 20 -o ranks.csv",
                                    [this] { return pagerank(pagerank_); });
    graph::PagerankOptions& options = pagerank_.options;
    const auto not_negative = number_that("of 0 or more", [](double x) { return x >= 0; });
    add_graph_options(command, pagerank_.graph, "rank");
    add_option(command, "--damping", "NUMBER", options.damping,
               "The chance that the walk follows an edge (default: 0.85)")
        ->check(number_that("from 0 to 1", [](double x) { return x >= 0 && x <= 1; }));
    add_option(command, "--tolerance", "NUMBER", options.tolerance,
               "Stop when the ranks change by less in all (default: 1e-8)")
        ->check(number_that("above 0", [](double x) { return x > 0; }));
    add_option(command, "--iterations", "N", options.iterations, "Stop after so many instead")
        ->check(not_negative)
        ->excludes("--tolerance");
    command.add_flag("--weighted", options.weighted, "Follow edges in proportion to their weights");
    add_option(command, "--personalization", "FILE", pagerank_.personalization,
               "Lines of a vertex and a weight, in proportion to which\n"
               "the walk jumps (default: to all alike)");
    add_option(command, "--top", "N", pagerank_.top, "Vertices to list (default: 10)")
        ->check(not_negative);
  }

  void add_connectivity() {
    add_graph_options(add_command("triangles", "Count the triangles of a graph", "gen:rmat:18",
                                  [this] { return triangles(triangles_); }),
                      triangles_, "count");
    add_graph_options(add_command("components", "Find the weakly connected components of a graph",
                                  "friends.csv --relabel -o components.csv",
                                  [this] { return components(components_); }),
                      components_, "component");
  }

  CLI::App app_{"Sparse linear algebra on CPU, CUDA and OpenCL", "sparsum"};
  std::function<Report()> chosen_;
  bool json_ = false;
  std::string info_;
  SpmvArguments spmv_;
  SpgemmArguments spgemm_;
  BfsArguments bfs_;
  SsspArguments sssp_;
  PagerankArguments pagerank_;
  GraphArguments triangles_;
  GraphArguments components_;
};

}  // namespace
}  // namespace sparsum::cli

int main(int argc, char** argv) {
  try {
    return sparsum::cli::Tool().run(argc, argv);
  } catch (const std::bad_alloc&) {
    std::cerr << "sparsum: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "sparsum: " << error.what() << '\n';
  }
  return sparsum::cli::failure;
}
