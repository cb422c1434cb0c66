// The grammar of the command line.
#include "grammar.hpp"

#include <iostream>

#include "eigen_options.hpp"
#include "graph_options.hpp"
#include "sparsum/version.hpp"

namespace sparsum::cli {
namespace {

std::string output_help() {
  return fmt::format(
      "A name that ends in {},\nand perhaps .gz, .zst or the like; - for standard output",
      fmt::join(detail::writable_extensions(), ", "));
}

class Grammar {
 public:
  explicit Grammar(const Tool& tool) : tool_(tool), app_(tool.purpose, tool.name) {
    app_.set_version_flag("--version", tool.name + " " + version(), "Print the version and exit");
    app_.require_subcommand(0, 1);
    app_.failure_message([](const CLI::App* app, const CLI::Error& error) {
      return fmt::format("{}: {}\nRun with --help for more information.\n", app->get_name(),
                         error.what());
    });
    app_.footer(fmt::format("Example:\n  {} spmv gen:stencil7:100 --plan", tool.name));
    if (tool.has_others) {
      add_devices();
      add_check();
      add_info();
      add_convert();
      add_generate();
    }
    add_spmv();
    add_spgemm();
    add_solve();
    add_spectra();
    if (tool.has_others) {
      add_lstsq();
      add_order();
    }
    add_common_graph_commands();
    if (tool.has_others) {
      add_paths();
      add_scores();
      add_communities();
      add_run();
      add_replay();
    }
  }

  std::variant<Request, Status> parse(int argc, char** argv) {
    // The words of a program to run are not ours to parse.
    if (tool_.has_others && argc > 1 && argv[1] == std::string_view("run")) {
      run_.words =
          std::find_if(argv + 2, argv + argc, [](const char* word) { return *word != '-'; });
      argc = static_cast<int>(run_.words - argv);
      if (argv[argc - 1] == std::string_view("--")) --argc;
    }
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? success : bad_usage;
    }
    if (request_.command) return request_;
    std::cerr << app_.help();
    return bad_usage;
  }

 private:
  CLI::App& add_command(const std::string& name, const std::string& purpose,
                        std::string_view example, std::function<Report()> action) {
    CLI::App& command = *app_.add_subcommand(name, purpose);
    command.footer(fmt::format("Example:\n  {} {} {}", tool_.name, name, example));
    command.add_flag("--json", request_.json, "Print one JSON object");
    command.callback([this, action = std::move(action)] {
      request_.command = [this, action] {
        protect_inputs();
        return action();
      };
    });
    return command;
  }

  /// Only the arguments of the chosen command have names. A guess may be overwritten by the
  /// solution.
  void protect_inputs() const {
    std::vector<std::string> inputs = {info_.input.name,
                                       convert_.input.name,
                                       convert_.vector.name,
                                       spmv_.a.name,
                                       spmv_.x.name,
                                       spgemm_.a.name,
                                       spgemm_.b.name,
                                       solve_.a.name,
                                       solve_.rhs.name,
                                       solve_.near_null.name,
                                       solve_.coordinates.name,
                                       eigs_.a.name,
                                       eigs_.mass.name,
                                       eigs_.near_null.name,
                                       eigs_.coordinates.name,
                                       svd_.a.name,
                                       order_.a.name,
                                       graph_.input.name,
                                       graph_.personalization.name,
                                       replay_.kernel.value_or("")};
    std::vector outputs = {&info_.spy,
                           &convert_.output,
                           &convert_.vector_output,
                           &spmv_.product.output,
                           &spgemm_.product.output,
                           &solve_.output,
                           &order_.output,
                           &order_.matrix_output,
                           &graph_.output,
                           &replay_.output};
    for (const auto& more : {eigs_.outputs(), svd_.outputs()})
      outputs.insert(outputs.end(), more.begin(), more.end());
    for (const Output* const output : outputs) {
      for (const std::string& input : inputs) output->require_apart_from(input);
    }
  }

  void add_devices() {
    add_command("devices", "List the devices, and say why a kind is missing", "--json",
                list_devices);
  }

  void add_check() {
    CLI::App& command = add_command("check", "Test a device, and print a report to send us",
                                    "--device opencl:0", [this] { return check_device(checked_); });
    add_option(command, "--device", "NAME", checked_, "gpu, cuda:N or opencl:N (default: the best)")
        ->check(known_to([](const std::string& name) { return Device(name); }));
  }

