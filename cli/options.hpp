// The parts of the grammar that commands share. CLI11 is slow to compile, so only main.cpp has
// them.
#pragma once

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>

#include "graph_job.hpp"
#include "product.hpp"
#include "sparsum/error.hpp"

namespace sparsum::cli {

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

/// Unlike CLI11's ranges, this lets no NaN through, and speaks of no bounds that nobody chose.
inline CLI::Validator number_that(const char* is_such, bool (*test)(double)) {
  return {[=](const std::string& text) {
            double number = 0;
            const bool passes = CLI::detail::lexical_cast(text, number) && test(number);
            return passes ? "" : fmt::format("'{}' is not a number {}", text, is_such);
          },
          ""};
}

/// Turns a size such as "512M" or "1.5GiB" into its bytes. Returns a complaint, if any.
inline std::string to_bytes(std::string& size) {
  double amount = -1;
  const char* const end = size.data() + size.size();
  const std::string unit = CLI::detail::to_lower(CLI::detail::trim_copy(
      size.substr(std::from_chars(size.data(), end, amount).ptr - size.data())));
  const size_t power = unit.empty() ? 0 : std::string_view("kmgt").find(unit[0]) + 1;
  const std::string rest = unit.substr(power == 0 ? 0 : 1);
  const bool binary = power > 0 && (rest == "i" || rest == "ib");
  amount *= std::pow(binary ? 1024 : 1000, power);
  const bool is_size = amount >= 0 && amount < 0x1p63 && (binary || rest.empty() || rest == "b");
  if (!is_size) {
    return fmt::format("'{}' is not a size such as 512M or 2GiB", size);
  }
  size = std::to_string(std::llround(amount));
  return {};
}

template <class Target>
CLI::Option* add_option(CLI::App& command, const char* name, const char* value, Target& target,
                        const char* help) {
  return command.add_option(name, target, help)->option_text(value);
}

inline void add_matrix(CLI::App& command, std::string& matrix) {
  command
      .add_option("A", matrix,
                  "A Matrix Market file or an edge list, plain or compressed,\n"
                  "or a generator such as gen:stencil7:100")
      ->type_name("")
      ->required();
}

/// --transpose and --adjoint, with this suffix.
inline void add_views(CLI::App& command, MatrixArgument& matrix, const std::string& suffix,
                      const std::string& letter) {
  auto* const transpose =
      command.add_flag("--transpose" + suffix, matrix.transpose, "Use the transpose of " + letter);
  command.add_flag("--adjoint" + suffix, matrix.adjoint, "Use its conjugate transpose")
      ->excludes(transpose)
      ->option_text(" ");
  transpose->option_text(" ");
}

inline void add_device_options(CLI::App& command, DeviceArguments& place) {
  add_option(command, "--device", "NAME", place.device,
             "cpu, gpu, cuda:N or opencl:N (default: the best GPU, else cpu)")
      ->check(known_to([](const std::string& name) { return Device(name); }));
  add_option(command, "--threads", "N", place.threads, "Threads on the CPU (default: all)")
      ->check(CLI::Range(1, 4096));
}

inline void add_product_options(CLI::App& command, ProductArguments& product,
                                const char* repeat_help) {
  add_option(command, "-o", "FILE", product.output, "Write the result in Matrix Market");
  add_device_options(command, product);
  add_option(command, "--dtype", "TYPE", product.dtype,
             "bool, int32, uint32, int64, float32, float64, complex64 or\n"
             "complex128 (default: float64, or complex128 for complex files)")
      ->check(known_to(dtype_named));
  add_option(command, "--alpha", "NUMBER", product.alpha, "Scale the product")->check(CLI::Number);
  add_option(command, "--repeat", "N", product.repeat, repeat_help)
      ->check(CLI::Range(1, 10'000'000));
}

/// `result` is what -o writes for each vertex.
inline void add_graph_options(CLI::App& command, GraphArguments& graph, std::string_view result) {
  add_matrix(command, graph.name);
  command.add_flag("--undirected", graph.undirected, "Take each edge both ways");
  command.add_flag("--relabel", graph.relabel,
                   "Take any numbers or names as ids, and no others as vertices");
  add_option(command, "-o", "FILE", graph.output,
             fmt::format("Write each vertex's {} as CSV", result).c_str());
  add_device_options(command, graph);
}

inline void add_source(CLI::App& command, std::string& source) {
  add_option(command, "--source", "ID", source, "The vertex to start from (required)")->required();
}

}  // namespace sparsum::cli
