#include "gpu/runtime/cuda/runtime.hpp"

#include <bit>

#include "core/error.hpp"
#include "core/fork.hpp"
#include "gpu/runtime/cuda/calls.hpp"
#include "gpu/runtime/cuda/launcher.hpp"
#include "gpu/runtime/cuda/nvrtc.hpp"
#include "gpu/runtime/library.hpp"
#include "gpu/runtime/runtime.hpp"

namespace sparsum::gpu::cuda {
namespace {

class CudaDriver final : public Driver {
 public:
  CudaDriver(int device, int version, const Nvrtc& nvrtc, int64_t compute_units)
      : device_(device),
        version_(version),
        nvrtc_(nvrtc),
        launcher_(nvrtc.architecture(), compute_units) {}

  /// The primary context, which PyTorch and CuPy use too, so that memory can be shared with them.
  void* context() override {
    if (context_ == nullptr || was_reset()) open();
    return context_;
  }

  int64_t resets() override {
    if (context_ != nullptr) context();
    return resets_;
  }

  void* default_stream() override { return nullptr; }

  void check_stream(void* stream) override {
    constexpr uintptr_t per_thread_stream = 2;
    if (std::bit_cast<uintptr_t>(stream) == per_thread_stream) {
      fail(ErrorKind::value, "other threads cannot wait for cudaStreamPerThread; create a stream");
    }
    const Current current(context());
    Handle owner = nullptr;
    check(api.cuStreamGetCtx(stream, &owner), "inspect the stream");
    if (owner != context_) {
      fail(ErrorKind::value, "the stream belongs to another device or context");
    }
  }

  void* allocate(int64_t bytes) override {
    const Current current(context());
    const BesideCapture beside;
    Address memory = 0;
    const Status status = api.cuMemAlloc(&memory, bytes);
    if (status == out_of_memory) return nullptr;
    check(status, "allocate");
    return std::bit_cast<void*>(memory);
  }

  void free(void* handle) noexcept override {
    const Current current(context_);
    const BesideCapture beside;
    api.cuMemFree(std::bit_cast<Address>(handle));
  }

  void upload(void* stream, const Buffer& to, const void* from, int64_t bytes) override {
    const Current current(context());
    const BesideCapture beside;
    check(api.cuMemcpyHtoDAsync(address(to), from, bytes, stream), "copy to the device");
    check(api.cuStreamSynchronize(stream), "finish its work");
  }

  void download(void* stream, void* to, const Buffer& from, int64_t bytes) override {
    const Current current(context());
    const BesideCapture beside;
    check(api.cuMemcpyDtoHAsync(to, address(from), bytes, stream), "copy from the device");
    check(api.cuStreamSynchronize(stream), "finish its work");
  }

  Event record(void* stream) override {
    const Current current(context());
    Handle handle = nullptr;
    check(api.cuEventCreate(&handle, event_without_timing), "create an event");
    Event event = owned(handle, api.cuEventDestroy);
    check(api.cuEventRecord(handle, stream), "record an event");
    return event;
  }

  void wait(void* stream, const Event& event) override {
    const Current current(context());
    check(api.cuStreamWaitEvent(stream, event.get(), 0), "order two streams");
  }

  bool reached(const Event& event) override {
    const BesideCapture beside;
    return api.cuEventQuery(event.get()) != not_ready;
  }

  void synchronize(const Event& event) override {
    const BesideCapture beside;
    check(api.cuEventSynchronize(event.get()), "finish its work");
  }

  void synchronize_all() override {
    const Current current(context());
    check(api.cuCtxSynchronize(), "finish its work");
  }

  std::string compiler() override {
    return fmt::format("{}, driver {}{}", nvrtc_.identity(), version_,
                       launcher_.starts_early() ? ", early starts" : "");
  }

  std::string compile(const std::string& source, int registers) override {
    return nvrtc_.compile(launcher_.adapted(source), registers).image;
  }

