#include "mpi/traffic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace bench {
namespace {

namespace mpi = sparsum::mpi;

/// The rounds of messages, the messages, their bytes, and the all-to-all exchanges of one number.
using Counts = std::array<int64_t, 4>;

class CountingTransport final : public sparsum::detail::Transport {
 public:
  int rank() const override { return real_.rank(); }
  int size() const override { return real_.size(); }

  void all_to_all(const int64_t* to_each, int64_t* from_each) override {
    ++counts[3];
    real_.all_to_all(to_each, from_each);
  }

  void start(std::span<const Message> receives, std::span<const Message> sends) override {
    counts[0] += receives.empty() && sends.empty() ? 0 : 1;
    counts[1] += std::ssize(sends);
    for (const Message& message : sends) counts[2] += message.bytes;
    real_.start(receives, sends);
  }

  void wait() override { real_.wait(); }

  Counts counts{};

 private:
  sparsum::detail::MpiTransport real_{MPI_COMM_WORLD};
};

void print_most(const char* phase, Counts counts, int rank) {
  MPI_Allreduce(MPI_IN_PLACE, counts.data(), counts.size(), MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
  if (rank > 0) return;
  fmt::print("{:<10}{:6} rounds{:7} messages{:11} bytes{:5} all-to-alls\n", phase, counts[0],
             counts[1], counts[2], counts[3]);
}

}  // namespace

mpi::DistributedVector random_vector(const mpi::DistributedMatrix& a) {
  const auto [begin, end] = a.local_rows();
  std::vector<double> elements;
  for (auto row = static_cast<uint64_t>(begin); row < static_cast<uint64_t>(end); ++row) {
    const uint64_t spread = (row + 1) * 0x9E3779B97F4A7C15;
    elements.push_back(static_cast<double>(static_cast<int64_t>(spread * spread * spread)) *
                       0x1p-63);
  }
  return {a.communicator(), sparsum::Array(elements)};
}

int print_traffic(const std::string& generator) {
  const auto transport = std::make_shared<CountingTransport>();
  const mpi::DistributedMatrix a = mpi::generate(mpi::Communicator(transport), generator);
  const mpi::DistributedVector b = matmul(a, random_vector(a));
  const sparsum::SolverOptions how{sparsum::SolverMethod::cg, sparsum::Multigrid()};
  const auto counted = [&](int64_t iterations) {
    transport->counts = {};
    mpi::solve(a, b, how, {.max_iterations = iterations});
    return transport->counts;
  };
  Counts iteration = counted(3);
  std::ranges::transform(iteration, counted(2), iteration.begin(), std::minus());
  print_most("set-up", counted(0), transport->rank());
  print_most("iteration", iteration, transport->rank());
  const mpi::SolveResult result = mpi::solve(a, b, how);
  if (transport->rank() == 0)
    fmt::print("{} iterations\n{}\n", result.iterations, result.hierarchy);
  return 0;
}

}  // namespace bench
