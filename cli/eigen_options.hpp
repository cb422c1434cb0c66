// The options of `eigs` and `svd`. As with options.hpp, only grammar.cpp includes this file.
#pragma once

#include "solve_options.hpp"

namespace sparsum::cli {

template <class Options>
void add_spectrum_options(CLI::App& command, SpectrumArguments& arguments, Options& options) {
  add_option(command, "-k,--k", "N", options.k, "The number of values (default: 6)")
      ->transform(whole_from(1));
  add_option(command, "--rtol", "NUMBER", options.rtol,
             "Stop when each residual is this share of its value (default:\n"
             "1e-8, or 1e-5 in single precision)")
      ->check(not_negative());
  add_option(command, "--max-iterations", "N", options.max_iterations,
             "Give up after so many (default: ten times the rows or columns,\n"
             "and at least 20,000)")
      ->transform(whole_from(0));
  add_option(command, "--seed", "N", options.seed, "Picks the starting vectors (default: 0)")
      ->transform(whole_from(0));
  add_result_options(command, arguments);
  add_floating_dtype(command, arguments.dtype);
  add_option(command, "--values-output", "FILE", arguments.values_output.name, "Write the values")
      ->group("Writing");
}

inline void add_eigs_options(CLI::App& command, EigsArguments& eigs) {
  add_input(command, eigs.a, "A", {&eigs.mass, &eigs.near_null, &eigs.coordinates});
  add_spectrum_options(command, eigs, eigs.options);
  command.get_option("--output")
      ->description("Write the vectors, as columns; - for standard output");
  add_choice<Which>(
      command, "--which", eigs.options.which,
      {{"magnitude", Which::magnitude}, {"largest", Which::largest}, {"smallest", Which::smallest}},
      "largest, smallest, or the largest by magnitude (default)");
  add_option(command, "--near", "NUMBER", eigs.near, "Or the values nearest to this real number")
      ->check(number_that("that is finite", [](double x) { return std::isfinite(x); }))
      ->excludes("--which");
  add_option(command, "--mass", "FILE", eigs.mass.name, "The matrix M of A x = lambda M x");
  add_read_options(command, eigs.mass, "-mass", "M", Holds::matrix);
  add_preconditioner(command, eigs);
}

inline void add_svd_options(CLI::App& command, SvdArguments& svd) {
  add_input(command, svd.a);
  add_views(command, svd.a, "", "A");
  add_spectrum_options(command, svd, svd.options);
  command.get_option("--output")->description("Write U, which has a column for each value");
  add_flag(command, "--center", svd.options.center,
           "Subtract each column's mean, for PCA of the rows");
  add_flag(command, "--scale", svd.options.scale, "Divide each column by its standard deviation");
  add_choice<SvdMethod>(command, "--method", svd.options.method,
                        {{"lanczos", SvdMethod::lanczos}, {"randomized", SvdMethod::randomized}},
                        "lanczos (default), or randomized for 7 power steps");
  add_option(command, "--vt-output", "FILE", svd.vt_output.name,
             "Write V^H, which has a row for each value")
      ->group("Writing");
  add_option(command, "--scores-output", "FILE", svd.scores_output.name,
             "Write U times the values: the coordinates of the rows")
      ->group("Writing");
}

}  // namespace sparsum::cli
