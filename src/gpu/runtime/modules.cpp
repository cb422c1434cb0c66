// How a `GpuRuntime` finds or compiles the module of a program.
#include "core/error.hpp"
#include "core/trace.hpp"
#include "gpu/runtime/disk_cache.hpp"
#include "gpu/runtime/machine_lock.hpp"
#include "gpu/runtime/runtime.hpp"

namespace sparsum::gpu {

Module& GpuRuntime::load(const Program& program) {
  resets();
  std::string key = program.key();
  const std::lock_guard lock(programs_mutex_);
  auto known = modules_.find(key);
  if (known == modules_.end()) {
    Program printed = program.printed();
    Module module = load(printed.source(traits_));
    known = modules_.emplace(std::move(key), Loaded{std::move(printed), std::move(module)}).first;
  }
  return known->second.module;
}

Module GpuRuntime::load(Source source, const std::optional<std::string>& binary) {
  const auto details = [&] {
    return fmt::format(R"("device":"{}","program":"{}")", info().name, source.name);
  };
  const Span loading("compilation", "load", details);
  const std::string text = source.whole();
  const std::string key = fmt::format("{}\n{}\n{} registers\n{}", info().model, driver_->compiler(),
                                      source.registers, text);
  // PoCL saves a damaged binary if another process is compiling the same text in its cache.
  std::optional<MachineLock> turn;
  if (info().kind == DeviceKind::opencl && info().gpu_rank == 0) turn.emplace(key);
  const auto ready = binary ? binary : cached_binary(key);
  void* handle = ready ? driver_->load(*ready, source.registers) : nullptr;
  if (handle == nullptr && !binary) {
    const Span compiling("compilation", "compile", details);
    const std::string made = driver_->compile(text, source.registers);
    handle = driver_->load(made, source.registers);
    if (handle != nullptr) cache_binary(key, made);
  }
  if (handle == nullptr) {
    fail(ErrorKind::device, "{} rejects what its compiler made of {} ({})", info().name,
         source.name, driver_->compiler());
  }
  if (recorder_ == nullptr) std::string().swap(source.text);
  return {*this, handle, std::move(source)};
}

std::vector<Program> GpuRuntime::programs() {
  const std::lock_guard lock(programs_mutex_);
  std::vector<Program> all;
  all.reserve(modules_.size());
  for (const auto& [key, loaded] : modules_) all.push_back(loaded.program);
  return all;
}

}  // namespace sparsum::gpu