  std::optional<std::string> assemble(const std::string& text, int registers) override {
    const Current current(context());
    std::array<char, 8192> log{};
    std::array options = {jit_registers, jit_log, jit_log_bytes};
    std::array<void*, 3> values = {std::bit_cast<void*>(intptr_t{registers}), log.data(),
                                   std::bit_cast<void*>(log.size() - 1)};
    Handle linker = nullptr;
    check(api.cuLinkCreate(options.size(), options.data(), values.data(), &linker),
          "start to link");
    const std::unique_ptr<void, Status (*)(Handle)> owner(linker, api.cuLinkDestroy);
    void* cubin = nullptr;
    size_t bytes = 0;
    Status status = api.cuLinkAddData(linker, jit_ptx, const_cast<char*>(text.c_str()),
                                      text.size() + 1, "the PTX", 0, nullptr, nullptr);
    if (status == success) status = api.cuLinkComplete(linker, &cubin, &bytes);
    if (status != success) {
      fail(ErrorKind::device, "CUDA failed to link: {}\n{}", describe(status), log.data());
    }
    return std::string(static_cast<const char*>(cubin), bytes);
  }

  void* load(const std::string& binary, int /*registers*/) override {
    const Current current(context());
    const BesideCapture beside;
    Handle module = nullptr;
    const Status status = api.cuModuleLoadData(&module, binary.c_str());
    if (status == out_of_memory) check(status, "load a program");
    return status == success ? module : nullptr;
  }

  void* kernel(void* module, const char* name) override {
    const Current current(context());
    const BesideCapture beside;
    Handle function = nullptr;
    check(api.cuModuleGetFunction(&function, module, name),
          fmt::format("find the kernel {}", name));
    return function;
  }

  void launch(void* stream, const Command& command) override {
    const Current current(context());
    launcher_.launch(stream, command);
  }

  LaunchGraph make_graph(std::span<const Command> commands) override {
    if (!has_graphs()) return {};
    const Current current(context());
    const BesideCapture beside;
    return [this,
            graph = owned(launcher_.instantiate(commands), api.cuGraphExecDestroy)](void* stream) {
      const Current launching(context());
      check(api.cuGraphLaunch(graph.get(), stream), "launch a graph");
    };
  }

  std::optional<StreamCapture> capture_on(void* stream) override {
    if (stream == nullptr || takes_events(stream)) return std::nullopt;
    if (!has_graphs())
      fail(ErrorKind::device, "to capture its calls, Sparsum needs a driver for CUDA 12.3");
    const Current current(context());
    StreamCapture capture{stream, 0, nullptr};
    int status = not_capturing;
    check(api.cuStreamGetCaptureInfo(stream, &status, &capture.id, &capture.graph, nullptr, nullptr,
                                     nullptr),
          "inspect the stream");
    return status == not_capturing ? std::nullopt : std::optional(capture);
  }

  /// The query fails for the default stream while a stream that waits for it is captured.
  bool takes_events(void* stream) override {
    const Current current(context());
    int status = not_capturing;
    return api.cuStreamIsCapturing(stream, &status) != implicit_capture && status == not_capturing;
  }

  std::weak_ptr<void> lifetime_of(const StreamCapture& capture) override {
    using Token = std::shared_ptr<void>;
    const Current current(context());
    auto token = std::make_unique<Token>(std::make_shared<char>());
    const auto drop = [](void* held) { delete static_cast<Token*>(held); };
    Handle object = nullptr;
    check(api.cuUserObjectCreate(&object, token.get(), drop, 1, destroyed_unordered),
          "join a capture");
    std::weak_ptr<void> lifetime = *token.release();
    check(api.cuGraphRetainUserObject(capture.graph, object, 1, moves_reference), "join a capture");
    return lifetime;
  }

 private:
  /// The handle is not destroyed in a child of `fork`, or after a reset of the device.
  std::shared_ptr<void> owned(Handle handle, Status (*destroy)(Handle)) {
    return {handle,
            [this, destroy, made_after = resets_.load(), process = fork_generation()](Handle h) {
              if (process != fork_generation() || made_after != resets_ || was_reset()) return;
              const BesideCapture beside;
              destroy(h);
            }};
  }

  /// cudaDeviceReset destroys the context's contents. The context keeps its address, and gets a new
  /// number when it is next used.
  bool was_reset() const {
    unsigned long long id = 0;
    return api.cuCtxGetId != nullptr && (api.cuCtxGetId(context_, &id) != success || id != id_);
  }

