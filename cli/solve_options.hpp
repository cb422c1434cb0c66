// The options of `solve` and `lstsq`. As with options.hpp, only grammar.cpp includes this file.
#pragma once

#include "options.hpp"

namespace sparsum::cli {

inline CLI::Validator not_negative() {
  return number_that("of 0 or more", [](double x) { return x >= 0; });
}

inline void add_preconditioner(CLI::App& command, PreconditionerArguments& arguments) {
  add_option(command, "--preconditioner", "SPEC", arguments.preconditioner,
             fmt::format("auto, none, or a name and any parameters, whose defaults are:\n{}",
                         fmt::join(detail::preconditioner_defaults(), "\n")))
      ->check(known_to(detail::check_preconditioner));
}

inline void add_floating_dtype(CLI::App& command, std::optional<std::string>& dtype) {
  add_option(command, "--dtype", "TYPE", dtype,
             fmt::format("{}\n(default: float64, or complex128 for complex files)",
                         fmt::join(type_names("fc"), ", ")))
      ->check(one_of(type_names("fc")));
}

inline void add_system(CLI::App& command, SolveArguments& solve) {
  add_input(command, solve.a, "A",
            {&solve.rhs, &solve.guess, &solve.near_null, &solve.coordinates});
  add_option(command, "--rhs", "FILE", solve.rhs.name,
             "b, in any format, with a column for each right-hand side\n"
             "(default: the vector in A's file, or else all ones)");
  add_read_options(command, solve.rhs, "-rhs", "b");
  add_option(command, "--guess", "FILE", solve.guess.name, "Where to start (default: zero)");
  add_read_options(command, solve.guess, "-guess", "the guess");
}

inline void add_method_options(CLI::App& command, SolveArguments& solve) {
  std::vector<std::string> methods;
  for (const auto& [name, method] : methods_by_name()) methods.push_back(name);
  add_option(command, "--method", "NAME", solve.method,
             fmt::format("{}\n(default: auto, which chooses the preconditioner too)",
                         fmt::join(methods, ", ")))
      ->check(one_of(methods));
  add_option(command, "--restart", "N", solve.restart, "The length of gmres's cycles (default: 30)")
      ->transform(whole_from(1));
  add_preconditioner(command, solve);
  add_flag(command, "--jacobi", solve.jacobi, "Precondition by the diagonal")
      ->excludes("--preconditioner");
  add_option(command, "--block-jacobi", "N", solve.block_size, "Or by its blocks of this size")
      ->transform(whole_from(1))
      ->excludes("--jacobi", "--preconditioner");
  command.parse_complete_callback([&solve] {
    if (solve.restart && !methods_by_name().at(solve.method).restarts) {
      throw CLI::RequiresError("--restart", "--method gmres or fgmres");
    }
  });
}

inline void add_multigrid_options(CLI::App& command, PreconditionerArguments& arguments) {
  add_option(command, "--near-null", "FILE", arguments.near_null.name,
             "Use multigrid, with these columns that A maps nearly to zero");
  add_read_options(command, arguments.near_null, "-near-null", "those columns");
  add_option(command, "--coordinates", "FILE", arguments.coordinates.name,
             "Use multigrid for elasticity, with a row for each node")
      ->excludes("--near-null");
  add_read_options(command, arguments.coordinates, "-coordinates", "the coordinates");
}

inline void add_iteration_options(CLI::App& command, SolveArguments& solve) {
  add_option(command, "--rtol", "NUMBER", solve.options.rtol,
             "Stop when the residual is this share of b (default: 1e-8, or\n"
             "1e-5 in single precision)")
      ->check(not_negative());
  add_option(command, "--atol", "NUMBER", solve.options.atol, "Or when it is this small")
      ->check(not_negative());
  add_option(command, "--max-iterations", "N", solve.options.max_iterations,
             "Give up after so many (default: ten times the shorter side of A,\nand for lstsq at "
             "least 10,000)")
      ->transform(whole_from(0));
  add_flag(command, "--plot", solve.plot, "Draw the residuals, or list them in the JSON");
  add_result_options(command, solve);
  add_floating_dtype(command, solve.dtype);
}

inline void add_triangle_options(CLI::App& command, SolveArguments& solve) {
  auto* const triangle =
      add_option(command, "--triangle", "lower|upper", solve.triangle,
                 "Solve with this triangle of A alone, by substitution")
          ->check(one_of({"lower", "upper"}))
          ->excludes("--method", "--preconditioner", "--jacobi", "--block-jacobi", "--guess",
                     "--rtol", "--atol", "--max-iterations", "--plot");
  add_flag(command, "--unit-diagonal", solve.unit_diagonal, "Count each diagonal element as one")
      ->needs(triangle);
}

}  // namespace sparsum::cli
