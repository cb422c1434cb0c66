#include "fixture.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <numeric>
#include <random>

namespace {

bool is_complex(cudaDataType type) { return type == CUDA_C_32F || type == CUDA_C_64F; }
bool is_single(cudaDataType type) { return type == CUDA_R_32F || type == CUDA_C_32F; }

template <class Real>
std::string packed_as(const Numbers& numbers, bool has_pairs) {
  std::vector<Real> parts;
  for (const Number number : numbers) {
    parts.push_back(static_cast<Real>(number.real()));
    if (has_pairs) parts.push_back(static_cast<Real>(number.imag()));
  }
  return {reinterpret_cast<const char*>(parts.data()), parts.size() * sizeof(Real)};
}

std::string packed(const Numbers& numbers, cudaDataType type) {
  return (is_single(type) ? packed_as<float> : packed_as<double>)(numbers, is_complex(type));
}

template <class T>
std::vector<T> download(const void* from, size_t count, cudaStream_t stream) {
  std::vector<T> items(count);
  EXPECT_EQ(cudaMemcpyAsync(items.data(), from, count * sizeof(T), cudaMemcpyDeviceToHost, stream),
            cudaSuccess);
  EXPECT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
  return items;
}

template <class T>
Numbers widened(const std::vector<T>& items) {
  return {items.begin(), items.end()};
}

}  // namespace

Numbers random_numbers(size_t count, cudaDataType type, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> part(-1, 1);
  Numbers numbers(count);
  for (Number& number : numbers) number = {part(random), is_complex(type) ? part(random) : 0};
  return numbers;
}

Indices plus(Indices indices, int base) {
  for (int& index : indices) index += base;
  return indices;
}

Triplets::Triplets(int height, int width, cudaDataType type, unsigned seed, bool is_tidy)
    : height(height), width(width) {
  std::mt19937 random(seed);
  for (int row = 0; row < height; ++row) {
    const bool is_empty = row > height / 2 && row < height / 2 + 40;
    Indices picked(row == 3 ? width : 0);
    if (row != 3 && !is_empty) picked.resize(random() % 9);
    for (int& column : picked) column = static_cast<int>(random() % width);
    if (is_tidy) {
      std::ranges::sort(picked);
      picked.erase(std::ranges::unique(picked).begin(), picked.end());
    }
    rows.insert(rows.end(), picked.size(), row);
    columns.insert(columns.end(), picked.begin(), picked.end());
  }
  values = random_numbers(rows.size(), type, seed);
}

