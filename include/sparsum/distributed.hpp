// Matrices and vectors that are split into contiguous blocks of rows, one block for each rank.
// mpi.hpp has the function that makes a communicator.
//
// Every call except the plain accessors is collective: all ranks must make the same calls in the
// same order, one at a time. A failure on one rank is thrown as the same `Error` on all ranks.
#pragma once

#include "sparsum/detail/transport.hpp"
#include "sparsum/io.hpp"
#include "sparsum/sparsum.hpp"

namespace sparsum {

namespace detail {
class Group;
struct VectorPart;
struct MatrixView;
struct DistributedPlanState;
}  // namespace detail

namespace mpi {

class SPARSUM_API Communicator {
 public:
  explicit Communicator(std::shared_ptr<detail::Transport> transport);

  int rank() const;
  int size() const;

  /// Runs `work` as a collective call, so that an exception on one rank ends the call on all ranks.
  /// The rank that threw gets its own exception back, and the other ranks get an `Error`.
  void together(const std::function<void()>& work) const;

 private:
  friend detail::Access;
  explicit Communicator(std::shared_ptr<detail::Group> impl) : impl_(std::move(impl)) {}

  std::shared_ptr<detail::Group> impl_;
};

/// The global indices in the range [begin, end).
struct Range {
  int64_t size() const { return end - begin; }

  int64_t begin = 0;
  int64_t end = 0;
};

/// A distributed dense vector. If its blocks differ from those of a matrix, it is redistributed in
/// each call that needs them to match.
class SPARSUM_API DistributedVector {
 public:
  /// Joins the ranks' local vectors in rank order, without copying them. They must all have the
  /// same type.
  DistributedVector(const Communicator& ranks, const Array& local);

  Communicator communicator() const;
  int64_t size() const;
  DType dtype() const { return local().dtype(); }
  Device device() const { return local().device(); }
  Range local_range() const;
  /// Returns this rank's own elements.
  Array local() const;

 private:
  friend detail::Access;
  explicit DistributedVector(std::shared_ptr<const detail::VectorPart> impl)
      : impl_(std::move(impl)) {}

  std::shared_ptr<const detail::VectorPart> impl_;
};

struct CooOptions {
  /// `base` and `combine` have the same meaning as in `sparsum::CooOptions`. Repeated entries are
  /// combined in rank order.
  int base = 0;
  std::optional<Combine> combine{};
  /// The device on which this rank keeps its part. The default is the device of the indices.
  std::optional<Device> device{};
};

/// A distributed sparse matrix. Each rank has fewer than 2^31 rows, and uses fewer than 2^31
/// columns. The whole matrix may have more.
class SPARSUM_API DistributedMatrix {
 public:
  /// Builds a matrix from triplets with int32 or int64 indices. Any rank may hold any triplet. The
  /// blocks get about equal shares of the entries plus the rows.
  static DistributedMatrix from_coo(const Communicator& ranks, MatrixShape shape, const Array& rows,
                                    const Array& columns, const std::optional<Array>& values = {},
                                    const CooOptions& options = {});
  /// Builds a matrix from each rank's own rows, with global column indices. Each row stays on the
  /// rank that supplies it.
  static DistributedMatrix from_csr(const Communicator& ranks, int64_t cols, const Array& offsets,
                                    const Array& indices, const std::optional<Array>& values = {},
                                    const CooOptions& options = {});

  Communicator communicator() const;
  MatrixShape shape() const;
  int64_t rows() const { return shape().rows; }
  int64_t cols() const { return shape().cols; }
  int64_t nnz() const;
  std::optional<DType> dtype() const;
  Device device() const;

  /// Returns the range of y that this rank holds in y = A x.
  Range local_rows() const;
  /// Returns the range of x that this rank holds in y = A x.
  Range local_columns() const;
  int64_t local_nnz() const;
  /// Returns a copy of the entries that this rank stores, on the CPU and with global int64 indices.
  Coo local_entries() const;
  /// Returns a copy of the values that this rank stores, on the matrix's device.
  std::optional<Array> local_values() const;
  /// Returns how many elements of x this rank receives in each product with the matrix as it is
  /// stored.
  int64_t halo_size() const;

  /// Returns the transpose as a view. This call is not collective.
  DistributedMatrix T() const;
  /// Returns the conjugate transpose as a view. This call is not collective.
  DistributedMatrix H() const;
  /// Returns a matrix with this pattern and a copy of `values`, which are in the order of
  /// `local_entries`. If no values are given, the result has none.
  DistributedMatrix with_values(const std::optional<Array>& values) const;
  DistributedMatrix astype(DType dtype) const;
  /// Returns the matrix with this rank's part on `device`. Each rank names its own device.
  DistributedMatrix to(Device device) const;

