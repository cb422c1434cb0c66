// The launches, transfers and waits of a `GpuRuntime`.
#include "gpu/runtime/runtime.hpp"

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "core/error.hpp"
#include "core/interrupt.hpp"
#include "core/math.hpp"
#include "core/trace.hpp"
#include "gpu/runtime/capture/recorder.hpp"
#include "gpu/runtime/sequence.hpp"

namespace sparsum::gpu {

LaunchShape::LaunchShape(const Grid& grid, const Source& source)
    : group_size(source.group_size), groups(grid.count) {
  if (grid.unit == Grid::Unit::threads) groups = ceil_div(grid.count, group_size);
  if (grid.unit != Grid::Unit::warps) return;
  const int warps = source.nvidia == 0 ? 1 : std::min(grid.warps_per_group, group_size / warp_size);
  group_size = warps * warp_size;
  groups = ceil_div(grid.count, warps);
}

GpuRuntime::GpuRuntime(DeviceInfo info, Traits traits, std::unique_ptr<Driver> driver,
                       Recorder* recorder)
    : Runtime(std::move(info)),
      traits_(traits),
      driver_(std::move(driver)),
      recorder_(recorder != nullptr ? recorder : Recorder::from_environment()),
      is_observed_(recorder_ != nullptr || is_tracing) {
  if (std::getenv("SPARSUM_PORTABLE_KERNELS") == nullptr) return;
  traits_.nvidia = 0;
  traits_.has_device_fences = false;
}

int64_t GpuRuntime::resets() {
  if (generation_ != fork_generation()) {
    fail(ErrorKind::device, "{} cannot be used here: {}", info().name, opened_before_fork);
  }
  const int64_t count = driver_->resets();
  if (count == resets_) [[likely]]
    return count;

  decltype(retired_owners_) finished;
  {
    const std::scoped_lock lock(programs_mutex_, order_mutex_);
    if (count == resets_) return count;
    dead_modules_.push_back(std::exchange(modules_, {}));
    finished.swap(retired_owners_);
    resets_ = count;
  }
  trim();
  return count;
}

bool GpuRuntime::is_alive(const Block& block) noexcept try {
  return generation_ == fork_generation() && block.resets == driver_->resets();
} catch (const std::exception&) {
  return false;
}

void* GpuRuntime::native_context() {
  resets();
  return driver_->context();
}

void GpuRuntime::launch(Module& module, const char* kernel, Grid grid,
                        std::span<const Argument> arguments) {
  if (grid.count == 0) return;
  if (Sequence* const sequence = Sequence::recording())
    sequence->note(module, kernel, grid, arguments);
  // An observer waits for each launch.
  const bool observes = is_observed_ && !is_capturing();
  enqueue(arguments, [&](void* stream) {
    const auto queue = [&] { driver_->launch(stream, command(module, kernel, grid, arguments)); };
    observes ? observe(module.source_, kernel, grid, arguments, queue) : queue();
  });
}

Command GpuRuntime::command(Module& module, const char* kernel, Grid grid,
                            std::span<const Argument> arguments) {
  const LaunchShape shape(grid, module.source_);
  const std::lock_guard lock(kernels_mutex_);
  auto known = module.kernels_.find(std::string_view(kernel));
  if (known == module.kernels_.end()) {
    known = module.kernels_.emplace(kernel, driver_->kernel(module.handle_, kernel)).first;
  }
  return {known->second, shape.groups, shape.group_size, arguments};
}

std::function<void()> GpuRuntime::recorded(std::function<void()> work) {
  return [sequence = std::make_shared<Sequence>(*this, std::move(work))] { sequence->run(); };
}

void GpuRuntime::begin_wait() {
  refuse_capture("a call that waits for the device");
  if (Sequence* const sequence = Sequence::recording()) sequence->give_up();
}

void GpuRuntime::observe(const Source& source, const char* kernel, Grid grid,
                         std::span<const Argument> arguments, FunctionRef<void()> queue) {
  static std::atomic<int64_t> launches = 0;
  const int64_t number = ++launches;
  const auto run = [&] {
    if (!is_tracing) return queue();
    driver_->synchronize(driver_->record(native_stream()));
    const Span span("launch", kernel, [&] {
      const LaunchShape shape(grid, source);
      return fmt::format(R"("device":"{}","number":{},"groups":{},"group_size":{})", info().name,
                         number, shape.groups, shape.group_size);
    });
    queue();
    driver_->synchronize(driver_->record(native_stream()));
  };
  if (recorder_ == nullptr) return run();
  recorder_->record({*this, number, source, kernel, grid, arguments}, run);
}

std::string GpuRuntime::transfer_details(int64_t bytes) const {
  return fmt::format(R"("device":"{}","bytes":{})", info().name, bytes);
}

void GpuRuntime::upload(const Buffer& to, const void* from, int64_t bytes) {
  const Span span("transfer", "upload", [&] { return transfer_details(bytes); });
  begin_wait();
  await(to);
  wait_interruptibly();
  driver_->upload(native_stream(), to, from, bytes);
}

void GpuRuntime::download(void* to, const Buffer& from, int64_t bytes) {
  const Span span("transfer", "download", [&] { return transfer_details(bytes); });
  begin_wait();
  await(from);
  wait_interruptibly();
  driver_->download(native_stream(), to, from, bytes);
  drop_finished_owners();
}

void GpuRuntime::synchronize() {
  begin_wait();
  wait_interruptibly();
  driver_->synchronize(driver_->record(native_stream()));
  drop_finished_owners();
}

void GpuRuntime::await(const Buffer& buffer) {
  const Argument argument = &buffer;
  enqueue({&argument, 1}, [](void* /*stream*/) {});
}

void GpuRuntime::wait_interruptibly() {
  if (!Interrupts::are_possible()) return;
  const Event end = driver_->record(native_stream());
  const auto start = std::chrono::steady_clock::now();
  while (!driver_->reached(end)) {
    Interrupts::poll();
    // A sleep lasts at least 60 µs, so short waits spin. Longer waits sleep for a hundredth of the
    // time waited so far.
    const auto nap = (std::chrono::steady_clock::now() - start) / 100;
    if (nap < std::chrono::microseconds(50)) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(
          std::min<std::chrono::nanoseconds>(nap, std::chrono::milliseconds(10)));
    }
  }
}

}  // namespace sparsum::gpu
