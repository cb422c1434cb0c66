// A cuSPARSE program's means, and the references on the host. Nothing here is Sparsum's, so the
// tests hold the real library and the drop-in to the same answers.
#pragma once

#include <cuda_runtime_api.h>
#include <gmock/gmock.h>

#include <complex>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "api.hpp"

#define OK(call) ASSERT_EQ(static_cast<int>(call), 0)

using Number = std::complex<double>;
using Numbers = std::vector<Number>;
using Indices = std::vector<int>;
using Entries = std::map<std::pair<int, int>, Number>;

inline constexpr std::array all_types = {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};
inline constexpr std::array both_bases = {CUSPARSE_INDEX_BASE_ZERO, CUSPARSE_INDEX_BASE_ONE};
constexpr auto narrow = CUSPARSE_INDEX_32I;
constexpr auto plain = CUSPARSE_OPERATION_NON_TRANSPOSE;

/// Seeded, and complex only for a complex type.
Numbers random_numbers(size_t count, cudaDataType type, unsigned seed);
Indices plus(Indices indices, int base);

/// Triplets by rows, counted from 0.
struct Triplets {
  /// Some rows are empty and one is long. Untidy ones are out of order, and have repeats.
  Triplets(int height, int width, cudaDataType type, unsigned seed, bool is_tidy = true);

  int nnz() const { return static_cast<int>(rows.size()); }
  Indices offsets() const;
  Entries entries() const;

  int height;
  int width;
  Indices rows;
  Indices columns;
  Numbers values;
};

testing::AssertionResult near(const Numbers& actual, const Numbers& expected, cudaDataType type);

/// Whether a function's last call was served by "sparsum" or by "cusparse". It is true without the
/// drop-in, which the tests know by its log.
testing::AssertionResult served(const std::string& function, const std::string& server = "sparsum");
bool has_drop_in();
/// The server of the calls that the drop-in passes on when they are small.
const char* server_of_small_calls();

/// A handle on a stream that does not wait for the default one. Memory lasts as long as the test.
class Gpu : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  void* allocate(size_t bytes);
  int* put(const Indices& indices);
  void* put(const Numbers& numbers, cudaDataType type, void* to = nullptr);
  Indices get(const int* from, size_t count);
  Numbers get(const void* from, size_t count, cudaDataType type);

  /// Alpha or beta, where the pointer mode wants it.
  const void* scalar(Number value, cudaDataType type);
  void use_device_scalars(bool on_device);

  cusparseDnVecDescr_t dense(void* values, size_t count, cudaDataType type);
  /// As CSC, the arrays are those of the transpose.
  cusparseSpMatDescr_t sparse(const Triplets& a, void* values, cudaDataType type,
                              cusparseIndexBase_t base,
                              cusparseFormat_t format = CUSPARSE_FORMAT_CSR);

  /// Runs the work, or records it in a graph and runs that.
  void run(bool is_captured, const std::function<void()>& work) const;

  /// Whether these CSR arrays hold just these entries, in order.
  testing::AssertionResult holds(const int* offsets, const int* columns, const void* values,
                                 int height, cudaDataType type, int base, const Entries& expected);

  cusparseHandle_t handle = nullptr;
  cudaStream_t stream = nullptr;
  std::vector<std::shared_ptr<void>> kept;

 private:
  void* put_bytes(const void* from, size_t bytes, void* to = nullptr);

  bool scalars_are_on_device_ = false;
};
