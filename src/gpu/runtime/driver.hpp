// What a GPU vendor provides: load, allocate, compile, launch.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "core/dtype.hpp"
#include "core/runtime.hpp"

namespace sparsum::gpu {

constexpr int warp_size = 32;
/// The kernels' PTX needs Volta. Older cards run the portable text.
constexpr int oldest_ptx_architecture = 70;

/// The limits and abilities that kernels are fitted to.
struct Traits {
  // These are the abilities that the host code needs. dialect.cl describes them all.
  bool has_shuffles() const { return nvidia != 0; }
  bool groups_may_wait() const { return nvidia != 0; }

  int group_size = 256;     ///< A power of two from `warp_size` to 256.
  int nvidia = 0;           ///< 90 for sm_90, if kernels may use PTX. Otherwise zero.
  int64_t local_bytes = 0;  ///< Local memory of one group.
  int64_t cache_bytes = 0;  ///< The last cache before memory, or 0 if it is unknown.
  int64_t compute_units = 1;
  bool has_wide_atomics = true;  ///< On 64-bit integers.
  /// A fence makes a work-group's stores visible to the others within one launch.
  bool has_device_fences = false;
};

/// Local memory whose size is set at the launch.
struct LocalBytes {
  int64_t bytes;
};

using Argument = std::variant<const Buffer*, Element, LocalBytes>;

/// One launch.
struct Command {
  void* kernel;
  int64_t groups;
  int group_size;
  std::span<const Argument> arguments;
};

/// Launches in a form that the vendor queues at once. It is called with a stream.
using LaunchGraph = std::function<void(void*)>;

/// A graph into which the caller is capturing the work of a stream.
struct StreamCapture {
  void* stream;
  uint64_t id;
  void* graph;
};

/// A point in a stream.
using Event = std::shared_ptr<void>;

/// One device. Handles are the vendor's own. Calls may come from any thread, launches one at a
/// time. The device is not touched before the first call.
class Driver {
 public:
  Driver() = default;
  virtual ~Driver() = default;
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;

  virtual void* context() = 0;
  /// How often the program has reset the device, and so destroyed all that was made on it.
  virtual int64_t resets() { return 0; }
  virtual void* default_stream() = 0;
  /// Refuses a caller's stream that this device cannot work on.
  virtual void check_stream(void* stream) = 0;

  /// Null if the device has no room.
  virtual void* allocate(int64_t bytes) = 0;
  virtual void free(void* handle) noexcept = 0;
  /// The most bytes that can lie behind a caller's handle.
  virtual int64_t capacity(void* /*handle*/) { return INT64_MAX; }
  /// Both wait until the copy is done.
  virtual void upload(void* stream, const Buffer& to, const void* from, int64_t bytes) = 0;
  virtual void download(void* stream, void* to, const Buffer& from, int64_t bytes) = 0;

  virtual Event record(void* stream) = 0;
  virtual void wait(void* stream, const Event& event) = 0;
  virtual bool reached(const Event& event) = 0;
  virtual void synchronize(const Event& event) = 0;
  /// Waits for every stream, on a device whose memory other libraries can borrow.
  virtual void synchronize_all() {}

  /// Everything besides the source that a compiled program depends on.
  virtual std::string compiler() = 0;
  /// `registers` is what each thread may use, where the compiler can be told.
  virtual std::string compile(const std::string& source, int registers) = 0;
  /// Like `compile`, but from the vendor's assembly language. Returns nothing if the vendor has
  /// none.
  virtual std::optional<std::string> assemble(const std::string& /*text*/, int /*registers*/) {
    return std::nullopt;
  }
  /// Null if the device rejects the binary.
  virtual void* load(const std::string& binary, int registers) = 0;
  virtual void* kernel(void* module, const char* name) = 0;
  virtual void launch(void* stream, const Command& command) = 0;
  /// Returns a graph that runs the commands in order. It is empty if the vendor has no graphs.
  virtual LaunchGraph make_graph(std::span<const Command> /*commands*/) { return {}; }

  virtual std::optional<StreamCapture> capture_on(void* /*stream*/) { return std::nullopt; }
  /// False if an event on the stream would enter a capture, or spoil one.
  virtual bool takes_events(void* /*stream*/) { return true; }
  /// Returns a pointer that expires when the graph can no longer run.
  virtual std::weak_ptr<void> lifetime_of(const StreamCapture& /*capture*/) { return {}; }
};

/// The threads of a driver do not survive `fork`, and its calls would wait for them for ever.
constexpr std::string_view opened_before_fork =
    "the driver was opened before fork, and a child cannot use it; start the process by spawn or "
    "exec, or fork before the first use of a GPU";

/// The devices of one kind, or the reason why there are none.
struct Discovery {
  std::vector<Runtime*> runtimes{};
  std::vector<UnusableDevice> passed_over{};
  std::string why_none{};
};

}  // namespace sparsum::gpu
