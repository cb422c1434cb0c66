#include "gpu/runtime/sequence.hpp"

#include <algorithm>
#include <utility>

namespace sparsum::gpu {
namespace {

/// Making a graph takes about as long as this many runs of the list.
constexpr int64_t runs_before_graph = 4;

thread_local Sequence* recording_sequence = nullptr;

}  // namespace

Sequence* Sequence::recording() { return recording_sequence; }

void Sequence::run() {
  // A sequence within another becomes a part of it.
  if (!is_replayable_ || recording_sequence != nullptr) return work_();
  if (runs_ == 0) return record();
  if (++runs_ == runs_before_graph) make_graph();
  if (graph_ && !device_.is_observed() && !device_.is_capturing()) {
    return device_.enqueue(used_, graph_);
  }
  for (const auto& [module, kernel, grid, arguments] : launches_) {
    device_.launch(*module, kernel, grid, arguments);
  }
}

void Sequence::record() {
  const auto stop = [](Sequence* sequence) {
    recording_sequence = nullptr;
    if (sequence->runs_ > 0 && sequence->is_replayable_) return;
    sequence->launches_.clear();
    sequence->used_.clear();
    sequence->buffers_.clear();
  };
  const std::unique_ptr<Sequence, decltype(stop)> scope(recording_sequence = this);
  work_();
  runs_ = 1;
}

void Sequence::note(Module& module, const char* kernel, Grid grid,
                    std::span<const Argument> arguments) {
  if (&module.runtime() != &device_) return give_up();
  Launch& launch =
      launches_.emplace_back(Launch{&module, kernel, grid, {arguments.begin(), arguments.end()}});
  for (Argument& argument : launch.arguments) {
    const auto* const given = std::get_if<const Buffer*>(&argument);
    if (given == nullptr) continue;
    const Buffer& buffer = **given;
    const bool is_new = std::ranges::count(buffers_, buffer.allocation, &Buffer::allocation) == 0;
    argument = &buffers_.emplace_back(buffer);
    if (is_new) used_.push_back(argument);
  }
}

void Sequence::make_graph() {
  std::vector<Command> commands;
  commands.reserve(launches_.size());
  for (const auto& [module, kernel, grid, arguments] : launches_) {
    commands.push_back(device_.command(*module, kernel, grid, arguments));
  }
  if (!commands.empty()) graph_ = device_.driver().make_graph(commands);
}

}  // namespace sparsum::gpu
