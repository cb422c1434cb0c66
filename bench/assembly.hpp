// The assembly suite: triplets to CSR, a transpose, and A + Aᵀ with Aᵀ given.
#pragma once

#include "suite.hpp"

namespace bench {

template <class T>
T* pointer(const sparsum::Array& array) {
  return static_cast<T*>(array.data());
}

/// A view of a peer's result.
sparsum::SparseMatrix host_matrix(sparsum::MatrixShape shape, const int* offsets,
                                  const int* columns, const double* values);

class Operands {
 public:
  Operands(const Problem& problem, sparsum::Device device);

  bool can_add() const { return a.rows() == a.cols(); }

  /// "WHO JOB", where the job is "assemble", "refill", "transpose" or "add". Its result must have
  /// sorted rows, and the right sum of values weighted by a hash of their positions.
  Contender contender(const std::string& who, const std::string& job, std::function<void()> run,
                      const std::function<sparsum::SparseMatrix()>& result) const;

  sparsum::SparseMatrix a;
  sparsum::SparseMatrix transposed;
  /// The entries of `a`, shuffled.
  sparsum::Array rows;
  sparsum::Array columns;
  sparsum::Array values;

 private:
  double weighted_sum_;
  double transposed_weighted_sum_;
};

void enter_sparsum(const Operands& operands, Field& field, Json& notes);

std::vector<Figure> assembly_figures();
/// `peers` is a regular expression.
std::vector<Comparison> assembly_comparisons(const std::string& peers);

}  // namespace bench
