#include "gpu/runtime/opencl/driver.hpp"

#include <mutex>
#include <regex>

#include "core/error.hpp"
#include "gpu/runtime/opencl/exit.hpp"

namespace sparsum::gpu::opencl {
namespace {

/// Only a GPU gets the shuffles of sub-groups, since PoCL makes them out of barriers. Khronos'
/// shuffles need a later language than 1.2. Warnings are off, because some drivers print them on
/// the program's standard error.
std::string build_options(cl_device_id device) {
  const std::string extensions = property<std::string>(device, CL_DEVICE_EXTENSIONS) + " ";
  const auto has = [&](const char* name) {
    return is_gpu(device) && extensions.find(name) != std::string::npos;
  };
  if (has("cl_intel_subgroups "))
    return "-cl-std=CL1.2 -w -DSUB_GROUP_SHUFFLE=intel_sub_group_shuffle";
  if (has("cl_khr_subgroup_shuffle ") &&
      property<std::string>(device, CL_DEVICE_VERSION).starts_with("OpenCL 3."))
    return "-cl-std=CL3.0 -w -DSUB_GROUP_SHUFFLE=sub_group_shuffle";
  return "-cl-std=CL1.2 -w";
}

bool means_no_room(cl_int status) {
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY;
}

void check(cl_int status, std::string_view doing) {
  if (status == CL_SUCCESS) return;
  fail(means_no_room(status) ? ErrorKind::memory : ErrorKind::device,
       "OpenCL failed to {} (error {})", doing, status);
}

cl_command_queue queue(void* stream) { return static_cast<cl_command_queue>(stream); }

cl_mem memory(const Buffer& buffer) {
  return buffer ? static_cast<cl_mem>(buffer.allocation->block.handle) : nullptr;
}

/// OpenCL cannot pass a pointer into the middle of a buffer. So each GLOBAL parameter of a kernel
/// gains a byte offset after it, which the kernel adds first thing. Lines stay where they were.
std::string with_buffer_offsets(const std::string& source) {
  static const std::regex kernel(R"(\n([A-Z]+_)?KERNEL \w+\([^{]*\{)");
  static const std::regex buffer(R"((GLOBAL [\w ]+\*) (\w+))");
  std::string result;
  auto rest = source.begin();
  for (std::smatch head; std::regex_search(rest, source.end(), head, kernel);
       rest = head[0].second) {
    result += head.prefix().str() + std::regex_replace(head.str(), buffer, "$1 $2, i64 $2_at");
    for (std::sregex_iterator p(head[0].first, head[0].second, buffer), end; p != end; ++p) {
      result += p->format(" $2 = ($1)((GLOBAL u8*)$2 + $2_at);");
    }
  }
  return result.append(rest, source.end());
}

class OpenClDriver final : public Driver {
 public:
  explicit OpenClDriver(cl_device_id device) : device_(device) {}

  void* context() override {
    std::call_once(opened_, [&] {
      cl_int status = CL_SUCCESS;
      context_ = api.clCreateContext(nullptr, 1, &device_, nullptr, nullptr, &status);
      check(status, "open the device");
      for (cl_command_queue* const made : {&queue_, &allocation_queue_}) {
        *made = api.clCreateCommandQueue(context_, device_, 0, &status);
        check(status, "create a queue");
      }
      finish_at_exit(queue_);
    });
    return context_;
  }

  void* default_stream() override {
    context();
    return queue_;
  }

