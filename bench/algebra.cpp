#include "algebra.hpp"

namespace bench {
namespace {

using namespace sparsum;  // NOLINT(google-build-using-namespace): the jobs are all its verbs.

/// A number below 2^20 that looks random, from an expression for a key.
std::string hashed(const std::string& key) {
  return "((((" + key + ") * 0x2545f4914f6cdd1d >> 29) * 0x1d8e4e27c47d124f >> 40) & 0xfffff)";
}

/// Half of the entries move to the next column.
SparseMatrix partly_moved(const SparseMatrix& a) {
  const Coo coo = to_coo(a);
  const Operator moved("(x + (" + hashed("i") + " & 1)) % n", {{"n", a.cols()}});
  return SparseMatrix::from_coo(a.shape(), coo.rows, sparsum::apply(coo.columns, moved),
                                coo.values);
}

/// The count of entries, and a sum to which each adds by its place and value.
std::pair<int64_t, int64_t> fingerprint(const Container& result) {
  const Operator term("(" + hashed("i << 31 | j") + " | 1) * int64(x)");
  return std::visit(
      [&](const auto& x) {
        return std::pair{count_different(x, 0.5),
                         reduce(sparsum::apply(x, term)).template item<int64_t>()};
      },
      result);
}

using Jobs = std::vector<std::pair<std::string, std::function<Container()>>>;

template <class Sparse>
Jobs elementwise_jobs(const Sparse& a, const Sparse& b) {
  return {{"add", [=] { return add(a, b); }},
          {"multiply", [=] { return multiply(a, b); }},
          {"apply", [=] { return sparsum::apply(a, "negate"); }},
          {"select", [=] { return select(a, "x > 128"); }},
          {"reduce", [=] { return reduce(a); }}};
}

Jobs graph_jobs(const SparseMatrix& a, const AlgebraOperands& operands) {
  const Array x = operands.dense;
  const Array y = x.copy();
  const Semiring own("plus", {"abs(x - y) * s", {{"s", 2.0}}});
  const auto masked = [=](const Semiring& semiring) {
    return [=] { return matmul(a, a.T(), {.semiring = semiring, .mask = a}); };
  };
  const auto step = [=](int front, const char* semiring) {
    return [=] {
      return matmul(operands.fronts[front], a, {.semiring = semiring, .mask = operands.allowed});
    };
  };
  return {
      {"by row", [=] { return reduce(a, {.per = Per::row}); }},
      {"pair", masked("plus_pair")},
      {"times", masked("plus_times")},
      {"own masked", masked(own)},
      {"one vertex", step(0, "min_plus")},
      {"push", step(1, "min_plus")},
      {"pull", step(2, "any_pair")},
      {"SpMV", [=] { return matmul(a, x, {.out = y}); }},
      {"min_plus", [=, y = x.copy()] { return matmul(a, x, {.semiring = "min_plus", .out = y}); }},
      {"own", [=, y = x.copy()] { return matmul(a, x, {.semiring = own, .out = y}); }}};
}

Jobs vector_jobs(const SparseVector& a, const AlgebraOperands& operands) {
  return {{"assign",
           [a, y = operands.dense.copy()] {
             assign(y, 7, {.mask = a});
             return y;
           }},
          // Two updates, so that every run finds the same target. Half of the first changes it.
          {"accumulate", [a, y = operands.dense.copy(), old = gather(operands.dense, a)] {
             SparseVector fallen = accumulate(y, a, {.op = "min"});
             assign(y, old);
             return fallen;
           }}};
}

}  // namespace

SparseMatrix graph_of(const SparseMatrix& matrix) {
  const SparseMatrix pattern = matrix.with_values(std::nullopt);
  return sparsum::apply(select(add(pattern, pattern.T()), "offdiagonal"),
                        "float64(" + hashed("min(i, j) << 31 | max(i, j)") + " % 255 + 1)");
}

AlgebraOperands::AlgebraOperands(const SparseMatrix& matrix)
    : a(matrix),
      b(matrix),
      allowed(sparsum::apply(Array::empty({matrix.cols()}, DType::boolean),
                             hashed("i + 1") + " % 2 == 0")),
      dense(sparsum::apply(allowed, "float64(" + hashed("i + 2") + " % 255 + 1)")) {
  if (matrix.rows() == 2) {
    a = extract(matrix, Row(0));
    b = extract(matrix, Row(1));
    return;
  }
  const SparseMatrix graph = graph_of(matrix);
  a = graph;
  b = partly_moved(graph);
  // The vertex has about eight neighbours, or as near to that as there are.
  const Array degrees = reduce(graph.with_values(std::nullopt), {.per = Per::row});
  const auto vertex =
      reduce(sparsum::apply(degrees, "abs(x - 8) << 32 | i"), {.op = "min"}).item<int64_t>() &
      INT32_MAX;
  fronts.push_back(select(dense, {"i == v", {{"v", vertex}}}));
  for (const char* percent : {"1", "30"}) {
    fronts.push_back(select(dense, hashed("i + 3") + " % 100 < " + percent));
  }
}

AlgebraOperands AlgebraOperands::to(Device device) const {
  AlgebraOperands moved = *this;
  for (Container* x : {&moved.a, &moved.b}) {
    std::visit([&](auto& handle) { handle = handle.to(device); }, *x);
  }
  for (SparseVector& front : moved.fronts) front = front.to(device);
  moved.allowed = allowed.to(device);
  moved.dense = dense.to(device);
  return moved;
}

void enter_sparsum(const std::string& name, const AlgebraOperands& operands,
                   const EnterJob& enter) {
  const auto enter_all = [&](const Jobs& jobs) {
    for (const auto& [job, work] : jobs) {
      const auto result = std::make_shared<std::optional<Container>>();
      const auto run = [result, work = work] {
        result->reset();
        *result = work();
      };
      enter(name, job, operands.dense.device(), run, [=] { return result->value(); });
    }
  };
  if (const auto* const a = std::get_if<SparseMatrix>(&operands.a)) {
    enter_all(elementwise_jobs(*a, std::get<SparseMatrix>(operands.b)));
    enter_all(graph_jobs(*a, operands));
  } else {
    enter_all(
        elementwise_jobs(std::get<SparseVector>(operands.a), std::get<SparseVector>(operands.b)));
    enter_all(vector_jobs(std::get<SparseVector>(operands.a), operands));
  }
}

Suite algebra_suite(
    Suite suite, bool on_vectors, const std::string& rival,
    const std::function<void(const AlgebraOperands&, const EnterJob&)>& enter_rival) {
  suite.title = on_vectors ? "Sparse vectors" : "Semirings and masks";
  std::vector<std::string> jobs = {"add", "multiply", "apply", "select", "reduce"};
  for (const char* job : on_vectors ? std::vector{"assign", "accumulate"}
                                    : std::vector{"by row", "pair", "times", "push", "pull"}) {
    jobs.emplace_back(job);
  }
  const std::string rivals = rival + "( [a-z0-9]+:)? ";
  suite.figures.clear();
  suite.comparisons.clear();
  for (const std::string& job : jobs) {
    suite.figures.push_back(milliseconds(job, "sparsum " + job));
    suite.comparisons.push_back({job, "sparsum " + job, rivals + job});
  }
  if (!on_vectors) {
    suite.figures.push_back(milliseconds("one vertex", "sparsum one vertex"));
    suite.comparisons.push_back({"min_plus", "sparsum min_plus", "sparsum SpMV"});
    suite.comparisons.push_back({"own", "sparsum own", "sparsum SpMV"});
    suite.comparisons.push_back({"own masked", "sparsum own masked", "sparsum times"});
  }
  suite.needs_transposed_product = false;
  suite.enter = [enter_rival, device = suite.device](const Problem& problem, Field& field, Json&) {
    const auto expected = std::make_shared<std::map<std::string, std::pair<int64_t, int64_t>>>();
    const EnterJob enter = [&](const std::string& name, const std::string& job, Device where,
                               const std::function<void()>& run,
                               const std::function<Container()>& result) {
      field.push_back({name + " " + job, run, where, [=] {
                         const auto found = fingerprint(result());
                         return expected->try_emplace(job, found).first->second == found;
                       }});
    };
    const AlgebraOperands operands(problem.a);
    enter_sparsum("sparsum", operands.to(device), enter);
    enter_rival(operands, enter);
  };
  return suite;
}

}  // namespace bench
