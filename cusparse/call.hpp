// Handles one intercepted cuSPARSE call. It finds the device and stream, converts the arguments,
// and turns a failure into a status or a fallback to the real library.
#pragma once

#include <optional>
#include <tuple>

#include "core/function_ref.hpp"
#include "engine/foreign.hpp"
#include "real.hpp"

namespace sparsum::dropin {

/// Thrown, before anything is written, to pass a call to the real library. Invalid calls are
/// declined too, so that they get the real library's exact status.
struct Declined {
  const char* reason;
};

inline void decline_unless(bool holds, const char* reason) {
  if (!holds) throw Declined{reason};
}

/// Thrown to end a call that cannot be left to the real library.
struct Refused {
  cusparseStatus_t status;
  const char* reason;
};

/// The contents of a matrix descriptor. A CSC matrix is held as the CSR of its transpose.
struct Described : Foreign {
  bool is_csc = false;
};

/// Trims Sparsum's memory pool if it is large, since the program's own allocator cannot reclaim
/// that memory.
void limit_pool(Device device);

/// While a `Call` exists, Sparsum's work goes to the handle's stream.
class Call {
 public:
  /// A call may be captured in a CUDA graph if it neither allocates nor waits.
  enum class Capture { declined, allowed };

  explicit Call(cusparseHandle_t handle, Capture capture = Capture::declined);
  ~Call() { limit_pool(device_); }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  bool scalars_are_on_device() const;

  /// Declines the call if `pointer` is null and `count` is not zero.
  Buffer buffer(const void* pointer, int64_t count, DType dtype = DType::int32) const;
  Dense vector(const void* pointer, int64_t count, DType dtype = DType::int32) const {
    return Dense::vector(buffer(pointer, count, dtype), count, dtype);
  }
  Dense vector(cusparseConstDnVecDescr_t descriptor) const;

  Dense matrix(cusparseConstDnMatDescr_t descriptor) const;
  /// Without `has_arrays`, only the shape and the types are taken.
  Described matrix(cusparseConstSpMatDescr_t descriptor, bool has_arrays = true) const;
  /// Without a type, there are no values.
  Foreign csr(int64_t rows, int64_t cols, int64_t nnz, const void* offsets, const void* columns,
              const void* values, std::optional<DType> dtype, cusparseIndexBase_t base) const;

  /// Reads alpha or beta. If the scalar is on the device, the host waits for it.
  Scalar scalar(const void* pointer, DType dtype) const;

 private:
  cusparseHandle_t handle_;
  Device device_;
  std::optional<StreamScope> stream_;
};

/// These decline the call if the type, base or size is not supported.
DType dtype_for(cudaDataType type);
int base_for(cusparseIndexBase_t base);
void check_size(int64_t size);

/// Declines the call if memory runs out, since the real library needs only the program's buffer.
void unless_out_of_memory(FunctionRef<void()> work);

/// Runs `work` and logs the call. Returns the status, or nullopt if `work` declines.
std::optional<cusparseStatus_t> attempt(const char* function, FunctionRef<void()> work) noexcept;

/// Runs `work(call)` in place of the real function, whose first argument is the handle.
template <class Signature, class... Arguments, class Work>
cusparseStatus_t serve(const Real<Signature>& real, const std::tuple<Arguments...>& arguments,
                       const Work& work) {
  const auto status = attempt(
      real.name, [&] { unless_out_of_memory([&] { work(Call(std::get<0>(arguments))); }); });
  return status ? *status : std::apply(real, arguments);
}

/// Whether a call on so many elements is below its `least` size. SPARSUM_CUSPARSE_ANY_SIZE makes
/// none so.
bool is_below(int64_t least, int64_t size);

/// Like `serve`, but leaves a call below the `least` size to the real library, which is faster
/// there. The real function must give the same bits on every run.
template <class Signature, class... Arguments, class Work>
cusparseStatus_t serve_from(int64_t least, int64_t size, const Real<Signature>& real,
                            const std::tuple<Arguments...>& arguments, const Work& work) {
  if (!is_below(least, size)) return serve(real, arguments, work);
  record(real.name, "cusparse", "it is small");
  return std::apply(real, arguments);
}

/// Below this many elements, a single pass over an array takes about as long as its launch.
constexpr int64_t least_pass = 1 << 21;

}  // namespace sparsum::dropin
