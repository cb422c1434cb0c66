// The suites of semirings, masks and element-wise operations, on graphs and on long vectors.
#pragma once

#include "suite.hpp"

namespace bench {

/// The undirected graph of the pattern, without self loops, and with weights from 1 to 255.
sparsum::SparseMatrix graph_of(const sparsum::SparseMatrix& matrix);

/// What the jobs work on, on one device. All values are small whole numbers in float64.
struct AlgebraOperands {
  /// A matrix of two rows stands for two vectors. Any other is made into an undirected graph.
  AlgebraOperands(const sparsum::SparseMatrix& matrix);
  AlgebraOperands to(sparsum::Device device) const;

  /// The graph, or the first vector; and a second operand that shares about half of its entries.
  sparsum::Container a;
  sparsum::Container b;
  /// Fronts of one vertex, of one in a hundred and of three in ten, and a mask that allows half.
  std::vector<sparsum::SparseVector> fronts;
  sparsum::Array allowed;
  sparsum::Array dense;
};

/// Enters "NAME JOB", which must give what the job's first contender gave.
using EnterJob = std::function<void(const std::string& name, const std::string& job,
                                    sparsum::Device, const std::function<void()>& run,
                                    const std::function<sparsum::Container()>& result)>;

void enter_sparsum(const std::string& name, const AlgebraOperands& operands, const EnterJob& enter);

/// Races Sparsum on the suite's device against the contenders named `rival`, which `enter_rival`
/// enters.
Suite algebra_suite(
    Suite suite, bool on_vectors, const std::string& rival,
    const std::function<void(const AlgebraOperands&, const EnterJob&)>& enter_rival);

}  // namespace bench
