// The CPU suites: against MKL, Eigen, GraphBLAS and PETSc, all on the same OpenMP threads.
#include <malloc.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "cpu/peers.hpp"
#include "galerkin.hpp"
#include "matrices.hpp"

namespace bench {
namespace {

/// The best rate at which all threads sum 2 GB, each reading two places and fetching ahead.
double read_bandwidth() {
  constexpr int64_t piece = 1 << 17;
  constexpr int64_t ahead = 512;
  constexpr int64_t half = 1021 * piece + ahead / 2;
  const sparsum::Array array = sparsum::Array::full({2 * half + ahead}, 3, sparsum::DType::int64);
  const int64_t* const items = array.span<const int64_t>().data();
  std::vector<double> seconds(7);
  for (double& sample : seconds) {
    int64_t sum = 0;
    sample = seconds_of({}, [&] {
#pragma omp parallel for reduction(+ : sum) schedule(dynamic, piece / 8)
      for (int64_t line = 0; line < half; line += 8) {
        for (const int64_t* const at : {items + line, items + half + line}) {
          __builtin_prefetch(at + ahead, 0, 2);
          sum += std::accumulate(at, at + 8, int64_t{0});
        }
      }
    });
    if (sum != 6 * half) throw std::runtime_error("the bandwidth test summed wrongly");
  }
  return 16.0 * half / std::ranges::min(seconds);
}

struct Peer {
  const char* name;
  std::string (*version)();
  void (*enter)(const Problem&, Field&);
  void (*enter_assembly)(const Operands&, Field&);
};

constexpr std::array peers = {
    Peer{"Eigen", eigen_version, enter_eigen, enter_eigen},
#ifdef WITH_MKL_AND_GRAPHBLAS
    Peer{"MKL", mkl_version, enter_mkl, enter_mkl},
    Peer{"GraphBLAS", graphblas_version, enter_graphblas, enter_graphblas},
#endif
};

Suite spmv_suite() {
  Json versions;
  for (const Peer& peer : peers) versions[peer.name] = peer.version();
  return {.title = "SpMV",
          .device = {},
          .matrices = cpu_spmv_matrices(),
          .figures = spmv_figures(),
          .comparisons = {{"plan", "sparsum plan", "(mkl|eigen|graphblas).*"},
                          {"no plan", "sparsum", "mkl csr|eigen|graphblas.*"}},
          .versions = versions,
          .read_bandwidth = read_bandwidth,
          .enter = [](const Problem& problem, Field& field, Json& notes) {
            enter_sparsum("sparsum", problem.a, problem, field, notes);
            for (const Peer& peer : peers) peer.enter(problem, field);
          }};
}

/// The peers' results come from malloc. This keeps freed memory for them, as Sparsum's pool does.
void keep_freed_memory() {
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
}

Suite assembly_suite() {
  keep_freed_memory();
  Suite suite = spmv_suite();
  suite.title = "Assembly, transpose and add";
  suite.figures = assembly_figures();
  suite.comparisons = assembly_comparisons("(mkl|eigen|graphblas)");
  suite.enter = [](const Problem& problem, Field& field, Json& notes) {
    const Operands operands(problem, {});
    enter_sparsum(operands, field, notes);
    for (const Peer& peer : peers) peer.enter_assembly(operands, field);
  };
  return suite;
}

Suite spgemm_suite() {
  keep_freed_memory();
  Json versions = Json::object();
  std::vector<void (*)(const Factors&, Field&)> entrants;
#ifdef WITH_MKL_AND_GRAPHBLAS
  versions["MKL"] = mkl_version();
  versions["GraphBLAS"] = graphblas_version();
  entrants = {enter_mkl, enter_graphblas};
#endif
#ifdef WITH_PETSC
  versions["PETSc"] = petsc_version();
  entrants.push_back(enter_petsc);
#endif
  return {.title = "SpGEMM",
          .device = {},
          .matrices = cpu_spgemm_matrices(),
          .figures = spgemm_figures(),
          .comparisons = {{"whole", "sparsum whole", "(mkl|graphblas).* whole"},
                          {"reuse", "sparsum reuse", "(mkl|petsc).* reuse"}},
          .versions = versions,
          .read_bandwidth = read_bandwidth,
          .enter =
              [=](const Problem& problem, Field& field, Json& notes) {
                const Factors square(problem, {});
                enter_sparsum("sparsum", square, field, notes);
                for (const auto enter : entrants) enter(square, field);
              },
          .small_class = SmallClass::squared};
}

Suite galerkin_against_peers() {
  Suite suite = spgemm_suite();
  suite.matrices = {"stencil7:96", "stencil27:64"};
  suite.small_class = SmallClass::grids;
  const auto enter = []([[maybe_unused]] const Factors& factors,
                        [[maybe_unused]] const std::string& job, [[maybe_unused]] Field& field,
                        Json& /*notes*/) {
#ifdef WITH_MKL_AND_GRAPHBLAS
    enter_mkl(factors, job, field);
    enter_graphblas(factors, job, field);
#endif
  };
  return galerkin_suite(suite, "(mkl|graphblas)", enter);
}

Suite spmm_against_mkl() {
  return spmm_suite(spmv_suite(), "mkl",
                    []([[maybe_unused]] const Panels& panels, [[maybe_unused]] Field& field) {
#ifdef WITH_MKL_AND_GRAPHBLAS
                      enter_mkl(panels, field);
#endif
                    });
}

Suite solve_suite() {
  keep_freed_memory();
  return {.title = "CG",
          .device = {},
          .matrices = {"poisson:100"},
          .figures = {milliseconds("sparsum", "sparsum"), milliseconds("eigen", "eigen")},
          .comparisons = {{"CG", "sparsum", "eigen"}},
          .versions = {{"Eigen", eigen_version()}},
          .read_bandwidth = read_bandwidth,
          .enter = enter_solvers,
          .small_class = SmallClass::poisson};
}

Suite against_graphblas(bool on_vectors) {
  keep_freed_memory();
  Suite suite = spmv_suite();
  suite.matrices = {"rmat:19", "uniform:524288:16", "grid:1024", "graphs/Cornell5.mtx.gz*1"};
  if (on_vectors) suite.matrices = {"vectors:250000", "vectors:10000000"};
  suite.small_class = on_vectors ? SmallClass::vectors : SmallClass::squared;
#ifdef WITH_MKL_AND_GRAPHBLAS
  const auto peer = [](const auto& operands, const EnterJob& enter) {
    enter_graphblas(operands, enter);
  };
#else
  const auto peer = [](const AlgebraOperands&, const EnterJob&) {};
#endif
  return algebra_suite(suite, on_vectors, "graphblas", peer);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  return bench::run_suite({{"spmv", bench::spmv_suite},
                           {"assembly", bench::assembly_suite},
                           {"spgemm", bench::spgemm_suite},
                           {"galerkin", bench::galerkin_against_peers},
                           {"spmm", bench::spmm_against_mkl},
                           {"solve", bench::solve_suite},
                           {"algebra", [] { return bench::against_graphblas(false); }},
                           {"vectors", [] { return bench::against_graphblas(true); }}},
                          argc, argv);
}
