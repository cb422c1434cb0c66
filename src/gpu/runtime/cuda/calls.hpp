// The loaded CUDA driver, and the scopes in which its functions are called.
#pragma once

#include <bit>

#include "core/buffer.hpp"
#include "core/error.hpp"
#include "gpu/runtime/cuda/api.hpp"

namespace sparsum::gpu::cuda {

inline DriverApi api;

/// Whether the driver has the functions of SPARSUM_CUDA_GRAPH_FUNCTIONS.
inline bool has_graphs() { return api.cuGraphCreate != nullptr; }

inline std::string describe(Status status) {
  const char* text = nullptr;
  api.cuGetErrorString(status, &text);
  return fmt::format("{} (error {})", text != nullptr ? text : "unknown error", status);
}

inline void check(Status status, std::string_view doing) {
  if (status == success) return;
  fail(status == out_of_memory ? ErrorKind::memory : ErrorKind::device, "CUDA failed to {}: {}",
       doing, describe(status));
}

inline Address address(const Buffer& buffer) { return std::bit_cast<Address>(buffer.as<void>()); }

/// Makes a context current for one call, and leaves the thread as it was found.
class Current {
 public:
  explicit Current(Handle context) : pushed_(api.cuCtxPushCurrent(context) == success) {}
  ~Current() {
    Handle popped = nullptr;
    if (pushed_) api.cuCtxPopCurrent(&popped);
  }
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;

 private:
  bool pushed_;
};

/// While the program captures a graph, CUDA ends the capture at any call that allocates or waits,
/// even for another stream. Within this scope it lets such calls pass.
class BesideCapture {
 public:
  BesideCapture() { api.cuThreadExchangeStreamCaptureMode(&mode_); }
  ~BesideCapture() { api.cuThreadExchangeStreamCaptureMode(&mode_); }
  BesideCapture(const BesideCapture&) = delete;
  BesideCapture& operator=(const BesideCapture&) = delete;

 private:
  int mode_ = relaxed_capture;
};

}  // namespace sparsum::gpu::cuda
