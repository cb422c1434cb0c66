#include "cpu/spmv/spmv_schedule.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "sparsum/device.hpp"

namespace sparsum::cpu {
namespace {

/// One thread multiplies a matrix of this cost in about the time that it takes to start the others.
constexpr int64_t most_serial_cost = 16384;
/// Tiles are this small so that all threads have work once they have started.
constexpr int64_t least_tile_cost = 2048;
/// For a thread with less work than this, stealing costs more than it saves.
constexpr int64_t least_stolen_cost = 16384;

}  // namespace

int64_t spmv_tile_cost(const Csr& a, int64_t wanted_tiles, int64_t largest) {
  const int64_t cost = a.nnz + a.rows;
  if (cost + a.rows <= most_serial_cost) return largest;
  return std::clamp(cost / wanted_tiles, least_tile_cost, largest);
}

void for_each_tile(const Csr& a, int64_t tiles, FunctionRef<void(int64_t)> multiply) {
  if (tiles == 1) return multiply(0);
  const int64_t threads = thread_count();
  if (tiles <= threads || a.nnz + a.rows > least_stolen_cost * threads) {
    return parallel_for(tiles, multiply);
  }
  parallel_for(threads, [&](int64_t share) {
    for (int64_t tile = tiles * share / threads; tile < tiles * (share + 1) / threads; ++tile) {
      multiply(tile);
    }
  });
}

}  // namespace sparsum::cpu
