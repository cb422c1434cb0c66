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

  CLI::App app_{"Sparse linear algebra on CPU, CUDA and OpenCL", "sparsum"};
  std::function<Report()> chosen_;
  bool json_ = false;
  std::string info_;
  SpmvArguments spmv_;
  SpgemmArguments spgemm_;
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