  void add_run() {
    CLI::App& command =
        *app_.add_subcommand("run", "Start a program with the drop-in for cuSPARSE");
    command.footer(
        fmt::format("The program and its arguments follow the options.\n\nExample:\n  {} run "
                    "--report python script.py",
                    tool_.name));
    command.add_flag("--report", run_.report, "At the end, print which calls were served");
    command.callback([this] {
      if (run_.words == nullptr || *run_.words == nullptr) throw CLI::RequiredError("A program");
      request_ = {.command = [this] { return run_program(run_); }, .is_watched = false};
    });
  }

  void add_info() {
    CLI::App& command =
        add_command("info", "Describe a matrix, and draw its pattern",
                    "stiffness.mtx.gz --spy pattern.png", [this] { return info(info_); });
    add_input(command, info_.input);
    add_option(command, "--spy", "FILE", info_.spy.name, "Draw the pattern as a PNG")
        ->check(CLI::Validator(is_png_name, ""));
  }

  void add_convert() {
    CLI::App& command = add_command("convert", "Write a matrix or an array in another format",
                                    "cage11.tar.gz cage11.npz --dtype float32",
                                    [this] { return convert(convert_); });
    add_input(command, convert_.input, "IN", {&convert_.vector});
    command.add_option("OUT", convert_.output.name, output_help())->type_name("")->required();
    add_flag(command, "--dense", convert_.dense,
             "Read an array, so that plain text is columns of numbers")
        ->group("Reading");
    add_combine(command, convert_.combine, "plus")->excludes("--dense")->group("Reading");
    add_conversion(command, convert_);
    add_flag(command, "--sparse", convert_.sparse, "Write an array as a matrix, without its zeros")
        ->group("Writing");
    add_option(command, "--vector", "FILE", convert_.vector.name,
               "Labels or a right-hand side to write into .svm or .petsc")
        ->group("Writing");
    add_read_options(command, convert_.vector, "-vector", "the vector");
    add_option(command, "--vector-output", "FILE", convert_.vector_output.name,
               "Where to write the labels or the right-hand side of IN")
        ->group("Writing");
  }

  void add_generate() {
    CLI::App& command = add_command("generate", "Write a test matrix",
                                    "poisson:100 -o poisson.mtx.gz --symmetry symmetric",
                                    [this] { return convert(convert_); });
    command
        .add_option("SPEC", convert_.input.name,
                    "stencil7:S, stencil27:S, fem3:S, poisson:S, band:N:L:W,\n"
                    "uniform:N:D or rmat:S")
        ->transform(
            [](const std::string& text) { return text.starts_with("gen:") ? text : "gen:" + text; })
        ->type_name("")
        ->required();
    add_option(command, "-o,--output", "FILE", convert_.output.name, output_help())->required();
    add_conversion(command, convert_);
  }

  void add_spmv() {
    CLI::App& command = add_command("spmv", "Multiply a matrix by a vector, and time it",
                                    "stiffness.mtx --x x.mtx --plan -o y.mtx",
                                    [this] { return tool_.spmv(spmv_); });
    add_input(command, spmv_.a, "A", {&spmv_.x});
    add_option(command, "--x", "FILE", spmv_.x.name,
               "The vector, in any format (default: all ones)");
    add_read_options(command, spmv_.x, "-x", "x");
    add_views(command, spmv_.a, "", "A");
    command.add_flag("--plan", spmv_.plan, "Analyse A first, for faster products");
    add_product_options(command, spmv_.product, "Products to time after the first (default: 10)");
  }

  void add_spgemm() {
    CLI::App& command = add_command("spgemm", "Multiply two sparse matrices, and time it",
                                    "features.mtx --transpose-a --memory-limit 2GiB -o gram.mtx",
                                    [this] { return tool_.spgemm(spgemm_); });
    add_input(command, spgemm_.a, "A", {&spgemm_.b});
    command.add_option("B", spgemm_.b.name, "Likewise (default: A)")->type_name("");
    add_read_options(command, spgemm_.b, "-b", "B", Holds::matrix);
    add_views(command, spgemm_.a, "-a", "A");
    add_views(command, spgemm_.b, "-b", "B");
    add_product_options(command, spgemm_.product,
                        "Products to time after the first (default: 10, or as\n"
                        "many as begin within two seconds)");
    add_matrix_output(command, spgemm_.product.output.options);
    add_option(command, "--memory-limit", "SIZE", spgemm_.memory_limit,
               "The most scratch, such as 512M or 2GiB (default: the size\n"
               "of A, B and the result, and 64M)")
        ->transform(CLI::Validator(to_bytes, ""));
    add_option(command, "--top-k", "K", spgemm_.top_k, "Keep the K largest entries of each row")
        ->transform(whole_from(0));
    add_option(command, "--threshold", "NUMBER", spgemm_.threshold,
               "Keep the entries that are at least this")
        ->check(number_that("to compare with", [](double bar) { return !std::isnan(bar); }));
    add_option(command, "--verify", "NAME", spgemm_.verify,
               "Compute again on this device, or by the serial loop with\n"
               "'reference', and count the differences")
        ->check(known_to(
            [](const std::string& name) { return name == "reference" ? Device() : Device(name); }));
    add_flag(command, "--count", spgemm_.count, "Only count the result's entries")
        ->excludes("-o", "--verify", "--top-k", "--threshold");
  }

