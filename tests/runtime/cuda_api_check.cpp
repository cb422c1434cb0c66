// Holds Sparsum's declarations of CUDA against NVIDIA's headers. It only has to compile.
#include <cuda.h>
#include <nvrtc.h>

#include <string_view>
#include <type_traits>

#include "gpu/runtime/cuda/api.hpp"

namespace sparsum::gpu::cuda {
namespace {

/// Whether the two are passed alike: opaque handles as pointers, and enums as integers.
template <class Ours, class Theirs>
consteval bool alike() {
  if constexpr (std::is_same_v<Ours, Handle>) {
    return std::is_pointer_v<Theirs>;
  } else if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>) {
    return alike<std::remove_cv_t<std::remove_pointer_t<Ours>>,
                 std::remove_cv_t<std::remove_pointer_t<Theirs>>>();
  } else if constexpr (std::is_enum_v<Theirs>) {
    return std::is_integral_v<Ours> && sizeof(Ours) == sizeof(Theirs);
  } else {
    return std::is_same_v<Ours, Theirs>;
  }
}

template <class... Ours, class Result, class... Theirs>
consteval bool same_call(Status (* /*ours*/)(Ours...), Result (* /*theirs*/)(Theirs...)) {
  return alike<Status, Result>() && (alike<Ours, Theirs>() && ...);
}

// NVIDIA's header turns a name into its current symbol with a macro.
#define EXPANDED_TEXT(name) TEXT(name)
#define TEXT(name) #name
#define CHECK_FUNCTION(name, symbol, ...)                          \
  static_assert(std::string_view(EXPANDED_TEXT(name)) == #symbol); \
  static_assert(same_call(static_cast<Status (*)(__VA_ARGS__)>(nullptr), &(::name)));
SPARSUM_CUDA_FUNCTIONS(CHECK_FUNCTION)
SPARSUM_LATER_CUDA_FUNCTIONS(CHECK_FUNCTION)
SPARSUM_CUDA_GRAPH_FUNCTIONS(CHECK_FUNCTION)
SPARSUM_NVRTC_FUNCTIONS(CHECK_FUNCTION)

#define CHECK_STRUCT(ours, member, theirs, their_member) \
  static_assert(sizeof(ours) == sizeof(theirs) &&        \
                offsetof(ours, member) == offsetof(theirs, their_member))
CHECK_STRUCT(LaunchAttribute, value, CUlaunchAttribute, value);
CHECK_STRUCT(LaunchConfig, attribute_count, CUlaunchConfig, numAttrs);
CHECK_STRUCT(KernelNode, parameters, CUDA_KERNEL_NODE_PARAMS, kernelParams);
CHECK_STRUCT(GraphEdge, type, CUgraphEdgeData, type);

#define CHECK_CONSTANT(name, theirs, value) static_assert((name) == (theirs));
SPARSUM_CUDA_CONSTANTS(CHECK_CONSTANT)

}  // namespace
}  // namespace sparsum::gpu::cuda
