#pragma once

#include <climits>
#include <list>
#include <map>
#include <mutex>
#include <unordered_map>

#include "core/fork.hpp"
#include "core/function_ref.hpp"
#include "gpu/runtime/callers_graph.hpp"
#include "gpu/runtime/driver.hpp"
#include "gpu/runtime/program.hpp"

namespace sparsum {

/// A queue of device work. Each `StreamScope` makes one of its own.
struct Stream {
  void* native = nullptr;
  /// Set when the scope ends, after which the caller may destroy the native stream.
  gpu::Event end{};
  /// Set instead if the scope ended within a capture, where no event can mark its earlier work.
  bool has_unknown_end = false;
};

}  // namespace sparsum

namespace sparsum::gpu {

/// The size of a launch, in one of three units. A last group may have threads or warps to spare.
struct Grid {
  enum class Unit { threads, groups, warps };

  Unit unit;
  int64_t count;
  int warps_per_group = INT_MAX;  ///< At most.
};

inline Grid threads(int64_t count) { return {Grid::Unit::threads, count}; }
inline Grid groups(int64_t count) { return {Grid::Unit::groups, count}; }
/// For a WARP_KERNEL.
inline Grid warps(int64_t count, int per_group = INT_MAX) {
  return {Grid::Unit::warps, count, per_group};
}

/// The work-group size and count that a grid gives for one program.
struct LaunchShape {
  LaunchShape(const Grid& grid, const Source& source);

  int group_size;
  int64_t groups;
};

class GpuRuntime;
class Recorder;

/// A program that is loaded on a device.
class Module {
 public:
  Module(GpuRuntime& runtime, void* handle, Source source)
      : runtime_(&runtime), handle_(handle), source_(std::move(source)) {}

  GpuRuntime& runtime() const { return *runtime_; }

  /// Queues a kernel. The arguments are buffers, `Element`s, `LocalBytes`, and numbers of exactly
  /// the parameters' types; a bool is an i32. An `Expr` stands for EXPR_PARAMETERS.
  template <class... Args>
  void launch(const char* kernel, Grid grid, const Args&... args);

 private:
  friend GpuRuntime;

  template <class T>
  static void append(std::vector<Argument>& arguments, const T& value) {
    if constexpr (std::same_as<T, Expr>) {
      for_each_argument(
          value, [&](const Element& scalar) { append(arguments, scalar); },
          [&](const Buffer& buffer) { append(arguments, buffer); });
    } else if constexpr (std::same_as<T, Buffer>) {
      arguments.emplace_back(&value);
    } else if constexpr (std::same_as<T, bool>) {
      arguments.emplace_back(Element::of<int32_t>(value));
    } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      arguments.emplace_back(Element::of(value));
    } else {
      arguments.emplace_back(value);
    }
  }

  GpuRuntime* runtime_;
  void* handle_;
  Source source_;  ///< With its text only if launches are recorded.
  std::map<std::string, void*, std::less<>> kernels_;
};

/// A device behind a `Driver`, with what all vendors share: programs, and the order of work.
///
/// One rule keeps streams apart. Each block of memory remembers the stream that used it last, and
/// any other stream waits for that one first. This covers results that cross streams, kept
/// transposes, plans and the pool alike. Another library does not follow that rule, so work on a
/// block that it shares is ordered against that library's current stream, before and after.
///
/// Work that the caller captures in a graph is outside that rule, because it runs at times that
/// only the caller knows. The host first waits for the earlier work on its memory, unless that
/// work is on the default stream, which a capture on a blocking stream puts out of reach.
class GpuRuntime final : public Runtime {
 public:
  /// If `recorder` is null, the runtime uses the recorder that SPARSUM_CAPTURE asks for, if any.
  GpuRuntime(DeviceInfo info, Traits traits, std::unique_ptr<Driver> driver,
             Recorder* recorder = nullptr);

  const Traits& traits() const { return traits_; }
  Driver& driver() const { return *driver_; }

  /// The warps that a group of a WARP_KERNEL holds, if no more than `wanted`.
  int warps_per_group(int wanted) const {
    return traits_.has_shuffles() ? std::min(wanted, traits_.group_size / warp_size) : 1;
  }

  /// Returns the program's module from memory, or else from the disk cache, or else by compiling
  /// it.
  Module& load(const Program& program);
  /// Loads source text that no `Program` made, or a binary in its place. The runtime does not keep
  /// the module.
  Module load(Source source, const std::optional<std::string>& binary = {});
  /// Returns all programs that have been loaded so far.
  std::vector<Program> programs();