  void open() {
    const std::lock_guard lock(opening_);
    if (context_ != nullptr && !was_reset()) return;
    Handle context = nullptr;
    check(api.cuDevicePrimaryCtxRetain(&context, device_), "open the device");
    unsigned long long id = 0;
    if (api.cuCtxGetId != nullptr) check(api.cuCtxGetId(context, &id), "open the device");
    if (context_ != nullptr) ++resets_;
    id_ = id;
    context_ = context;
  }

  int device_;
  int version_;
  Nvrtc nvrtc_;
  Launcher launcher_;
  std::mutex opening_;
  std::atomic<Handle> context_ = nullptr;
  std::atomic<unsigned long long> id_ = 0;
  std::atomic<int64_t> resets_ = 0;
};

void require(Status status) {
  if (status != success) throw Unavailable("the driver says: " + describe(status));
}

Runtime* open_device(int index, int version) {
  int device = 0;
  require(api.cuDeviceGet(&device, index));
  const auto attribute = [&](int which) {
    int value = 0;
    require(api.cuDeviceGetAttribute(&value, which, device));
    return value;
  };
  std::array<char, 256> model{};
  require(api.cuDeviceGetName(model.data(), model.size() - 1, device));
  size_t memory = 0;
  require(api.cuDeviceTotalMem(&memory, device));
  const Nvrtc nvrtc =
      Nvrtc::for_gpu(10 * attribute(capability_major) + attribute(capability_minor), version);
  const int architecture = nvrtc.architecture();
  return new GpuRuntime(
      {.kind = DeviceKind::cuda,
       .name = fmt::format("cuda:{}", index),
       .model = model.data(),
       .memory = static_cast<int64_t>(memory),
       .largest_allocation = static_cast<int64_t>(memory),
       .gpu_rank = attribute(multiprocessors)},
      {.nvidia = architecture >= oldest_ptx_architecture ? architecture : 0,
       .local_bytes = attribute(shared_memory),
       .cache_bytes = attribute(l2_cache),
       .compute_units = attribute(multiprocessors),
       .has_device_fences = architecture >= oldest_ptx_architecture},
      std::make_unique<CudaDriver>(device, version, nvrtc, attribute(multiprocessors)));
}

}  // namespace

std::string ptx_of(const std::string& source, int architecture, int registers) try {
  int version = 13000;
  if (api.cuDriverGetVersion != nullptr) api.cuDriverGetVersion(&version);
  return Nvrtc::for_gpu(architecture, version).compile(source, registers).ptx;
} catch (const Unavailable& reason) {
  fail(ErrorKind::device, "{}", reason.what());
}

int device_at(const void* address) {
  int index = 0;
  check(api.cuPointerGetAttribute(&index, pointer_device, std::bit_cast<Address>(address)),
        "find the device of an address");
  return index;
}

Discovery discover() try {
  void* const library = open_library("libcuda.so.1");
  if (library == nullptr) throw Unavailable("the NVIDIA driver (libcuda.so.1) is not installed");
  SPARSUM_CUDA_FUNCTIONS(SPARSUM_RESOLVE)
  api.cuCtxGetId = reinterpret_cast<decltype(api.cuCtxGetId)>(dlsym(library, "cuCtxGetId"));
  require(api.cuInit(0));
  int version = 0;
  int count = 0;
  require(api.cuDriverGetVersion(&version));
  require(api.cuDeviceGetCount(&count));
  if (dlsym(library, "cuGraphAddDependencies_v2") != nullptr) {
    SPARSUM_CUDA_GRAPH_FUNCTIONS(SPARSUM_RESOLVE)
  }
  if (count == 0) throw Unavailable("the NVIDIA driver finds no GPU");

  Discovery found;
  for (int index = 0; index < count; ++index) {
    try {
      found.runtimes.push_back(open_device(index, version));
    } catch (const Unavailable& reason) {
      found.passed_over.emplace_back(fmt::format("cuda:{}", index), reason.what());
    }
  }
  if (found.runtimes.empty()) found.why_none = found.passed_over.front().reason;
  return found;
} catch (const Unavailable& reason) {
  return {.why_none = reason.what()};
}

}  // namespace sparsum::gpu::cuda
