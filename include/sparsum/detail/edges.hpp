// The kernels of graph neural networks and of their gradients, which `sparsum.torch` is built on.
// They write to the caller's arrays, and check no shapes. Like all of `detail`, this header may
// change in any release.
//
// Each array is row-major without gaps. A row of *features* has the same width for each head, and
// the heads follow each other. Features are float16, bfloat16, float32 or float64. They are summed
// in float64 if they have that type, and otherwise in float32. That is the *type of the sums*.
#pragma once

#include <functional>
#include <optional>

#include "sparsum/array.hpp"

namespace sparsum::detail {

/// Supplies a GPU's scratch memory. If it is empty, the memory comes from the device's pool.
using ScratchSource = std::function<Array(int64_t bytes)>;

/// A pattern in CSR form, whose rows may repeat a column. Entries beyond the last offset are
/// ignored.
struct Edges {
  Array offsets;
  Array columns;  ///< int32, ascending in each row.
  /// Each entry's row in the arrays that hold something for each edge. It has the offsets' type. By
  /// default, the edges are in the order of the entries.
  std::optional<Array> order{};
  int64_t heads = 1;
  ScratchSource allocate{};
};

/// Sorts a list of edges by rows and by columns. Repeated edges keep their order.
struct Arrangement {
  Array indices;  ///< The rows and then the columns, as int32 or int64.
  int64_t rows;
  int64_t cols;
  /// If set, so many loops are appended to the edges, and the given loops are not entries.
  std::optional<int64_t> loops;
  /// The int32 offsets, columns and order of the `Edges`, and then those of their transpose. The
  /// columns and the order have room for all edges.
  Array table;
  ScratchSource allocate{};
};

/// The operand and the result of an aggregation by `max` or `min`. Its gradients take only those
/// terms that equal the result.
struct Extremes {
  Array x;
  Array y;
};

/// Divides each term of a sum by the degree of its row, by that of its column, or by the square
/// roots of both. A term with a degree of zero is zero.
struct Degrees {
  enum class Of { row, column, both };

  Of of;
  Array offsets;  ///< The degrees are their differences. They have the type of the edges' offsets.
};

/// Each row of `y` reduces the rows of `x` at its entries, each times its edge's weight. An empty
/// row gets zeros.
struct Aggregation {
  enum class By { sum, max, min };

  By by;
  /// A column for each head, in the type of the features or of the sums. By default they are ones.
  std::optional<Array> weights;
  Array x;
  Array y;
  /// For `max` and `min`: the number of terms that equal each result, in the type of the sums.
  std::optional<Array> ties{};
  /// For the gradient of an aggregation on the transposed pattern.
  std::optional<Extremes> only{};
  std::optional<Degrees> degrees{};  ///< For a sum without `only`.
};

/// For each entry (i, j) and each head, the dot product of row i of `left` and row j of `right`.
struct Sampling {
  Array left;
  Array right;
  Array products;  ///< In the type of the features or of the sums.
  /// For the gradient of an aggregation with these weights, whose operand is `right`.
  std::optional<Extremes> only{};
  std::optional<Array> weights{};
};

/// A GPU holds the features of one head of attention in registers.
constexpr int64_t widest_head = 2048;

/// Each row of the output is a mean of the rows of `v`, weighted by a softmax over the row's
/// entries. The score of entry (i, j) is `scale` × the pair of q_i and k_j, plus its `bias`. A
/// negative score is then multiplied by `slope`.
struct Attention {
  /// If set, `q` and `k` have one number for each head, in the type of the sums, and a pair is
  /// their sum. Otherwise they are features, and a pair is their dot product.
  bool is_additive;
  Array q;
  Array k;
  Array v;
  double scale = 1;
  double slope = 1;
  std::optional<Array> bias{};  ///< For each edge and head, in the type of the sums.
  /// With a `seed`, which is one int64, each weight is dropped with this probability.
  double dropout = 0;
  std::optional<Array> seed{};
};

struct Attended {
  Array out;
  /// For each row and head, the largest score and the inverse of the softmax's sum.
  Array normalizers;
};

/// The gradient of the output of attention, and all else that the other gradients need to know of
/// that output. It can therefore be freed before they are allocated.
struct Pull {
  Array of_out;
  Array summaries;  ///< Four sums for each row and head.
};

/// Each gradient has the shape and the type of its array.
struct AttentionGradients {
  Array q;
  Array k;
  Array v;
  std::optional<Array> bias;
  Array pairs;  ///< Scratch for the gradient of each pair, which is a sum for each edge and head.
};

/// Returns false if an index is out of range. A GPU also declines a large graph or one with a hub,
/// for which a radix sort is faster. This is the one function here that waits for the device.
SPARSUM_API bool arrange(const Arrangement& job);
SPARSUM_API void aggregate(const Edges& edges, const Aggregation& job);
SPARSUM_API void sample(const Edges& edges, const Sampling& job);
SPARSUM_API void attend(const Edges& edges, const Attention& job, const Attended& result);
/// Writes the summaries of `pull`.
SPARSUM_API void summarize(const Edges& edges, const Attention& job, const Attended& result,
                           const Pull& pull);
/// The weights are computed again, and not stored.
SPARSUM_API void differentiate(const Edges& edges, const Edges& transposed, const Attention& job,
                               const Pull& pull, const AttentionGradients& gradients);

/// A sparse matrix with a float32 or float64 value for each edge. Its edges must have an `order`.
struct WeightedEdges {
  Edges edges;
  Array values;
};

/// Like `sample`, for the rows of two sparse matrices.
SPARSUM_API void sample_sparse(const WeightedEdges& left, const WeightedEdges& right,
                               const WeightedEdges& products);

}  // namespace sparsum::detail
