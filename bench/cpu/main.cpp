// The CPU suite: against MKL, Eigen and GraphBLAS, all on the same OpenMP threads.
#include <array>

#include "cpu/peers.hpp"

namespace bench {
namespace {

/// The rate at which all threads sum 2 GB, each reading four places at once.
double read_bandwidth() {
  constexpr int64_t part = int64_t{1} << 26;
  const sparsum::Array array = sparsum::Array::full({4 * part}, 3, sparsum::DType::int64);
  const int64_t* const items = array.span<const int64_t>().data();
  std::vector<double> seconds(5);
  for (double& sample : seconds) {
    int64_t sum = 0;
    sample = seconds_of({}, [&] {
#pragma omp parallel for simd reduction(+ : sum)
      for (int64_t i = 0; i < part; ++i)
        sum += items[i] + items[part + i] + items[2 * part + i] + items[3 * part + i];
    });
    if (sum != 3 * array.size()) throw std::runtime_error("the bandwidth test summed wrongly");
  }
  return 8.0 * static_cast<double>(array.size()) / median(seconds);
}

Suite cpu_suite() {
  return {.title = "SpMV",
          .device = {},
          .matrices = with_real_matrices(
              {"stencil7:160", "fem3:64", "band:1048576:48:2000", "uniform:2000000:16", "rmat:21"},
              20'000'000),
          .comparisons = {{"plan", "sparsum plan", "(mkl|eigen|graphblas).*"},
                          {"no plan", "sparsum", "mkl csr|eigen|graphblas.*"}},
          .versions = {{"MKL", mkl_version()},
                       {"Eigen", eigen_version()},
                       {"GraphBLAS", graphblas_version()}},
          .read_bandwidth = read_bandwidth,
          .enter = [](const Problem& problem, Field& field, Json& notes) {
            enter_sparsum("sparsum", problem.a, problem, field, notes);
            enter_mkl(problem, field);
            enter_eigen(problem, field);
            enter_graphblas(problem, field);
          }};
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return bench::run_suite(bench::cpu_suite, argc, argv); }
