#include "gpu/runtime/cuda/launcher.hpp"

#include <memory_resource>
#include <regex>

#include "gpu/runtime/cuda/calls.hpp"

namespace sparsum::gpu::cuda {
namespace {

constexpr int first_with_early_starts = 90;
/// A kernel with more work-groups for each multiprocessor runs too long to gain from an early
/// start.
constexpr int64_t early_groups_per_unit = 16;

/// A command's arguments as CUDA takes them.
class Parameters {
 public:
  explicit Parameters(const Command& command)
      : addresses_(command.arguments.size(), &room_), pointers_(command.arguments.size(), &room_) {
    int64_t local_bytes = 0;
    for (size_t i = 0; i < pointers_.size(); ++i) {
      const Argument& argument = command.arguments[i];
      pointers_[i] = &addresses_[i];
      if (const auto* buffer = std::get_if<const Buffer*>(&argument)) {
        addresses_[i] = address(**buffer);
      } else if (const auto* element = std::get_if<Element>(&argument)) {
        pointers_[i] = const_cast<std::byte*>(element->bytes.data());
      } else {
        local_bytes = std::get<LocalBytes>(argument).bytes;
      }
    }
    dimensions_ = {static_cast<unsigned>(command.groups),     1, 1,
                   static_cast<unsigned>(command.group_size), 1, 1,
                   static_cast<unsigned>(local_bytes)};
  }

  const Dimensions& dimensions() const { return dimensions_; }
  void** pointers() { return pointers_.data(); }

 private:
  Dimensions dimensions_{};
  /// Only a kernel with very many arguments allocates.
  std::array<std::byte, 1024> bytes_;
  std::pmr::monotonic_buffer_resource room_{bytes_.data(), bytes_.size()};
  std::pmr::vector<Address> addresses_;
  std::pmr::vector<void*> pointers_;
};

}  // namespace

Launcher::Launcher(int architecture, int64_t compute_units)
    : most_early_groups_(architecture >= first_with_early_starts && has_graphs()
                             ? early_groups_per_unit * compute_units
                             : 0) {}

std::string Launcher::adapted(const std::string& source) const {
  static const std::regex head(R"(\n([A-Z]+_)?KERNEL \w+\([^{]*\{)");
  if (!starts_early()) return source;
  return std::regex_replace(
      source, head,
      R"($& asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");)");
}

void Launcher::launch(Handle stream, const Command& command) const {
  Parameters parameters(command);
  const Dimensions& d = parameters.dimensions();
  LaunchAttribute attribute{may_start_early, {1}};
  LaunchConfig config{d, stream, &attribute, 1};
  check(command.groups <= most_early_groups_
            ? api.cuLaunchKernelEx(&config, command.kernel, parameters.pointers(), nullptr)
            : api.cuLaunchKernel(command.kernel, d[0], d[1], d[2], d[3], d[4], d[5], d[6], stream,
                                 parameters.pointers(), nullptr),
        "launch a kernel");
}

Handle Launcher::instantiate(std::span<const Command> commands) const {
  constexpr std::string_view doing = "make a graph";
  Handle graph = nullptr;
  check(api.cuGraphCreate(&graph, 0), doing);
  const std::unique_ptr<void, Status (*)(Handle)> owner(graph, api.cuGraphDestroy);
  Handle previous = nullptr;
  for (const Command& command : commands) {
    Parameters parameters(command);
    KernelNode description{command.kernel, parameters.dimensions(), parameters.pointers()};
    Handle node = nullptr;
    check(api.cuGraphAddKernelNode(&node, graph, nullptr, 0, &description), doing);
    if (previous != nullptr) {
      GraphEdge edge{early_port, 0, early_edge};
      const bool is_early = command.groups <= most_early_groups_;
      check(api.cuGraphAddDependencies(graph, &previous, &node, is_early ? &edge : nullptr, 1),
            doing);
    }
    previous = node;
  }
  Handle executable = nullptr;
  check(api.cuGraphInstantiateWithFlags(&executable, graph, 0), doing);
  return executable;
}

}  // namespace sparsum::gpu::cuda
