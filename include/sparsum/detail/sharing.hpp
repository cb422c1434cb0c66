// Memory that Sparsum shares with another library. The Python package is built on this.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "sparsum/device.hpp"
#include "sparsum/export.hpp"

namespace sparsum {

class Array;
class SpmvPlan;

namespace detail {

/// The current stream on one device of each library that has a current stream, such as PyTorch.
using LibraryStreams = std::array<std::optional<void*>, 2>;

/// The other parties that queue work on a block of GPU memory.
struct Sharing {
  /// One bit for each element of `LibraryStreams`. Sparsum's work on the block runs after the work
  /// already queued on those streams, and before the work queued on them later.
  uint32_t libraries = 0;
  /// The lender's stream, if the lender has named one. Work on it is ordered in the same way.
  std::optional<void*> producer{};
  /// The stream of a borrower, which may still read the block after giving it back.
  std::optional<void*> consumer{};
};

/// Adds `sharing` to what is recorded about who shares the array's block.
SPARSUM_API void share(const Array& array, const Sharing& sharing);

/// While the scope exists, `streams` are this thread's `LibraryStreams` on the device.
class SPARSUM_API LibraryScope {
 public:
  LibraryScope(Device device, const LibraryStreams& streams);
  ~LibraryScope();
  LibraryScope(const LibraryScope&) = delete;
  LibraryScope& operator=(const LibraryScope&) = delete;

 private:
  Device device_;
  LibraryStreams outer_;
};

/// Returns the same pointer as `Array::data`, but does not make plans assume that the array may be
/// written. The caller must only read, or must hold the result of `lend`.
SPARSUM_API void* address_of(const Array& array);

/// Returns a token that keeps the array's memory alive. While the token exists, plans assume that
/// the elements may change.
SPARSUM_API std::shared_ptr<void> lend(const Array& array);

/// Returns a token. While the token exists, Sparsum calls `notify` before it writes to the array's
/// memory.
SPARSUM_API std::shared_ptr<const void> on_write(const Array& array, std::function<void()> notify);

/// Fails if the plan's values are out of date, as a product with the plan would.
SPARSUM_API void require_current(const SpmvPlan& plan);

/// Describes the device's driver and compiler, for a report.
SPARSUM_API std::string driver_of(Device device);
SPARSUM_API bool has_float64(Device device);

/// Returns the CUDA device on which this address lies.
SPARSUM_API Device cuda_device_of(const void* address);

}  // namespace detail
}  // namespace sparsum
