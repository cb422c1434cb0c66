#include "graph/view.hpp"

#include "core/error.hpp"
#include "graph/memo.hpp"
#include "ops/primitives/combine.hpp"
#include "ops/primitives/copy.hpp"
#include "ops/primitives/indexing.hpp"
#include "ops/structure/transpose.hpp"
#include "sparsum/elementwise.hpp"
#include "sparsum/transpose.hpp"

namespace sparsum::graph {
namespace {

/// Looks for the reverse of one edge of each vertex in a sample. That rules out most directed
/// graphs.
bool may_be_symmetric(const Csr& a) {
  if (a.nnz == 0) return true;
  const int64_t count = std::min<int64_t>(a.rows, 1024);
  const Expr from = position() * Expr::scalar(a.rows / count);
  const Expr first = at(a.offset_array(), from);
  const Expr has_edges = at(a.offset_array(), from + 1) > first;
  const Expr to = at(a.column_array(), where(has_edges, first, 0));
  return !first_without(a.runtime(), count, either(!has_edges, locate(a, to, from) >= 0));
}

}  // namespace

View::View(const SparseMatrix& a) : matrix_(unwrap(a)) {
  if (a.rows() != a.cols()) {
    fail(ErrorKind::value, "a graph is a square matrix, and this one is {} x {}", a.rows(),
         a.cols());
  }
}

int32_t View::source(int64_t vertex) const {
  require_vertex(vertex, vertices());
  return static_cast<int32_t>(vertex);
}

std::vector<int32_t> View::sources(const std::vector<int64_t>& vertices) const {
  std::vector<int32_t> checked(vertices.size());
  std::ranges::transform(vertices, checked.begin(), [&](int64_t vertex) { return source(vertex); });
  return checked;
}

std::vector<int32_t> View::distinct_sources(const std::vector<int64_t>& vertices) const {
  std::vector<int32_t> checked = sources(vertices);
  std::ranges::sort(checked);
  checked.erase(std::ranges::unique(checked).begin(), checked.end());
  return checked;
}

const Csr& View::outgoing() const { return edges(matrix_.transposed); }

const Csr& View::incoming() const { return edges(!matrix_.transposed); }

const Csr& View::edges(bool transposed) const {
  if (transposed) {
    matrix_.pattern->graph_memo().with<GraphMemo>(
        [&](const GraphMemo& memo) { transposed = !memo.is_symmetric.value_or(false); });
  }
  return by_rows({.pattern = matrix_.pattern, .transposed = transposed}, {}).csr;
}

bool View::is_symmetric() const {
  std::optional<bool> answer;
  Memo& memo = matrix_.pattern->graph_memo();
  memo.with<GraphMemo>([&](const GraphMemo& kept) { answer = kept.is_symmetric; });
  if (answer) return *answer;
  if (const Transpose* const kept = matrix_.pattern->kept_transpose()) {
    answer = equal(stored(), kept->csr);
  } else {
    answer = may_be_symmetric(stored()) &&
             equal(stored(), unwrap(transpose(wrap(stored(), std::nullopt))).pattern->csr());
  }
  memo.with<GraphMemo>([&](GraphMemo& kept) { kept.is_symmetric = answer; });
  return *answer;
}

Csr View::undirected() const {
  if (is_symmetric()) return stored();
  const SparseMatrix both_ways =
      add(wrap(outgoing(), std::nullopt), wrap(incoming(), std::nullopt), {.op = "or"});
  return unwrap(both_ways).pattern->csr();
}

Expr View::weight() const {
  if (kind_of(matrix_.values->dtype) == Kind::complex) {
    fail(ErrorKind::type, "weights must be real, not {}", name_of(matrix_.values->dtype));
  }
  return each(*matrix_.values);
}

bool View::all_weights(const Expr& hold) const {
  const int64_t edges = stored().nnz;
  return edges == 0 ||
         fetch<bool>(reduced(runtime(), edges, binary("band", DType::boolean), hold).buffer);
}

void View::require_weights(const Expr& hold, std::string_view wanted) const {
  if (all_weights(hold)) return;
  const Csr& a = stored();
  const int64_t edge = *first_without(runtime(), a.nnz, hold);
  int64_t from = fetch_index(segments_of(a.offset_array(), edge, edge + 1), 0);
  int64_t to = fetch_index(a.column_array(), edge);
  if (matrix_.transposed) std::swap(from, to);
  fail(ErrorKind::value, "the edge from vertex {} to vertex {} weighs {}, and weights must be {}",
       mention::index(first_ + from), mention::index(vertex_of_(to)),
       wrap(matrix_.values->slice(edge, edge + 1)).item<double>(), wanted);
}

void require_vertex(int64_t source, int64_t vertices) {
  if (source < 0 || source >= vertices) {
    fail(ErrorKind::index, "the source {} is none of the graph's {} vertices, which count from 0",
         mention::index(source), vertices);
  }
}

Expr scrambled(const Expr& number) {
  constexpr int64_t odd = 0x2545F4914F6CDD1D;
  const Expr bits = number * odd;
  return call("bxor", {bits, call("shift_right", {bits, 29})}) * odd;
}

Dense smallest_members(const Dense& labels) {
  const Dense smallest = filled(labels.runtime(), {labels.size()}, DType::int32, INT32_MAX);
  combine_into(smallest, labels, position(), Combine::min);
  return take(smallest, labels);
}

DType real_result(DType dtype, const Runtime& runtime) {
  if (kind_of(dtype) != Kind::real) {
    fail(ErrorKind::type, "dtype must be float32 or float64, not {}", name_of(dtype));
  }
  runtime.require(dtype);
  return dtype;
}

}  // namespace sparsum::graph
