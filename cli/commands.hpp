// The commands, each a function from its arguments to its report. `main.cpp` alone parses.
#pragma once

#include <optional>
#include <string>

#include "graph_job.hpp"
#include "product.hpp"
#include "report.hpp"
#include "sparsum/graph.hpp"
#include "sparsum/sparsum.hpp"

namespace sparsum::cli {

inline bool is_generator(const std::string& name) { return name.starts_with("gen:"); }

/// A file, or "gen:" and a generator's specification.
inline SparseMatrix load(const std::string& name) {
  return is_generator(name) ? generate(name.substr(name.find(':') + 1)) : read(name);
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

struct BfsArguments {
  GraphArguments graph;
  std::string source;
  bool parents = false;
};

Report bfs(const BfsArguments& arguments);

struct SsspArguments {
  GraphArguments graph;
  std::string source;
};

Report sssp(const SsspArguments& arguments);

struct PagerankArguments {
  GraphArguments graph;
  graph::PagerankOptions options;
  std::optional<std::string> personalization;
  int64_t top = 10;
};

Report pagerank(const PagerankArguments& arguments);

Report triangles(const GraphArguments& arguments);

Report components(const GraphArguments& arguments);

}  // namespace sparsum::cli
