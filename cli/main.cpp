// The grammar of the command line, and its exit statuses.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <functional>
#include <iostream>

#include "commands.hpp"

namespace sparsum::cli {
namespace {

enum Status { success = 0, failure = 1, bad_usage = 2 };

/// Checks a name with the library's own lookup. A device that is well spelled but absent is no
/// fault of usage, and fails later.
template <class Lookup>
CLI::Validator known_to(Lookup lookup) {
  return {[lookup](const std::string& name) -> std::string {
            try {
              lookup(name);
            } catch (const Error& error) {
              const std::string message = error.what();
              if (error.kind() != ErrorKind::device) return message.substr(message.find(' ') + 1);
            }
            return {};
          },
          ""};
}

class Tool {
 public:
  Tool() {
    app_.set_version_flag("--version", "sparsum " SPARSUM_VERSION, "Print the version and exit");
    app_.require_subcommand(0, 1);
    app_.footer("Example:\n  sparsum spmv gen:stencil7:100 --plan");
    add_devices();
    add_info();
    add_spmv();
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
    std::cout << (json_ ? report.json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n'
                        : report.table());
    if (!std::cout.flush()) throw Error(ErrorKind::file, "cannot write to standard output");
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

  static void add_matrix(CLI::App& command, std::string& matrix) {
    command
        .add_option("A", matrix,
                    "A Matrix Market file or an edge list, plain or compressed,\n"
                    "or a generator such as gen:stencil7:100")
        ->type_name("")
        ->required();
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
    const auto option = [&](const char* name, const char* value, auto& target, const char* help) {
      return command.add_option(name, target, help)->option_text(value);
    };
    add_matrix(command, spmv_.matrix);
    option("--x", "FILE", spmv_.x, "The vector, in Matrix Market (default: all ones)");
    option("-o", "FILE", spmv_.output, "Write the result as a Matrix Market array");
    option("--device", "NAME", spmv_.device,
           "cpu, gpu, cuda:N or opencl:N (default: the best GPU, else cpu)")
        ->check(known_to([](const std::string& name) { return Device(name); }));
    option("--dtype", "TYPE", spmv_.dtype,
           "bool, int32, uint32, int64, float32, float64, complex64 or\n"
           "complex128 (default: float64, or complex128 if A or x is complex)")
        ->check(known_to(dtype_named));
    option("--alpha", "NUMBER", spmv_.alpha, "Scale the product")->check(CLI::Number);
    auto* const transpose = command.add_flag("--transpose", spmv_.transpose, "Use the transpose");
    command.add_flag("--adjoint", spmv_.adjoint, "Use the conjugate transpose")
        ->excludes(transpose)
        ->option_text(" ");
    transpose->option_text(" ");
    command.add_flag("--plan", spmv_.plan, "Analyse A first, for faster products");
    option("--repeat", "N", spmv_.repeat, "Products to time after the first (default: 10)")
        ->check(CLI::Range(1, 10'000'000));
    option("--threads", "N", spmv_.threads, "Threads on the CPU (default: all)")
        ->check(CLI::Range(1, 4096));
  }

  CLI::App app_{"Sparse linear algebra on CPU, CUDA and OpenCL", "sparsum"};
  std::function<Report()> chosen_;
  bool json_ = false;
  std::string info_;
  SpmvArguments spmv_;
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