Indices Triplets::offsets() const {
  Indices starts(height + 1);
  for (const int row : rows) ++starts[row + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return starts;
}

Entries Triplets::entries() const {
  Entries all;
  for (int p = 0; p < nnz(); ++p) all[{rows[p], columns[p]}] += values[p];
  return all;
}

testing::AssertionResult near(const Numbers& actual, const Numbers& expected, cudaDataType type) {
  if (actual.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
  for (size_t i = 0; i < actual.size(); ++i) {
    if (std::abs(actual[i] - expected[i]) <= (is_single(type) ? 1e-3 : 1e-11)) continue;
    return testing::AssertionFailure()
           << "item " << i << " is " << actual[i] << ", not " << expected[i];
  }
  return testing::AssertionSuccess();
}

bool has_drop_in() { return std::getenv("SPARSUM_CUSPARSE_LOG") != nullptr; }

testing::AssertionResult served(const std::string& function, const std::string& server) {
  const char* const path = std::getenv("SPARSUM_CUSPARSE_LOG");
  if (path == nullptr) return testing::AssertionSuccess();
  const std::string start = "cusparse" + function + " ";
  std::ifstream log(path);
  std::string last;
  for (std::string line; std::getline(log, line);) {
    if (line.starts_with(start)) last = line;
  }
  return testing::AssertionResult(last.starts_with(start + server))
         << "the log says '" << last << "'";
}

const char* server_of_small_calls() {
  return std::getenv("SPARSUM_CUSPARSE_ANY_SIZE") != nullptr ? "sparsum" : "cusparse";
}

void Gpu::SetUp() {
  if (int count = 0; cudaGetDeviceCount(&count) != cudaSuccess)
    GTEST_SKIP() << "needs a CUDA device";
  OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  OK(api().Create(&handle));
  OK(api().SetStream(handle, stream));
}

void Gpu::TearDown() {
  if (handle == nullptr) return;
  OK(cudaDeviceSynchronize());
  kept.clear();
  OK(api().Destroy(handle));
  OK(cudaStreamDestroy(stream));
}

void* Gpu::allocate(size_t bytes) {
  void* memory = nullptr;
  EXPECT_EQ(cudaMalloc(&memory, bytes), cudaSuccess);
  EXPECT_EQ(cudaMemsetAsync(memory, 0xff, bytes, stream), cudaSuccess);  // NaN, or -1.
  kept.emplace_back(memory, cudaFree);
  return memory;
}

void* Gpu::put_bytes(const void* from, size_t bytes, void* to) {
  if (to == nullptr) to = allocate(bytes);
  EXPECT_EQ(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream), cudaSuccess);
  return to;
}

int* Gpu::put(const Indices& indices) {
  return static_cast<int*>(put_bytes(indices.data(), indices.size() * sizeof(int)));
}

void* Gpu::put(const Numbers& numbers, cudaDataType type, void* to) {
  const std::string bytes = packed(numbers, type);
  return put_bytes(bytes.data(), bytes.size(), to);
}

Indices Gpu::get(const int* from, size_t count) { return download<int>(from, count, stream); }

Numbers Gpu::get(const void* from, size_t count, cudaDataType type) {
  if (type == CUDA_R_32F) return widened(download<float>(from, count, stream));
  if (type == CUDA_R_64F) return widened(download<double>(from, count, stream));
  if (type == CUDA_C_32F) return widened(download<std::complex<float>>(from, count, stream));
  return download<Number>(from, count, stream);
}

const void* Gpu::scalar(Number value, cudaDataType type) {
  if (scalars_are_on_device_) return put({value}, type);
  const std::string bytes = packed({value}, type);
  return std::memcpy(kept.emplace_back(std::make_shared<cuDoubleComplex>()).get(), bytes.data(),
                     bytes.size());
}

void Gpu::use_device_scalars(bool on_device) {
  scalars_are_on_device_ = on_device;
  OK(api().SetPointerMode(handle,
                          on_device ? CUSPARSE_POINTER_MODE_DEVICE : CUSPARSE_POINTER_MODE_HOST));
}

cusparseDnVecDescr_t Gpu::dense(void* values, size_t count, cudaDataType type) {
  cusparseDnVecDescr_t made = nullptr;
  EXPECT_EQ(api().CreateDnVec(&made, static_cast<int64_t>(count), values, type),
            CUSPARSE_STATUS_SUCCESS);
  kept.emplace_back(made, api().DestroyDnVec);
  return made;
}

cusparseSpMatDescr_t Gpu::sparse(const Triplets& a, void* values, cudaDataType type,
                                 cusparseIndexBase_t base, cusparseFormat_t format) {
  int* const starts = put(plus(format == CUSPARSE_FORMAT_COO ? a.rows : a.offsets(), base));
  int* const columns = put(plus(a.columns, base));
  cusparseSpMatDescr_t made = nullptr;
  if (format == CUSPARSE_FORMAT_COO) {
    api().CreateCoo(&made, a.height, a.width, a.nnz(), starts, columns, values, narrow, base, type);
  } else if (format == CUSPARSE_FORMAT_CSC) {
    api().CreateCsc(&made, a.width, a.height, a.nnz(), starts, columns, values, narrow, narrow,
                    base, type);
  } else {
    api().CreateCsr(&made, a.height, a.width, a.nnz(), starts, columns, values, narrow, narrow,
                    base, type);
  }
  EXPECT_NE(made, nullptr);
  kept.emplace_back(made, api().DestroySpMat);
  return made;
}

void Gpu::run(bool is_captured, const std::function<void()>& work) const {
  if (!is_captured) return work();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  work();
  OK(cudaStreamEndCapture(stream, &graph));
  OK(cudaGraphInstantiate(&runnable, graph));
  OK(cudaGraphLaunch(runnable, stream));
  OK(cudaGraphExecDestroy(runnable));
  OK(cudaGraphDestroy(graph));
}

testing::AssertionResult Gpu::holds(const int* offsets, const int* columns, const void* values,
                                    int height, cudaDataType type, int base,
                                    const Entries& expected) {
  Indices starts(height + 1);
  Indices places;
  Numbers numbers;
  for (const auto& [at, value] : expected) {
    ++starts[at.first + 1];
    places.push_back(at.second);
    numbers.push_back(value);
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  if (get(offsets, starts.size()) != plus(starts, base))
    return testing::AssertionFailure() << "the offsets differ";
  if (get(columns, places.size()) != plus(places, base))
    return testing::AssertionFailure() << "the columns differ";
  return near(get(values, numbers.size(), type), numbers, type);
}