  void add_solve() {
    CLI::App& command =
        add_command("solve", "Solve A x = b", "stiffness.mtx --rhs loads.mtx --plot -o x.mtx",
                    [this] { return tool_.solve(solve_); });
    add_system(command, solve_);
    add_method_options(command, solve_);
    add_iteration_options(command, solve_);
    if (tool_.has_others) add_triangle_options(command, solve_);
    add_multigrid_options(command, solve_);
    for (const char* const name : {"--near-null", "--coordinates"}) {
      command.get_option(name)->excludes("--jacobi", "--block-jacobi");
      if (tool_.has_others) command.get_option(name)->excludes("--triangle");
    }
  }

  void add_spectra() {
    CLI::App& eigs =
        add_command("eigs", "Find a few eigenvalues and their vectors",
                    "stiffness.mtx --mass mass.mtx --which smallest -k 10 -o modes.npy",
                    [this] { return tool_.eigs(eigs_); });
    add_eigs_options(eigs, eigs_);
    add_multigrid_options(eigs, eigs_);
    add_svd_options(add_command("svd", "Find the largest singular values, or principal components",
                                "counts.mtx --center -k 50 --scores-output cells.csv",
                                [this] { return tool_.svd(svd_); }),
                    svd_);
  }

  void add_lstsq() {
    CLI::App& command = add_command("lstsq", "Minimise the norm of b - A x, for any shape",
                                    "features.mtx --rhs targets.csv --damp 0.1 -o x.csv", [this] {
                                      solve_.damp = solve_.damp.value_or(0);
                                      return solve(solve_);
                                    });
    add_system(command, solve_);
    add_option(command, "--damp", "NUMBER", solve_.damp,
               "Add this multiple of the norm of x, in squares")
        ->check(not_negative());
    add_iteration_options(command, solve_);
  }

  void add_order() {
    CLI::App& command = add_command("order", "Order the rows and columns of a square matrix",
                                    "mesh.mtx --method rcm -o order.npy --matrix-output banded.mtx",
                                    [this] { return order(order_); });
    add_input(command, order_.a);
    add_choice<Ordering>(
        command, "--method", order_.method,
        {{"rcm", Ordering::rcm}, {"amd", Ordering::amd}, {"color", Ordering::color}},
        "rcm for a narrow band (default), amd for little fill, or color");
    add_option(command, "-o,--output", "FILE", order_.output.name,
               "Write the old number of each new row, counting from 0")
        ->group("Writing");
    add_output_format(command, order_.output.options);
    add_option(command, "--matrix-output", "FILE", order_.matrix_output.name,
               "Write the reordered matrix")
        ->group("Writing");
  }

  CLI::App& add_graph_command(const std::string& name, const std::string& purpose,
                              std::string_view example, Tool::GraphCommand action) {
    return add_command(name, purpose, example,
                       [this, action = std::move(action)] { return action(graph_); });
  }

  void add_common_graph_commands() {
    add_pagerank_options(add_graph_command("pagerank", "Rank the vertices of a graph",
                                           "links.mtx --top 20 -o ranks.csv", tool_.pagerank),
                         graph_);
    add_bfs_options(
        add_graph_command("bfs", "Search a graph breadth first",
                          "friends.csv --relabel --source Ada --parents -o levels.csv", tool_.bfs),
        graph_);
    CLI::App& command =
        add_graph_command("components", "Find the connected components of a graph",
                          "friends.csv --relabel -o components.csv", tool_.components);
    add_listing_options(command, graph_, "each vertex's component", "Components");
    if (tool_.has_others)
      add_flag(command, "--strong", graph_.components.strong, "Follow the directions of the edges");
  }

  void add_paths() {
    CLI::App& paths = add_graph_command("sssp", "Find the shortest paths from a vertex",
                                        "roads.txt --undirected --source 0 -o distances.csv", sssp);
    add_distance_options(paths, graph_, "paths from the nearest of several");
    paths.add_flag("--parents", graph_.parents, "Find each vertex's parent too, for -o");
    add_distance_options(
        add_graph_command("distances", "Find the distances from each of several vertices",
                          "roads.txt --undirected --source 0 --source 7 -o distances.csv",
                          distances),
        graph_, "a column for each source");
    CLI::App& trees = add_graph_command("forest", "Find a minimum spanning forest",
                                        "cables.csv --relabel -o network.csv", forest);
    add_listing_options(trees, graph_, "the forest's edges", "Edges");
    add_combine(trees, graph_.combine, "min");
  }