  void check_stream(void* stream) override {
    void* owner = nullptr;
    cl_command_queue_properties properties = 0;
    api.clGetCommandQueueInfo(queue(stream), CL_QUEUE_CONTEXT, sizeof owner,
                              static_cast<void*>(&owner), nullptr);
    api.clGetCommandQueueInfo(queue(stream), CL_QUEUE_PROPERTIES, sizeof properties, &properties,
                              nullptr);
    if (owner != context() || (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
      fail(ErrorKind::value, "the stream must be an in-order queue of the device's native_context");
    }
  }

  /// A driver may put off finding the memory until its first use, and then fail where we can no
  /// longer make room, or abort. A buffer of host memory is made at once, and any other is moved to
  /// the device now.
  void* allocate(int64_t bytes) override {
    context();
    cl_int status = CL_SUCCESS;
    const cl_mem_flags flags = CL_MEM_READ_WRITE | (is_host_ ? CL_MEM_ALLOC_HOST_PTR : 0);
    cl_mem buffer = api.clCreateBuffer(context_, flags, bytes, nullptr, &status);
    if (status == CL_SUCCESS && !is_host_) {
      status = api.clEnqueueMigrateMemObjects(allocation_queue_, 1, &buffer,
                                              CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, nullptr,
                                              nullptr);
      if (status == CL_SUCCESS) status = api.clFinish(allocation_queue_);
      if (status != CL_SUCCESS) api.clReleaseMemObject(buffer);
    }
    if (means_no_room(status) || status == CL_OUT_OF_RESOURCES) return nullptr;
    check(status, "allocate");
    return buffer;
  }

  void free(void* handle) noexcept override { api.clReleaseMemObject(static_cast<cl_mem>(handle)); }

  int64_t capacity(void* handle) override {
    size_t bytes = 0;
    check(api.clGetMemObjectInfo(static_cast<cl_mem>(handle), CL_MEM_SIZE, sizeof bytes, &bytes,
                                 nullptr),
          "inspect the buffer");
    return static_cast<int64_t>(bytes);
  }

  void upload(void* stream, const Buffer& to, const void* from, int64_t bytes) override {
    check(api.clEnqueueWriteBuffer(queue(stream), memory(to), CL_TRUE, to.offset, bytes, from, 0,
                                   nullptr, nullptr),
          "copy to the device");
  }

  void download(void* stream, void* to, const Buffer& from, int64_t bytes) override {
    check(api.clEnqueueReadBuffer(queue(stream), memory(from), CL_TRUE, from.offset, bytes, to, 0,
                                  nullptr, nullptr),
          "copy from the device");
  }

  Event record(void* stream) override {
    cl_event marker = nullptr;
    check(api.clEnqueueMarkerWithWaitList(queue(stream), 0, nullptr, &marker), "record an event");
    Event event(marker, api.clReleaseEvent);
    check(api.clFlush(queue(stream)), "start its work");
    return event;
  }

  void wait(void* stream, const Event& event) override {
    auto* const marker = static_cast<cl_event>(event.get());
    check(api.clEnqueueBarrierWithWaitList(queue(stream), 1, &marker, nullptr), "order two queues");
  }

  bool reached(const Event& event) override {
    cl_int state = CL_COMPLETE;
    api.clGetEventInfo(static_cast<cl_event>(event.get()), CL_EVENT_COMMAND_EXECUTION_STATUS,
                       sizeof state, &state, nullptr);
    return state <= CL_COMPLETE;
  }

  void synchronize(const Event& event) override {
    auto* const marker = static_cast<cl_event>(event.get());
    check(api.clWaitForEvents(1, &marker), "finish its work");
  }

  std::string compiler() override {
    return fmt::format("{}, driver {}, {}", property<std::string>(device_, CL_DEVICE_VERSION),
                       property<std::string>(device_, CL_DRIVER_VERSION), build_options(device_));
  }

  std::string compile(const std::string& source, int registers) override {
    context();
    const std::string text = with_buffer_offsets(source);
    const char* start = text.c_str();
    cl_int status = CL_SUCCESS;
    const OwnedProgram program(api.clCreateProgramWithSource(context_, 1, &start, nullptr, &status),
                               api.clReleaseProgram);
    check(status, "read a program");
    if (!build(program, registers)) {
      fail(ErrorKind::device, "OpenCL failed to compile:\n{}", build_log(program));
    }

    size_t size = 0;
    check(api.clGetProgramInfo(program.get(), CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr),
          "measure a program");
    std::string binary(size, '\0');
    void* target = binary.data();
    check(api.clGetProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof target,
                               static_cast<void*>(&target), nullptr),
          "save a program");
    return binary;
  }

  void* load(const std::string& binary, int registers) override {
    context();
    const size_t size = binary.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    OwnedProgram program(
        api.clCreateProgramWithBinary(context_, 1, &device_, &size, &bytes, nullptr, nullptr),
        api.clReleaseProgram);
    return program && build(program, registers) ? program.release() : nullptr;
  }

  void* kernel(void* module, const char* name) override {
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = api.clCreateKernel(static_cast<cl_program>(module), name, &status);
    check(status, fmt::format("find the kernel {}", name));
    return kernel;
  }

  void launch(void* stream, const Command& command) override {
    const auto [kernel, groups, group_size, arguments] = command;
    cl_uint index = 0;
    const auto pass = [&](size_t size, const void* value) {
      check(api.clSetKernelArg(static_cast<cl_kernel>(command.kernel), index++, size, value),
            "pass an argument");
    };
    for (const Argument& argument : arguments) {
      if (const auto* buffer = std::get_if<const Buffer*>(&argument)) {
        const void* const handle = memory(**buffer);
        pass(sizeof handle, static_cast<const void*>(&handle));
        pass(sizeof(int64_t), &(*buffer)->offset);
      } else if (const auto* element = std::get_if<Element>(&argument)) {
        pass(element->size, element->bytes.data());
      } else {
        pass(std::get<LocalBytes>(argument).bytes, nullptr);
      }
    }
    const size_t local = group_size;
    const size_t global = local * groups;
    check(api.clEnqueueNDRangeKernel(queue(stream), static_cast<cl_kernel>(kernel), 1, nullptr,
                                     &global, &local, 0, nullptr, nullptr),
          "launch a kernel");
  }

 private:
  using OwnedProgram = std::unique_ptr<_cl_program, decltype(api.clReleaseProgram)>;

  bool build(const OwnedProgram& program, int registers) {
    std::string options = build_options(device_);
    if ((property<cl_device_fp_config>(device_, CL_DEVICE_SINGLE_FP_CONFIG) &
         CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0) {
      options += " -cl-fp32-correctly-rounded-divide-sqrt";
    }
    if (nvidia_architecture(device_) > 0) {
      options += fmt::format(" -cl-nv-maxrregcount={}", registers);
    }
    return api.clBuildProgram(program.get(), 1, &device_, options.c_str(), nullptr, nullptr) ==
           CL_SUCCESS;
  }

  std::string build_log(const OwnedProgram& program) {
    size_t size = 0;
    api.clGetProgramBuildInfo(program.get(), device_, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    std::string log(size, '\0');
    api.clGetProgramBuildInfo(program.get(), device_, CL_PROGRAM_BUILD_LOG, size, log.data(),
                              nullptr);
    return log;
  }

  cl_device_id device_;
  bool is_host_ = (property<cl_device_type>(device_, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
  std::once_flag opened_;
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
  cl_command_queue allocation_queue_ = nullptr;  ///< So that an allocation waits for no work.
};

}  // namespace

std::unique_ptr<Driver> make_driver(cl_device_id device) {
  return std::make_unique<OpenClDriver>(device);
}

}  // namespace sparsum::gpu::opencl
