#include "gpu/runtime/opencl/runtime.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "core/machine.hpp"
#include "gpu/runtime/library.hpp"
#include "gpu/runtime/opencl/driver.hpp"
#include "gpu/runtime/runtime.hpp"

namespace sparsum::gpu::opencl {
namespace {

/// OpenCL promises this much local memory, and the kernels are sized for no more than CUDA's.
constexpr int64_t least_local_bytes = 32 << 10;
constexpr int64_t most_local_bytes = 48 << 10;
/// A larger cache is a server CPU's, and shared with whatever else runs there.
constexpr int64_t most_cache_bytes = 64 << 20;
/// A smaller cache is a first-level one, which AMD's driver reports. The last is then unknown.
constexpr int64_t least_cache_bytes = 256 << 10;

/// Runs one of OpenCL's count-then-fill queries.
template <class T, class Query>
std::vector<T> list(const Query& query) {
  cl_uint count = 0;
  if (query(0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<T> items(count);
  if (count > 0 && query(count, items.data(), nullptr) != CL_SUCCESS) return {};
  return items;
}

int64_t size(cl_device_id device, cl_device_info name) {
  return static_cast<int64_t>(property<cl_ulong>(device, name));
}

Traits traits_of(cl_device_id device) {
  const size_t group =
      std::min<size_t>(property<size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE), 256);
  const int architecture = nvidia_architecture(device);
  Traits traits{
      .group_size = static_cast<int>(std::bit_floor(group)),
      .nvidia = architecture >= oldest_ptx_architecture ? architecture : 0,
      .local_bytes = std::min(size(device, CL_DEVICE_LOCAL_MEM_SIZE), most_local_bytes),
      .cache_bytes = std::min(size(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE), most_cache_bytes),
      .compute_units = property<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS),
      .has_wide_atomics =
          architecture > 0 || property<std::string>(device, CL_DEVICE_EXTENSIONS)
                                      .find("cl_khr_int64_extended_atomics") != std::string::npos};
  if (traits.cache_bytes < least_cache_bytes) traits.cache_bytes = 0;
  // NVIDIA reports its first-level caches here. Since Ampere, the second level has about 384 KiB
  // or more for each multiprocessor.
  if (traits.nvidia != 0) traits.cache_bytes = traits.compute_units * (384 << 10);
  traits.has_device_fences = traits.nvidia != 0;
  return traits;
}

bool usable(cl_device_id device, const Traits& traits) {
  return property<cl_bool>(device, CL_DEVICE_AVAILABLE) != 0 &&
         property<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) != 0 &&
         traits.group_size >= warp_size && traits.local_bytes >= least_local_bytes;
}

/// PoCL 7 may repeat a load after a barrier in place of keeping its value, and then sees what other
/// threads have written since. Any kernel with barriers can go wrong that way. PoCL reads its
/// switch for this from the environment whenever it compiles.
void avoid_known_faults(cl_platform_id platform) {
  std::array<char, 256> text{};
  api.clGetPlatformInfo(platform, CL_PLATFORM_VERSION, text.size() - 1, text.data(), nullptr);
  if (std::string_view(text.data()).find("PoCL 7.") == std::string_view::npos) return;
  if (setenv("POCL_PREGION_VALUE_REMAT", "0", 1) != 0) throw std::bad_alloc();
}

DeviceInfo info_of(cl_device_id device, size_t index, const Traits& traits) {
  const bool integrated = property<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
  return {.kind = DeviceKind::opencl,
          .name = fmt::format("opencl:{}", index),
          .model = property<std::string>(device, CL_DEVICE_NAME),
          .memory = std::min(size(device, CL_DEVICE_GLOBAL_MEM_SIZE),
                             is_gpu(device) ? INT64_MAX : usable_memory()),
          .largest_allocation = size(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
          .has_float64 = property<cl_device_fp_config>(device, CL_DEVICE_DOUBLE_FP_CONFIG) != 0,
          .gpu_rank = is_gpu(device) ? traits.compute_units * (integrated ? 1 : 1024) : 0};
}

}  // namespace

Discovery discover() try {
  // What is preloaded comes first, as it would if we linked: Oclgrind's command does that.
  const bool is_there = dlsym(RTLD_DEFAULT, "clGetPlatformIDs") != nullptr;
  void* const library = is_there ? dlopen(nullptr, RTLD_NOW) : open_library("libOpenCL.so.1");
  if (library == nullptr) throw Unavailable("the OpenCL loader (libOpenCL.so.1) is not installed");
#define SPARSUM_RESOLVE_OPENCL(name) resolve(library, #name, api.name);
  SPARSUM_OPENCL_FUNCTIONS(SPARSUM_RESOLVE_OPENCL)
#undef SPARSUM_RESOLVE_OPENCL

  const auto platforms = list<cl_platform_id>(api.clGetPlatformIDs);
  if (platforms.empty()) throw Unavailable("the OpenCL loader finds no driver");
  Discovery found;
  // This comes before any driver has started the threads that read the environment.
  std::ranges::for_each(platforms, avoid_known_faults);
  for (cl_platform_id platform : platforms) {
    for (cl_device_id device : list<cl_device_id>([&](auto... query) {
           return api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, query...);
         })) {
      const Traits traits = traits_of(device);
      if (!usable(device, traits)) continue;
      found.runtimes.push_back(new GpuRuntime(info_of(device, found.runtimes.size(), traits),
                                              traits, make_driver(device)));
    }
  }
  if (found.runtimes.empty()) {
    throw Unavailable("no OpenCL device has a compiler, groups of 32 and 32 KiB of local memory");
  }
  return found;
} catch (const Unavailable& reason) {
  return {.why_none = reason.what()};
}

}  // namespace sparsum::gpu::opencl