 private:
  friend detail::Access;
  explicit DistributedMatrix(std::shared_ptr<const detail::MatrixView> impl)
      : impl_(std::move(impl)) {}

  std::shared_ptr<const detail::MatrixView> impl_;
};

struct ReadOptions {
  /// How repeated entries are combined.
  Combine combine = Combine::plus;
  /// The options of `sparsum::read`. Only rank 0 gets the details.
  sparsum::ReadOptions file{};
};

/// Reads any file that `sparsum::read` does, and no rank holds the whole matrix. The ranks parse a
/// Matrix Market file together. Rank 0 parses any other file in pieces, and sends them on.
SPARSUM_API DistributedMatrix read(const Communicator& ranks, const std::filesystem::path& path,
                                   const ReadOptions& options = {});

struct ReadGraphResult {
  DistributedMatrix matrix;
  /// The original ids of all vertices, if `relabel` was set. Only rank 0 gets them.
  std::optional<VertexIds> ids{};
};

/// Reads a graph as `sparsum::read_graph` does, and shares it out as `read` does.
SPARSUM_API ReadGraphResult read_graph(const Communicator& ranks, const std::filesystem::path& path,
                                       const ReadGraphOptions& options = {});

/// Returns the square matrix with each edge in both directions, as the `undirected` option of
/// `read_graph` stores them.
SPARSUM_API DistributedMatrix undirected(const DistributedMatrix& a, Combine combine);

/// Generates the same matrix as `sparsum::generate`. Each rank makes its own share, on the CPU.
SPARSUM_API DistributedMatrix generate(const Communicator& ranks, std::string_view specification);
/// Writes the matrix as a Matrix Market file, which may be compressed. Rank 0 does the writing, and
/// holds only a small piece of the matrix at a time.
SPARSUM_API void write(const std::filesystem::path& path, const DistributedMatrix& a);

/// Collects the whole vector or matrix on the CPU of rank 0. On the other ranks the result has no
/// rows.
SPARSUM_API Array gather(const DistributedVector& x);
SPARSUM_API SparseMatrix gather(const DistributedMatrix& a);
/// Returns the vector split into new blocks. Each rank gives the length of its own block. If the
/// vector already has these blocks, it is not copied.
SPARSUM_API DistributedVector redistribute(const DistributedVector& x, int64_t local_size);
/// Returns the matrix split into blocks with about equal shares of the entries plus the rows. Other
/// operations do not rebalance: a result keeps the blocks of its first operand.
SPARSUM_API DistributedMatrix balance(const DistributedMatrix& a);

/// Returns the sum of conj(x) · y. All ranks get the same bits.
SPARSUM_API std::complex<double> dot(const DistributedVector& x, const DistributedVector& y);
/// Returns the Euclidean norm. All ranks get the same bits.
SPARSUM_API double norm(const DistributedVector& x);

/// The options for computing alpha · a · x + beta · out. They have the same meaning as in
/// `sparsum::MatmulOptions`.
struct MatmulOptions {
  std::optional<Scalar> alpha{};
  std::optional<Scalar> beta{};
  /// Where the result goes. The vector's blocks must be the matrix's `local_rows`.
  std::optional<DistributedVector> out{};
};

/// Multiplies a matrix by a vector. The matrix plans the exchange and its local products once for
/// each view and type, and keeps those plans for later calls.
SPARSUM_API DistributedVector matmul(const DistributedMatrix& a, const DistributedVector& x,
                                     const MatmulOptions& options = {});

/// Makes the plan that `matmul` would make at its first product in this type. Returns a description
/// of the layout of this rank's own columns.
SPARSUM_API std::string prepare(const DistributedMatrix& a, DType dtype);

/// These options have the same meaning as in `sparsum::SparseMatmulOptions`. The memory limit
/// applies to each rank's local product.
struct SparseMatmulOptions {
  std::optional<Scalar> alpha{};
  std::optional<int64_t> memory_limit{};
  std::optional<int64_t> top_k{};
  std::optional<Scalar> threshold{};
};

/// Multiplies two sparse matrices. Each rank fetches the rows of `b` that its rows of `a` refer to.
/// The result has the same bits as the product on a single device.
SPARSUM_API DistributedMatrix matmul(const DistributedMatrix& a, const DistributedMatrix& b,
                                     const SparseMatmulOptions& options = {});

struct SpgemmRunOptions {
  /// An earlier result of the plan, whose values are overwritten.
  std::optional<DistributedMatrix> out{};
};

/// A plan that finds a product's pattern and the rows to fetch once, for many sets of values.
class SPARSUM_API SpgemmPlan {
 public:
  SpgemmPlan(const DistributedMatrix& a, const DistributedMatrix& b);

