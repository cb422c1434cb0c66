#include "call.hpp"

#include <cuda.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include <atomic>
#include <cstdlib>

#include "core/dtype.hpp"
#include "core/error.hpp"

namespace sparsum::dropin {
namespace {

/// Returns null if there is no driver. In that case the program has no cuSPARSE handle either.
template <class Function>
Function* driver_function(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
  return reinterpret_cast<Function*>(driver != nullptr ? dlsym(driver, name) : nullptr);
}

void require(cusparseStatus_t status) {
  decline_unless(status == CUSPARSE_STATUS_SUCCESS, "a handle or descriptor is invalid");
}

/// Sparsum's devices, indexed by the driver's device number. A device without a suitable NVRTC is
/// nullopt.
const std::vector<std::optional<Device>>& cuda_devices() {
  static const auto& all = *[] {
    auto* const found = new std::vector<std::optional<Device>>;
    if (const std::string why = why_missing(DeviceKind::cuda); !why.empty()) {
      fmt::print(stderr, "sparsum_cusparse: all calls go to cuSPARSE, since {}\n", why);
      return found;
    }
    int count = 0;
    driver_function<decltype(cuDeviceGetCount)>("cuDeviceGetCount")(&count);
    found->resize(count);
    for (int n = 0; n < count; ++n) {
      try {
        (*found)[n].emplace(fmt::format("cuda:{}", n));
      } catch (const Error& error) {
        fmt::print(stderr, "sparsum_cusparse: calls go to cuSPARSE where {}\n", error.cause());
      }
    }
    return found;
  }();
  return all;
}

/// cudaDeviceReset keeps a context's address but destroys Sparsum's kernels and memory, so a reset
/// is detected by the context's id.
bool was_reset(CUcontext context, CUdevice number) {
  static auto* const get_id = driver_function<CUresult(CUcontext, uint64_t*)>("cuCtxGetId");
  static auto* const first_ids = new std::atomic<uint64_t>[cuda_devices().size()]();
  uint64_t id = 0;
  if (get_id == nullptr || get_id(context, &id) != CUDA_SUCCESS) return false;
  uint64_t first = 0;
  return !first_ids[number].compare_exchange_strong(first, id + 1) && first != id + 1;
}

Device current_device() {
  decline_unless(!cuda_devices().empty(), "Sparsum has no CUDA device");
  static auto* const get_context = driver_function<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent");
  static auto* const get_device = driver_function<CUresult(CUdevice*)>("cuCtxGetDevice");
  CUcontext context = nullptr;
  CUdevice number = 0;
  constexpr const char* elsewhere = "the thread is not in a device's primary context";
  decline_unless(get_context(&context) == CUDA_SUCCESS && get_device(&number) == CUDA_SUCCESS,
                 elsewhere);
  const std::optional<Device>& device = cuda_devices().at(number);
  decline_unless(device.has_value(), "Sparsum cannot use this device");
  decline_unless(device->native_context() == context, elsewhere);
  decline_unless(!was_reset(context, number), "the device has been reset");
  return *device;
}

cusparseStatus_t status_for(const Error& error) {
  switch (error.kind()) {
    case ErrorKind::memory:
      return CUSPARSE_STATUS_INSUFFICIENT_RESOURCES;
    case ErrorKind::device:
      return CUSPARSE_STATUS_EXECUTION_FAILED;
    default:
      return CUSPARSE_STATUS_INVALID_VALUE;
  }
}

/// A status code cannot carry the reason, so the reason goes to standard error, as in the real
/// library.
cusparseStatus_t failure(const char* function, cusparseStatus_t status, const char* reason) {
  record(function, "sparsum", reason);
  std::fprintf(stderr, "sparsum_cusparse: %s: %s\n", function, reason);
  return status;
}

}  // namespace

Call::Call(cusparseHandle_t handle, Capture capture) : handle_(handle) {
  decline_unless(handle != nullptr, "there is no handle");
  cudaStream_t stream = nullptr;
  require(REAL(cusparseGetStream)(handle, &stream));
  device_ = current_device();
  if (stream == nullptr) return;
  decline_unless(stream != cudaStreamPerThread, "the stream is cudaStreamPerThread");
  static auto* const is_capturing =
      driver_function<decltype(cuStreamIsCapturing)>("cuStreamIsCapturing");
  CUstreamCaptureStatus status{};
  decline_unless(capture == Capture::allowed || (is_capturing(stream, &status) == CUDA_SUCCESS &&
                                                 status == CU_STREAM_CAPTURE_STATUS_NONE),
                 "a graph is being captured");
  stream_.emplace(device_, stream);
}

bool Call::scalars_are_on_device() const {
  cusparsePointerMode_t mode{};
  require(REAL(cusparseGetPointerMode)(handle_, &mode));
  return mode == CUSPARSE_POINTER_MODE_DEVICE;
}

Buffer Call::buffer(const void* pointer, int64_t count, DType dtype) const {
  decline_unless(count == 0 || (count > 0 && pointer != nullptr), "an array is missing");
  return unwrap(device_).borrow(const_cast<void*>(pointer), count * size_of(dtype), nullptr);
}

Dense Call::vector(cusparseConstDnVecDescr_t descriptor) const {
  int64_t size = 0;
  const void* values = nullptr;
  cudaDataType type{};
  require(REAL(cusparseConstDnVecGet)(descriptor, &size, &values, &type));
  return vector(values, size, dtype_for(type));
}

Dense Call::matrix(cusparseConstDnMatDescr_t descriptor) const {
  int64_t rows = 0;
  int64_t cols = 0;
  int64_t pitch = 0;
  const void* values = nullptr;
  cudaDataType type{};
  cusparseOrder_t order = CUSPARSE_ORDER_ROW;
  require(REAL(cusparseConstDnMatGet)(descriptor, &rows, &cols, &pitch, &values, &type, &order));
  int batches = 0;
  int64_t batch_stride = 0;
  require(REAL(cusparseDnMatGetStridedBatch)(descriptor, &batches, &batch_stride));
  decline_unless(batches == 1, "the matrix is a batch");
  for (const int64_t size : {rows, cols, pitch}) check_size(size);
  Dense dense{.dtype = dtype_for(type), .rank = 2, .shape = {rows, cols}, .strides = {pitch, 1}};
  if (order == CUSPARSE_ORDER_COL) dense.strides = {1, pitch};
  dense.buffer = buffer(values, dense.extent().end / size_of(dense.dtype), dense.dtype);
  return dense;
}

Described Call::matrix(cusparseConstSpMatDescr_t descriptor, bool has_arrays) const {
  Described a;
  const void* starts = nullptr;
  const void* columns = nullptr;
  const void* values = nullptr;
  cusparseIndexType_t start_type = CUSPARSE_INDEX_32I;
  cusparseIndexType_t column_type = CUSPARSE_INDEX_32I;
  cusparseIndexBase_t base{};
  cudaDataType type{};
  cusparseFormat_t format = CUSPARSE_FORMAT_CSR;
  require(REAL(cusparseSpMatGetFormat)(descriptor, &format));
  a.is_coo = format == CUSPARSE_FORMAT_COO;
  a.is_csc = format == CUSPARSE_FORMAT_CSC;
  if (a.is_coo) {
    require(REAL(cusparseConstCooGet)(descriptor, &a.rows, &a.cols, &a.nnz, &starts, &columns,
                                      &values, &column_type, &base, &type));
  } else if (a.is_csc) {
    require(REAL(cusparseConstCscGet)(descriptor, &a.cols, &a.rows, &a.nnz, &starts, &columns,
                                      &values, &start_type, &column_type, &base, &type));
  } else {
    decline_unless(format == CUSPARSE_FORMAT_CSR, "the format is not CSR, CSC or COO");
    require(REAL(cusparseConstCsrGet)(descriptor, &a.rows, &a.cols, &a.nnz, &starts, &columns,
                                      &values, &start_type, &column_type, &base, &type));
  }
  decline_unless(start_type == CUSPARSE_INDEX_32I && column_type == CUSPARSE_INDEX_32I,
                 "the indices are not 32 bits wide");
  int batches = 0;
  require(REAL(cusparseSpMatGetStridedBatch)(descriptor, &batches));
  decline_unless(batches == 1, "the matrix is a batch");
  for (const int64_t size : {a.rows, a.cols, a.nnz}) check_size(size);
  a.dtype = dtype_for(type);
  a.base = base_for(base);
  if (has_arrays) {
    a.starts = buffer(starts, a.is_coo ? a.nnz : a.rows + 1);
    a.columns = buffer(columns, a.nnz);
    a.values = buffer(values, a.nnz, a.dtype);
  }
  return a;
}

Foreign Call::csr(int64_t rows, int64_t cols, int64_t nnz, const void* offsets, const void* columns,
                  const void* values, std::optional<DType> dtype, cusparseIndexBase_t base) const {
  for (const int64_t size : {rows, cols, nnz}) check_size(size);
  return {rows,
          cols,
          nnz,
          buffer(offsets, rows + 1),
          buffer(columns, nnz),
          dtype ? buffer(values, nnz, *dtype) : Buffer{},
          dtype.value_or(DType::boolean),
          base_for(base)};
}

Scalar Call::scalar(const void* pointer, DType dtype) const {
  decline_unless(pointer != nullptr, "a scalar is missing");
  return dispatch(dtype, [&]<class T>() -> Scalar {
    if (scalars_are_on_device()) return fetch<T>(buffer(pointer, 1, dtype));
    return *static_cast<const T*>(pointer);
  });
}

void limit_pool(Device device) {
  const MemoryUse memory = device.memory();
  if (memory.cached > memory.total / 8) device.trim();
}

DType dtype_for(cudaDataType type) {
  switch (type) {
    case CUDA_R_32F:
      return DType::float32;
    case CUDA_R_64F:
      return DType::float64;
    case CUDA_C_32F:
      return DType::complex64;
    case CUDA_C_64F:
      return DType::complex128;
    default:
      throw Declined{"the values are of another type"};
  }
}

int base_for(cusparseIndexBase_t base) {
  decline_unless(base == CUSPARSE_INDEX_BASE_ZERO || base == CUSPARSE_INDEX_BASE_ONE,
                 "the base is invalid");
  return base == CUSPARSE_INDEX_BASE_ONE ? 1 : 0;
}

bool is_below(int64_t least, int64_t size) {
  static const bool serves_any_size = std::getenv("SPARSUM_CUSPARSE_ANY_SIZE") != nullptr;
  return size < least && !serves_any_size;
}

void check_size(int64_t size) {
  // The bound leaves room for indices that count from 1.
  decline_unless(size >= 0 && size < max_dimension, "a size is out of range");
}

void unless_out_of_memory(FunctionRef<void()> work) try { work(); } catch (const Error& error) {
  decline_unless(error.kind() != ErrorKind::memory, "Sparsum has no room");
  throw;
}

std::optional<cusparseStatus_t> attempt(const char* function, FunctionRef<void()> work) noexcept
    try {
  const Operation operation(function);
  work();
  record(function, "sparsum");
  return CUSPARSE_STATUS_SUCCESS;
} catch (const Declined& declined) {
  record(function, "cusparse", declined.reason);
  return std::nullopt;
} catch (const Refused& refused) {
  return failure(function, refused.status, refused.reason);
} catch (const Error& error) {
  return failure(function, status_for(error), std::string(error.cause()).c_str());
} catch (const std::bad_alloc&) {
  return failure(function, CUSPARSE_STATUS_ALLOC_FAILED, "the host is out of memory");
} catch (const std::exception& error) {
  return failure(function, CUSPARSE_STATUS_INTERNAL_ERROR, error.what());
}

}  // namespace sparsum::dropin
