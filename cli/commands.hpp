// The commands, each a function from its arguments to its report. `main.cpp` alone parses.
#pragma once

#include <optional>
#include <string>

#include "report.hpp"
#include "sparsum/sparsum.hpp"

namespace sparsum::cli {

/// A file, or "gen:" and a generator's specification.
inline SparseMatrix load(const std::string& name) {
  constexpr std::string_view prefix = "gen:";
  return name.starts_with(prefix) ? generate(name.substr(prefix.size())) : read(name);
}

Report list_devices();

Report info(const std::string& matrix);

struct SpmvArguments {
  std::string matrix;
  std::optional<std::string> x;
  std::optional<std::string> device;
  std::optional<std::string> dtype;
  std::optional<std::string> output;
  double alpha = 1;
  bool transpose = false;
  bool adjoint = false;
  bool plan = false;
  int repeat = 10;
  int threads = 0;
};

Report spmv(const SpmvArguments& arguments);

}  // namespace sparsum::cli
