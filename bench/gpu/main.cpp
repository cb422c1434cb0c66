// The GPU suites: CUDA against cuSPARSE, and OpenCL on the same card against CUDA.
#include <cublas_v2.h>

#include "algebra.hpp"
#include "galerkin.hpp"
#include "gpu/peers.hpp"
#include "matrices.hpp"

namespace bench {
namespace {

using sparsum::Array;
using sparsum::Device;

/// The rate of cuBLAS's dot product, which does nothing but read.
double read_bandwidth(Device device) {
  constexpr int length = 1 << 28;
  constexpr int calls = 10;
  const Array a = Array::full({2 * int64_t{length} + 1}, 0.3, sparsum::DType::float64, device);
  auto* const data = static_cast<double*>(a.data());
  cublasHandle_t blas = nullptr;
  cublasCreate(&blas);
  cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE);
  std::vector<double> seconds(5);
  for (double& sample : seconds) {
    sample = seconds_of(device, [&] {
      for (int i = 0; i < calls; ++i) {
        if (cublasDdot(blas, length, data, 1, data + length, 1, data + a.size() - 1) !=
            CUBLAS_STATUS_SUCCESS) {
          throw std::runtime_error("cuBLAS failed");
        }
      }
    });
  }
  cublasDestroy(blas);
  return 16.0 * length * calls / median(seconds);
}

std::optional<Device> opencl_twin(Device cuda) {
  for (const Device& device : sparsum::devices()) {
    if (device.kind() == sparsum::DeviceKind::opencl && device.model() == cuda.model()) {
      return device;
    }
  }
  return std::nullopt;
}

Suite spmv_suite() {
  const Device cuda("cuda:0");
  return {.title = "SpMV",
          .device = cuda,
          .matrices = with_real_matrices(
              {"stencil7:240", "stencil27:160", "fem3:80", "band:4194304:48:2000",
               "band:16777216:4:3000", "uniform:8388608:16", "rmat:22", "rmat:24"},
              60'000'000),
          .figures = spmv_figures(),
          .comparisons = {{"plan:CSR", "sparsum plan", "cusparse csr .*"},
                          {"plan:any", "sparsum plan", "cusparse (csr|sell|bsr).*"},
                          {"plan T", "transposed plan", "cusparse transposed .*"},
                          {"no plan", "sparsum", "cusparse csr alg1"},
                          {"no plan T", "transposed", "cusparse transposed .*"},
                          {"OpenCL plan", "opencl plan", "sparsum plan"},
                          {"OpenCL", "opencl", "sparsum"}},
          .versions = {{"cuSPARSE", cusparse_version()}},
          .read_bandwidth = [=] { return read_bandwidth(cuda); },
          .enter =
              [=, opencl = opencl_twin(cuda)](const Problem& problem, Field& field, Json& notes) {
                const sparsum::SparseMatrix a = problem.a.to(cuda);
                enter_sparsum("sparsum", a, problem, field, notes);
                enter_sparsum("transposed", a.T(), problem, field, notes);
                if (opencl) enter_sparsum("opencl", problem.a.to(*opencl), problem, field, notes);
                enter_cusparse(problem, a, field);
              },
          .needs_transposed_product = true};
}

/// Matrices whose values repeat as they do in the file, where the SpMV suite has random ones.
Suite repeats_suite() {
  Suite suite = spmv_suite();
  suite.title = "SpMV with repeated values";
  suite.matrices = {"poisson:240"};
  for (const char* name :
       {"CONT-300_A", "nos3", "cage11", "zenios", "bcsstk15", "bcsstk16", "BOYD2_A"}) {
    suite.matrices.push_back(std::string("matrices/") + name + ".mtx.gz*60000000");
  }
  suite.keeps_repeats = true;
  return suite;
}

Suite assembly_suite() {
  Suite suite = spmv_suite();
  suite.title = "Assembly, transpose and add";
  suite.figures = assembly_figures();
  suite.comparisons = assembly_comparisons("cusparse");
  suite.needs_transposed_product = false;
  suite.enter = [cuda = suite.device](const Problem& problem, Field& field, Json& notes) {
    const Operands operands(problem, cuda);
    enter_sparsum(operands, field, notes);
    enter_cusparse(operands, field);
  };
  return suite;
}

Suite spgemm_suite() {
  Suite suite = spmv_suite();
  suite.title = "SpGEMM";
  suite.matrices = {"stencil7:160",
                    "stencil27:96",
                    "fem3:32",
                    "fem3:64",
                    "band:1048576:24:200",
                    "uniform:2097152:8",
                    "rmat:16",
                    "rmat:18",
                    "matrices/bcsstk16.mtx.gz*10000000",
                    "matrices/cage11.mtx.gz*10000000",
                    "graphs/ct2010.mtx.gz*10000000",
                    "graphs/Cornell5.mtx.gz*1",
                    "graphs/email-Enron.txt.gz*1"};
  suite.small_class = SmallClass::squared;
  suite.figures = spgemm_figures();
  suite.comparisons = {{"whole", "sparsum whole", "cusparse whole"},
                       {"reuse", "sparsum reuse", "cusparse reuse"},
                       {"OpenCL", "opencl whole", "sparsum whole"},
                       {"OpenCL reuse", "opencl reuse", "sparsum reuse"}};
  suite.needs_transposed_product = false;
  suite.enter = [cuda = suite.device, opencl = opencl_twin(suite.device)](
                    const Problem& problem, Field& field, Json& notes) {
    if (opencl) opencl->trim();
    const Factors square(problem, cuda);
    enter_cusparse_reuse(square, field, notes);
    enter_cusparse_whole(square, "whole", field, notes);
    enter_sparsum("sparsum", square, field, notes);
    cuda.trim();
    if (opencl) enter_sparsum("opencl", Factors(problem, *opencl), field, notes);
  };
  return suite;
}

Suite galerkin_against_cusparse() {
  Suite suite = spgemm_suite();
  suite.matrices = {"stencil7:192", "stencil27:96"};
  suite.small_class = SmallClass::grids;
  return galerkin_suite(suite, "cusparse", enter_cusparse_whole);
}

Suite on_graphs() {
  Suite suite = spmv_suite();
  suite.matrices = {"rmat:22", "uniform:4194304:16", "grid:2048", "graphs/Cornell5.mtx.gz*1"};
  suite.small_class = SmallClass::squared;
  suite.needs_transposed_product = false;
  return suite;
}

Suite graphs_suite() {
  Suite suite = on_graphs();
  suite.matrices.emplace_back("graphs/luxembourg_osm.mtx.gz*60000000");
  return graph_suite(suite, opencl_twin(suite.device));
}

Suite against_the_host(bool on_vectors) {
  Suite suite = on_graphs();
  if (on_vectors) suite.matrices = {"vectors:50000000"};
  if (on_vectors) suite.small_class = SmallClass::vectors;
  return algebra_suite(suite, on_vectors, "cpu",
                       [](const AlgebraOperands& operands, const EnterJob& enter) {
                         enter_sparsum("cpu", operands, enter);
                       });
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  return bench::run_suite(
      {{"spmv", bench::spmv_suite},
       {"repeats", bench::repeats_suite},
       {"assembly", bench::assembly_suite},
       {"spgemm", bench::spgemm_suite},
       {"galerkin", bench::galerkin_against_cusparse},
       {"spmm",
        [] { return spmm_suite(bench::spmv_suite(), "cusparse", bench::enter_cusparse_spmm); }},
       {"sddmm",
        [] { return sddmm_suite(bench::spmv_suite(), "cusparse", bench::enter_cusparse_sddmm); }},
       {"triangular",
        [] {
          return triangular_suite(bench::spmv_suite(),
                                  bench::opencl_twin(sparsum::Device("cuda:0")));
        }},
       {"algebra", [] { return bench::against_the_host(false); }},
       {"vectors", [] { return bench::against_the_host(true); }},
       {"graphs", bench::graphs_suite}},
      argc, argv);
}