  void add_scores() {
    add_betweenness_options(
        add_graph_command("betweenness", "Find the vertices that most shortest paths pass",
                          "friends.csv --relabel --undirected --samples 500 --normalized",
                          betweenness),
        graph_);
    add_listing_options(add_graph_command("cores", "Find the core number of each vertex",
                                          "friends.csv --relabel -o cores.csv", cores),
                        graph_, "each vertex's core number", "Vertices");
    add_listing_options(
        add_graph_command("triangles", "Count the triangles of a graph", "gen:rmat:18", triangles),
        graph_, "each vertex's count", "Vertices");
    add_listing_options(
        add_graph_command("clustering", "Find the clustering coefficient of each vertex",
                          "friends.csv --relabel --undirected -o clustering.csv", clustering),
        graph_, "each vertex's coefficient", "Vertices");
  }

  void add_communities() {
    add_communities_options(
        add_graph_command("communities", "Find communities by the Leiden method",
                          "friends.csv --relabel -o communities.csv", communities),
        graph_);
    CLI::App& command =
        add_graph_command("label-propagation", "Find communities by label propagation",
                          "friends.csv --relabel --iterations 5 -o labels.csv", label_propagation);
    add_listing_options(command, graph_, "each vertex's label", "Communities");
    add_option(command, "--iterations", "N", graph_.propagation.iterations,
               "The number of iterations (default: 10)")
        ->transform(whole_from(0));
  }

  void add_replay() {
    CLI::App& command =
        add_command("replay", "List the launches that SPARSUM_CAPTURE recorded, or run them again",
                    "capture --all --device opencl:0", [this] { return replay(replay_); });
    command.add_option("DIR", replay_.folder, "A capture. Replaying it runs the code in it.")
        ->type_name("")
        ->required();
    auto* const one = add_option(command, "--launch", "N", replay_.launch,
                                 "Run this launch, and compare with the recording")
                          ->transform(whole_from(0));
    add_flag(command, "--all", replay_.all, "Run each of them")->excludes(one);
    add_option(command, "--device", "NAME", replay_.device,
               "gpu, cuda:N or opencl:N (default: the best GPU, else opencl:0)")
        ->check(known_to([](const std::string& name) { return Device(name); }));
    add_option(command, "--kernel", "FILE", replay_.kernel, "Edited text for that launch, or PTX")
        ->needs(one);
    auto* const repeat =
        add_option(command, "--repeat", "N", replay_.repeat, "Runs to time after the first")
            ->transform(whole_from(1, 10'000'000));
    auto* const emit = add_option(command, "--emit", "WHAT", replay_.emit,
                                  "Write that launch's text, or its ptx, and run nothing")
                           ->check(one_of({"text", "ptx"}))
                           ->needs(one)
                           ->excludes(repeat);
    add_option(command, "--arch", "N", replay_.architecture,
               "90 for PTX for sm_90 (default: as recorded, else 75)")
        ->transform(whole_from(70, 999))
        ->needs(emit);
    add_option(command, "-o,--output", "FILE", replay_.output.name,
               "For --emit (default: standard output)")
        ->needs(emit);
    command.parse_complete_callback([this] {
      if (replay_.repeat > 0 && !replay_.launch && !replay_.all) {
        throw CLI::RequiresError("--repeat", "--launch or --all");
      }
    });
  }

  Tool tool_;
  CLI::App app_;
  Request request_;
  InfoArguments info_;
  ConvertArguments convert_;
  SpmvArguments spmv_;
  SpgemmArguments spgemm_;
  SolveArguments solve_;
  EigsArguments eigs_;
  SvdArguments svd_;
  OrderArguments order_;
  GraphArguments graph_;
  ReplayArguments replay_;
  RunArguments run_;
  std::optional<std::string> checked_;
};

}  // namespace

std::variant<Request, Status> parse(int argc, char** argv, const Tool& tool) {
  static Grammar grammar(tool);  // The request refers to its arguments.
  return grammar.parse(argc, argv);
}

void print(const Report& report, bool as_json) {
  erase_progress();
  std::ostream& out = report_stream();
  // The JSON is ASCII, since a name from a file may contain terminal control characters.
  out << (as_json ? report.json.dump(-1, ' ', true, Json::error_handler_t::replace) + '\n'
                  : report.table());
  if (!out.flush()) throw Error(ErrorKind::file, "cannot write to standard output");
  if (report.failure) throw Error(ErrorKind::value, *report.failure);
}

}  // namespace sparsum::cli
