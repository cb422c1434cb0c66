#pragma once

#include <string>

#include "sparsum/mpi.hpp"

namespace bench {

/// This rank's part of a vector whose elements look random, and do not depend on the ranks.
sparsum::mpi::DistributedVector random_vector(const sparsum::mpi::DistributedMatrix& a);

/// Prints the messages that the busiest rank sends in the set-up of multigrid, and in an iteration
/// of CG with it.
int print_traffic(const std::string& generator);

}  // namespace bench
