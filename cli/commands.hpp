// The commands, each a function from its arguments to its report. `main.cpp` alone parses.
#pragma once

#include <optional>
#include <string>

#include "product.hpp"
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
  MatrixArgument a;
  std::optional<std::string> x;
  ProductArguments product;
  bool plan = false;
};

Report spmv(const SpmvArguments& arguments);

struct SpgemmArguments {
  MatrixArgument a;
  MatrixArgument b;  ///< A, if it has no name.
  ProductArguments product;
  std::optional<int64_t> memory_limit;
  std::optional<std::string> verify;
  bool count = false;
};

Report spgemm(const SpgemmArguments& arguments);

}  // namespace sparsum::cli
