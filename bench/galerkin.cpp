#include "galerkin.hpp"

#include <fmt/core.h>

#include <cmath>

namespace bench {
namespace {

using sparsum::SparseMatrix;

SparseMatrix boxes(int64_t points) {
  const int64_t side = std::llround(std::cbrt(points));
  if (side * side * side != points) throw std::runtime_error("the matrix is not of a cubic grid");
  const auto ones = sparsum::Array::full({side}, 1, sparsum::DType::int64);
  const SparseMatrix line =
      SparseMatrix::from_coo({side, (side + 2) / 3}, apply(ones, "i"), apply(ones, "i // 3"),
                             ones.astype(sparsum::DType::float64));
  return kron(kron(line, line), line);
}

}  // namespace

Suite galerkin_suite(Suite suite, const std::string& peers, const EnterProduct& enter_peers) {
  suite.title = "Galerkin products";
  suite.figures.clear();
  suite.comparisons.clear();
  for (const std::string job : {"AP", "P'AP", "AT", "T'AT"}) {
    suite.figures.push_back(milliseconds(job, "sparsum " + job));
    suite.comparisons.push_back({job, "sparsum " + job, fmt::format("{}.* {}", peers, job)});
  }
  suite.enter = [=, device = suite.device](const Problem& problem, Field& field, Json& notes) {
    const auto enter = [&](const std::string& job, const SparseMatrix& a, const SparseMatrix& b) {
      const Factors factors(a, b, problem, device);
      field.push_back(first_product("sparsum", job, factors));
      enter_peers(factors, job, field, notes);
    };
    const SparseMatrix t = boxes(problem.rows);
    const SparseMatrix p = matmul(problem.a, t);
    enter("AP", problem.a, p);
    enter("P'AP", p.T(), matmul(problem.a, p));
    enter("AT", problem.a, t);
    enter("T'AT", t.T(), p);
  };
  return suite;
}

}  // namespace bench
