#include "sparsum/detail/sharing.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "core/handles.hpp"
#include "gpu/runtime/cuda/runtime.hpp"
#include "gpu/runtime/runtime.hpp"

namespace sparsum::detail {
namespace {

class Loan {
 public:
  explicit Loan(std::shared_ptr<Allocation> allocation) : allocation_(std::move(allocation)) {
    allocation_->begin_loan();
  }
  ~Loan() { allocation_->end_loan(); }
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;

 private:
  std::shared_ptr<Allocation> allocation_;
};

}  // namespace

void share(const Array& array, const Sharing& sharing) {
  const Buffer& buffer = unwrap_any(array).buffer;
  buffer.runtime().share(buffer, sharing);
}

LibraryScope::LibraryScope(Device device, const LibraryStreams& streams)
    : device_(device), outer_(unwrap(device).exchange_library_streams(streams)) {}

LibraryScope::~LibraryScope() { unwrap(device_).exchange_library_streams(outer_); }

void* address_of(const Array& array) {
  const Buffer& buffer = unwrap_any(array).buffer;
  operation("data", [&] { buffer.runtime().await(buffer); });
  return buffer.runtime().has_addresses() ? buffer.as<void>() : buffer.allocation->block.handle;
}

std::shared_ptr<void> lend(const Array& array) {
  return std::make_shared<Loan>(unwrap_any(array).buffer.allocation);
}

std::shared_ptr<const void> on_write(const Array& array, std::function<void()> notify) {
  const Dense& dense = unwrap_any(array);
  return dense.buffer.allocation->watch(dense.extent(), std::move(notify));
}

std::string driver_of(Device device) {
  return operation("devices", [&]() -> std::string {
    if (device.kind() == DeviceKind::cpu) return "none";
    const auto& runtime = dynamic_cast<const gpu::GpuRuntime&>(unwrap(device));
    return fmt::format("{}; groups of {}, {} KiB of local memory", runtime.driver().compiler(),
                       runtime.traits().group_size, runtime.traits().local_bytes >> 10);
  });
}

bool has_float64(Device device) { return unwrap(device).info().has_float64; }

Device cuda_device_of(const void* address) {
  return operation("borrow", [&] {
    if (const std::string why = why_missing(DeviceKind::cuda); !why.empty()) {
      fail(ErrorKind::device, "there is no CUDA device: {}", why);
    }
    return Device(fmt::format("cuda:{}", address ? gpu::cuda::device_at(address) : 0));
  });
}

}  // namespace sparsum::detail