  /// Every launch passes through here, except for those in the graph of a `Sequence`.
  void launch(Module& module, const char* kernel, Grid grid, std::span<const Argument> arguments);
  /// The two steps of a launch. `enqueue` calls `queue` with the stream to use, once that stream
  /// waits for the other work on the buffers among the `arguments`.
  Command command(Module& module, const char* kernel, Grid grid,
                  std::span<const Argument> arguments);
  void enqueue(std::span<const Argument> arguments, FunctionRef<void(void*)> queue);
  /// Whether each launch is traced or recorded.
  bool is_observed() const { return is_observed_; }

  std::function<void()> recorded(std::function<void()> work) override;
  bool is_capturing() override { return capture().has_value(); }
  void lend_to_capture(const Buffer& buffer) override;

  void upload(const Buffer& to, const void* from, int64_t bytes) override;
  void download(void* to, const Buffer& from, int64_t bytes) override;
  void synchronize() override;
  void await(const Buffer& buffer) override;
  void push_stream(void* stream) override;
  void pop_stream() noexcept override;
  void* native_stream() override { return current_stream()->native; }
  int64_t capacity(void* handle) override { return driver_->capacity(handle); }
  void* native_context() override;
  void share(const Buffer& buffer, const detail::Sharing& sharing) override;
  detail::LibraryStreams exchange_library_streams(const detail::LibraryStreams& streams) override;

 private:
  int64_t resets() override;
  bool recycle(Block& block) override;
  void* acquire(int64_t bytes) override { return driver_->allocate(bytes); }
  void release(const Block& block) noexcept override;
  void retire(const Block& block, std::shared_ptr<const void> owner) noexcept override;

  void reclaim() override;

  /// Runs a launch to its end, for the trace and the recorder.
  void observe(const Source& source, const char* kernel, Grid grid,
               std::span<const Argument> arguments, FunctionRef<void()> queue);
  std::string transfer_details(int64_t bytes) const;

  std::shared_ptr<Stream> current_stream();
  /// A driver's wait cannot be ended, so within an `InterruptScope` the stream is polled first.
  void wait_interruptibly();
  /// False after `fork`, or a reset of the device.
  bool is_alive(const Block& block) noexcept;
  /// The capture of the current stream, or else of another library's current stream.
  std::optional<StreamCapture> capture();
  /// Called before the host waits for the device.
  void begin_wait();

  // These four need `order_mutex_`.

  /// Null if the stream takes no events now, because of a capture.
  Event end_of(Stream& stream);
  /// Makes the stream wait for the work on the block, and adds the other libraries' streams that
  /// must wait in turn to `followers`.
  void use(Block& block, const std::shared_ptr<Stream>& stream, std::vector<void*>& followers);
  void lead(const std::vector<void*>& followers, const Stream& stream);
  CallersGraph& graph_of(const StreamCapture& capture);

  void require_alive(const Block& block) const;
  /// Drops the owners whose work has ended, and the memory of graphs that are gone. With
  /// `only_oldest`, it stops at the first owner that must still wait.
  void drop_finished_owners(bool only_oldest = false);

  struct Loaded {
    Program program;
    Module module;
  };
  using Modules = std::unordered_map<std::string, Loaded>;

  /// The owner of foreign memory, which is kept until `end`.
  struct RetiredOwner {
    std::shared_ptr<const void> owner;
    std::shared_ptr<Stream> last_use;
    Event end;
  };

  Traits traits_;
  std::unique_ptr<Driver> driver_;
  Recorder* recorder_;
  bool is_observed_;

  const uint32_t generation_ = fork_generation();
  std::atomic<int64_t> resets_ = 0;  ///< The device resets that have been handled.

  std::mutex programs_mutex_;
  Modules modules_;  ///< By the programs' keys.
  /// The modules from before a reset, to which a plan may still refer.
  std::list<Modules> dead_modules_;

  std::mutex kernels_mutex_;  ///< Guards the modules' lists of kernels.

  std::once_flag default_stream_made_;
  std::shared_ptr<Stream> default_stream_;
  std::mutex order_mutex_;
  std::list<RetiredOwner> retired_owners_;
  std::list<CallersGraph> callers_graphs_;
};

template <class... Args>
void Module::launch(const char* kernel, Grid grid, const Args&... args) {
  std::vector<Argument> arguments;
  arguments.reserve(sizeof...(Args));
  (append(arguments, args), ...);
  runtime_->launch(*this, kernel, grid, arguments);
}

/// The device that a buffer lies on, which must not be the CPU.
inline GpuRuntime& device_of(const Buffer& buffer) {
  return static_cast<GpuRuntime&>(buffer.runtime());
}

/// Copies a small value into a new buffer on the device.
template <class T>
Buffer to_device(Runtime& runtime, const T& value) {
  Buffer buffer = runtime.allocate(sizeof value);
  runtime.upload(buffer, &value, sizeof value);
  return buffer;
}

}  // namespace sparsum::gpu
