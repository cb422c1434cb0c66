// The SpGEMM suite: A · A with sorted rows, whole and with the symbolic phase done.
#pragma once

#include "assembly.hpp"

namespace bench {

class Square {
 public:
  Square(const Problem& problem, sparsum::Device device);

  /// "WHO JOB", where the job is "whole" or "reuse". Its result must have as many entries as
  /// Sparsum counts, sorted rows, and the right product with a random vector, found as A · (A · x).
  Contender contender(const std::string& who, const std::string& job, std::function<void()> run,
                      const std::function<sparsum::SparseMatrix()>& result) const;

  sparsum::SparseMatrix a;
  int64_t nnz;  ///< Of the result.

 private:
  sparsum::Array x_;
  std::shared_ptr<std::vector<double>> expected_;
};

/// Enters "NAME whole" and "NAME reuse", and notes their memory.
void enter_sparsum(const std::string& name, const Square& square, Field& field, Json& notes);

std::vector<Figure> spgemm_figures();

}  // namespace bench