  /// Returns the number of entries in the product, without storing any of them. The memory limit
  /// applies to each rank.
  static int64_t count(const DistributedMatrix& a, const DistributedMatrix& b,
                       std::optional<int64_t> memory_limit = {});

  /// Multiplies `a` by `b`, which must have the patterns and blocks that were planned. Only values
  /// are sent between the ranks.
  DistributedMatrix operator()(const DistributedMatrix& a, const DistributedMatrix& b,
                               const SpgemmRunOptions& options = {}) const;

 private:
  std::shared_ptr<detail::DistributedPlanState> state_;
};

/// Returns the transpose, with values of its own.
SPARSUM_API DistributedMatrix transpose(const DistributedMatrix& a);

struct AddOptions {
  std::optional<Scalar> alpha{};
  std::optional<Scalar> beta{};
};

/// Returns alpha · a + beta · b, split into the same blocks as `a`.
SPARSUM_API DistributedMatrix add(const DistributedMatrix& a, const DistributedMatrix& b,
                                  const AddOptions& options = {});
SPARSUM_API DistributedVector add(const DistributedVector& a, const DistributedVector& b,
                                  const AddOptions& options = {});
/// Returns a − b, split into the same blocks as `a`.
SPARSUM_API DistributedVector subtract(const DistributedVector& a, const DistributedVector& b);

struct MultiplyOptions {
  /// The type to compute in. By default the vector and the factor promote as in NumPy.
  std::optional<DType> dtype{};
};

/// Returns factor · x. All ranks must give the same factor.
SPARSUM_API DistributedVector multiply(const DistributedVector& x, Scalar factor,
                                       const MultiplyOptions& options = {});

/// The fields have the same meaning as in `sparsum::SolveResult`. The numbers are the same on
/// every rank. A preconditioner's shift, which the two texts name, is the rank's own.
struct SolveResult {
  explicit operator bool() const { return converged; }

  DistributedVector x;
  bool converged;
  StopReason reason;
  int64_t iterations;
  double residual;
  double backward_error = 0;
  SolverMethod method = SolverMethod::cg;
  std::string preconditioner = "none";
  std::vector<double> history{};
  std::string message{};
  std::string hierarchy{};
};

/// Solves A x = b as `sparsum::solve` does. Each rank gives its own preconditioner, guess and
/// `out`, which cover its `local_rows`. The ranks' callbacks all run at the shortest of their
/// intervals, and any callback can end the solve.
SPARSUM_API SolveResult solve(const DistributedMatrix& a, const DistributedVector& b,
                              const SolverOptions& how = {}, const SolveOptions& options = {});

/// These work as the functions for one device do. The mass matrix is an operand, and not an option.
/// The preconditioner is as in `solve`. All ranks get the same values. Each gets its `local_rows`
/// of the vectors and of u, and its `local_columns` of vt, of the means and of the scales.
SPARSUM_API EigenResult eigsh(const DistributedMatrix& a, const EigenOptions& options = {});
SPARSUM_API EigenResult eigsh(const DistributedMatrix& a, const DistributedMatrix& mass,
                              const EigenOptions& options = {});
SPARSUM_API EigenResult eigs(const DistributedMatrix& a, const EigenOptions& options = {});
SPARSUM_API SvdResult svds(const DistributedMatrix& a, const SvdOptions& options = {});

/// Both vectors are int64, and hold what `graph::BfsResult` does.
struct BfsResult {
  DistributedVector levels;
  std::optional<DistributedVector> parents;
};

/// Searches as `graph::bfs` does. Each rank searches on its host, and the results go to its device.
SPARSUM_API BfsResult bfs(const DistributedMatrix& a, int64_t source,
                          const graph::BfsOptions& options = {});

/// Returns an int64 label for each vertex: the smallest vertex of its weakly connected component.
SPARSUM_API DistributedVector components(const DistributedMatrix& a);

/// Computes PageRank as `graph::pagerank` does. If a personalization is used, each rank gives the
/// part for its `local_rows`.
SPARSUM_API DistributedVector pagerank(const DistributedMatrix& a,
                                       const graph::PagerankOptions& options = {});

}  // namespace mpi
}  // namespace sparsum
