// Options that several commands share. CLI11 is slow to compile, so only grammar.cpp includes this
// file.
#pragma once

#include "commands.hpp"
#include "sparsum/detail/tables.hpp"
#include "validators.hpp"

namespace sparsum::cli {

template <class Target>
CLI::Option* add_option(CLI::App& command, const std::string& name, const char* value,
                        Target& target, const std::string& help) {
  return command.add_option(name, target, help)->option_text(value);
}

/// The blank keeps CLI11 from listing what the flag excludes.
inline CLI::Option* add_flag(CLI::App& command, const std::string& name, bool& target,
                             const std::string& help) {
  return command.add_flag(name, target, help)->option_text(" ");
}

template <class Enum, class Target>
CLI::Option* add_choice(CLI::App& command, const std::string& name, Target& target,
                        const std::map<std::string, Enum>& choices, const std::string& help) {
  return command
      .add_option_function<std::string>(
          name, [=, &target](const std::string& word) { target = choices.at(word); }, help)
      ->check(CLI::IsMember(choices).description(""))
      ->option_text("NAME");
}

enum class Holds { matrix, vector };

/// The options that say how to read one input, with this suffix.
inline void add_read_options(CLI::App& command, Input& input, const std::string& suffix,
                             const std::string& letter, Holds holds = Holds::vector) {
  input.suffix = suffix;
  ReadOptions& options = input.options;
  const auto help_for = [&](const char* name, const char* help) {
    return suffix.empty() ? help : fmt::format("{} for {}", name, letter);
  };
  const auto add = [&](const char* name, const char* value, auto& target, const char* help) {
    return add_option(command, name + suffix, value, target, help_for(name, help))
        ->group("Reading");
  };
  add("--format", "NAME", options.format,
      "dimacs, metis, svmlight, petsc, dense or edges, or the end\nof a name, such as bin or "
      "bin.gz");
  add("--separator", "TEXT", options.separator, "What stands between fields, such as | or tab")
      ->transform(
          [](const std::string& text) { return text == "tab" || text == "\\t" ? "\t" : text; });
  add_choice<bool>(command, "--header" + suffix, options.header, {{"yes", true}, {"no", false}},
                   help_for("--header", "Whether the first line is a header"))
      ->option_text("yes|no")
      ->group("Reading");
  add("--columns", "LIST", options.columns, "SOURCE,TARGET[,VALUE], by name or by number from 0")
      ->delimiter(',')
      ->allow_extra_args(false);
  if (holds == Holds::matrix) {
    add("--base", "0|1", options.base, "The first id in an edge list or an svmlight file")
        ->transform(whole_from(0, 1));
    add_flag(command, "--bipartite" + suffix, options.bipartite,
             help_for("--bipartite", "Count sources and targets apart, for any shape"))
        ->group("Reading");
  }
  add("--decimal", "MARK", options.decimal,
      "A point or a comma, if values such as 1,234 leave it open");
  add("--member", "NAME", options.member, "The file to take out of an archive");
  add("--layout", "TYPES", options.layout,
      "The types in a .bin file, such as i32-i64-f64, or in\nPETSc's, such as i32-c64");
}

/// Adds the first operand and its reading options. The size limit also applies to `others`.
inline void add_input(CLI::App& command, Input& input, const char* name = "A",
                      const std::vector<Input*>& others = {}) {
  command
      .add_option(name, input.name,
                  "A file in any format, perhaps compressed or in an archive;\n"
                  "- for standard input; or a generator such as gen:stencil7:100")
      ->type_name("")
      ->required();
  add_read_options(command, input, "", name, Holds::matrix);
  add_option(command, "--size-limit", "SIZE", input.options.size_limit,
             "The most that a stream may hold or a file unpack to, such\n"
             "as 20G (default: half of the memory)")
      ->transform(CLI::Validator(to_bytes, ""))
      ->each([others](const std::string& bytes) {
        for (Input* const other : others) other->options.size_limit = std::stoll(bytes);
      })
      ->group("Reading");
}

inline void add_output_format(CLI::App& command, WriteOptions& options) {
  add_option(command, "--output-format", "END", options.format,
             "Stands for the end of the name, such as npz or mtx.gz")
      ->group("Writing");
}

/// For a result that may be a matrix.
inline void add_matrix_output(CLI::App& command, WriteOptions& options) {
  add_option(command, "--output-layout", "NAME", options.layout,
             "csr, csc or coo for .npz; the types for .bin and .petsc")
      ->group("Writing");
  add_choice<Symmetry>(command, "--symmetry", options.symmetry,
                       {{"general", Symmetry::general},
                        {"symmetric", Symmetry::symmetric},
                        {"skew", Symmetry::skew},
                        {"hermitian", Symmetry::hermitian}},
                       "symmetric, skew or hermitian: one triangle, in Matrix Market")
      ->group("Writing");
}

/// Returns the names of the value types whose NumPy letter is one of `codes`.
inline std::vector<std::string> type_names(std::string_view codes = "biufc") {
  std::vector<std::string> names;
  for (const detail::TypeInfo& type : detail::value_types()) {
    if (codes.find(type.code) != std::string_view::npos) names.emplace_back(type.name);
  }
  return names;
}

inline CLI::Option* add_dtype(CLI::App& command, std::optional<std::string>& dtype,
                              std::string_view by_default) {
  return add_option(command, "--dtype", "TYPE", dtype,
                    fmt::format("{}\n(default: {})", fmt::join(type_names(), ", "), by_default))
      ->check(known_to(dtype_named));
}

inline void add_real_dtype(CLI::App& command, std::optional<std::string>& dtype,
                           std::string_view by_default) {
  add_option(command, "--dtype", "TYPE", dtype,
             fmt::format("float32 or float64 (default: {})", by_default))
      ->check(one_of({"float32", "float64"}));
}

inline void add_conversion(CLI::App& command, ConvertArguments& convert) {
  add_output_format(command, convert.output.options);
  add_matrix_output(command, convert.output.options);
  auto* const dtype = add_dtype(command, convert.dtype, "as it is")->group("Writing");
  add_flag(command, "--pattern", convert.pattern, "Drop the values")
      ->excludes(dtype)
      ->group("Writing");
}

/// --transpose and --adjoint, with this suffix.
inline void add_views(CLI::App& command, MatrixArgument& matrix, const std::string& suffix,
                      const std::string& letter) {
  auto* const transpose =
      add_flag(command, "--transpose" + suffix, matrix.transpose, "Use the transpose of " + letter);
  add_flag(command, "--adjoint" + suffix, matrix.adjoint, "Use its conjugate transpose")
      ->excludes(transpose);
}

inline void add_device_options(CLI::App& command, DeviceArguments& place) {
  add_option(command, "--device", "NAME", place.device,
             "cpu, gpu, cuda:N or opencl:N (default: the best GPU, else cpu)")
      ->check(known_to([](const std::string& name) { return Device(name); }));
  add_option(command, "--threads", "N", place.threads, "Threads on the CPU (default: all)")
      ->transform(whole_from(1, 4096));
}

inline void add_result_options(CLI::App& command, ResultArguments& result) {
  add_option(command, "-o,--output", "FILE", result.output.name,
             "Write the result, as the name's end says; - for standard output")
      ->group("Writing");
  add_output_format(command, result.output.options);
  add_device_options(command, result);
}

inline void add_product_options(CLI::App& command, ProductArguments& product,
                                const char* repeat_help) {
  add_result_options(command, product);
  add_dtype(command, product.dtype, "float64, or complex128 for complex files");
  add_option(command, "--alpha", "NUMBER", product.alpha, "Scale the product")
      ->check(number_that("to scale by", [](double) { return true; }));
  add_option(command, "--repeat", "N", product.repeat, repeat_help)
      ->transform(whole_from(1, 10'000'000));
}

inline CLI::Option* add_combine(CLI::App& command, std::optional<Combine>& combine,
                                std::string_view by_default) {
  return add_choice<Combine>(
      command, "--combine", combine,
      {{"plus", Combine::plus},
       {"min", Combine::min},
       {"max", Combine::max},
       {"first", Combine::first},
       {"last", Combine::last}},
      fmt::format(
          "plus, min, max, first or last, for the weights of a\nrepeated edge (default: {})",
          by_default));
}

}  // namespace sparsum::cli
