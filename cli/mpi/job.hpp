// Code shared by the commands of sparsum-mpi. The operations are collective.
#pragma once

#include "sparsum/mpi.hpp"
#include "spectrum.hpp"

namespace sparsum::cli {

class RankJob {
 public:
  /// The ranks of a machine share its cores, and take its GPUs in turn.
  RankJob(const mpi::Communicator& ranks, const DeviceArguments& arguments, const Output& output);

  Device device() const { return device_; }
  bool leads() const { return ranks_.rank() == 0; }

  /// Reads or generates a matrix on the CPU.
  mpi::DistributedMatrix matrix(const Input& input) const;
  mpi::ReadGraphResult graph(const Input& input, const ReadGraphOptions& how) const;
  /// Distributes a vector that rank 0 holds.
  mpi::DistributedVector spread_vector(const std::optional<Array>& whole) const;
  /// Rank 0 reads a file of any format, and holds the whole vector. Without a file, each rank gets
  /// its block of a vector of ones.
  mpi::DistributedVector vector(std::string_view role, const Input& input, int64_t length,
                                mpi::Range block) const;

  /// Converts the matrix to `dtype` and moves it to the device. A pattern gets no values.
  mpi::DistributedMatrix ready(const mpi::DistributedMatrix& a, DType dtype) const;
  /// Converts the vector, moves it to the device, and redistributes it so that this rank holds
  /// `block`.
  mpi::DistributedVector ready(const mpi::DistributedVector& x, DType dtype,
                               mpi::Range block) const;

  /// Returns the seconds until every rank has finished `work`. All ranks get the same number.
  double timed(const std::function<void()>& work) const;
  /// Gathers every rank's value on all ranks.
  std::vector<Json> from_all(const Json& mine) const;
  /// Returns the largest of all ranks' numbers.
  int64_t most(int64_t mine) const { return std::ranges::max(from_all(mine)); }

  void add_sum(Report& report, std::string label, const Array& local) const;
  /// Writes the vector if an output was requested.
  void deliver(Report& report, const mpi::DistributedVector& x) const;
  /// Rank 0 gathers the matrix first, unless the output is general Matrix Market.
  void deliver(Report& report, const mpi::DistributedMatrix& a) const;
  /// Adds the number of ranks to the report, and the largest entry count, halo and resident memory
  /// of any rank.
  Report finish(Report report, const mpi::DistributedMatrix& a) const;

 private:
  mpi::Communicator ranks_;
  const Output& output_;
  Device device_;
};

Report spmv(const mpi::Communicator& ranks, const SpmvArguments& arguments);
Report spgemm(const mpi::Communicator& ranks, const SpgemmArguments& arguments);
Report solve(const mpi::Communicator& ranks, const SolveArguments& arguments);
Report eigenvalues(const mpi::Communicator& ranks, const EigsArguments& arguments);
Report singular_values(const mpi::Communicator& ranks, const SvdArguments& arguments);
Report pagerank(const mpi::Communicator& ranks, const GraphArguments& arguments);
Report bfs(const mpi::Communicator& ranks, const GraphArguments& arguments);
Report components(const mpi::Communicator& ranks, const GraphArguments& arguments);

}  // namespace sparsum::cli
