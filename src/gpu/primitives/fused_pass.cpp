#include "gpu/primitives/fused_pass.hpp"

#include <algorithm>
#include <deque>

#include "core/math.hpp"
#include "gpu/primitives/copy.hpp"
#include "gpu/runtime/runtime.hpp"

namespace sparsum::gpu {
namespace {

constexpr int64_t fused_items_per_thread = 4;
/// A fused pass with sums has at most this many work-groups for each compute unit, so that their
/// reduction trees cost little.
constexpr int64_t groups_per_unit = 8;

/// A fused pass's launches, with their arguments at hand.
class Launches {
 public:
  explicit Launches(const FusedPass& fused)
      : fused_(fused), device_(device_of(fused.stop_flag.buffer)) {
    const int64_t sums = std::ssize(fused.summands);
    const DType dtype = sums > 0 ? fused.totals.dtype : DType::int32;
    groups_ = ceil_div(std::max<int64_t>(fused.count, 1),
                       device_.traits().group_size * fused_items_per_thread);
    if (sums > 0) groups_ = std::min(groups_, device_.traits().compute_units * groups_per_unit);
    const bool has_partials = sums > 0 && groups_ > 1;
    if (has_partials) partials_ = device_.allocate(groups_ * sums * size_of(dtype));
    if (has_partials && device_.traits().has_device_fences) {
      arrivals_ = device_.allocate<int32_t>(1);
      fill(Dense::vector(arrivals_, 1, DType::int32), Element::of(int32_t{0}));
    }

    const Buffer* const stop_flag = &fused_.stop_flag.buffer;
    const Buffer* const totals = &fused_.totals.buffer;
    pass_arguments_ = {stop_flag,
                       totals,
                       &partials_,
                       &arrivals_,
                       Element::of(fused.count),
                       Element::of(static_cast<int32_t>(fused.backwards))};
    join_arguments_ = {stop_flag, totals, &partials_, Element::of(groups_)};

    Program program{"fused_pass"};
    program.constant("ITEMS", fused_items_per_thread).constant("SUMS", sums).type("Sum", dtype);
    program.constant("JOINS", arrivals_ ? 1 : 0)
        .constant("HAS_EPILOGUE", fused.epilogue.empty() ? 0 : 1);
    program.define({"#define ZERO " + kernel_literal({}, dtype) + "\n"});
    if (sums > 0) program.function("add", binary("plus", dtype), dtype);
    program.define(print("compute", fused_));
    if (!fused.epilogue.empty()) program.define(print("epilogue", fused_.epilogue_pass()));
    module_ = &device_.load(program);
  }

  void run() {
    device_.launch(*module_, "fused_pass", groups(groups_), pass_arguments_);
    if (partials_ && !arrivals_) device_.launch(*module_, "join_sums", groups(1), join_arguments_);
  }

 private:
  /// Also gives both kernels the arguments that the text reads.
  KernelText print(std::string_view name, const FusedPass& fused) {
    const auto pass = [&](const Argument& argument) {
      pass_arguments_.push_back(argument);
      join_arguments_.push_back(argument);
    };
    return print_pass(name, fused, pass,
                      [&](const Buffer& buffer) { pass(&buffers_.emplace_back(buffer)); });
  }

  FusedPass fused_;
  GpuRuntime& device_;
  Module* module_;
  int64_t groups_;
  Buffer partials_;  ///< The sums of each group, if there are several.
  Buffer arrivals_;  ///< Counts the groups that have finished, if the last one adds up the sums.
  std::deque<Buffer> buffers_;
  std::vector<Argument> pass_arguments_;
  std::vector<Argument> join_arguments_;
};

}  // namespace

PreparedPass prepare(const FusedPass& fused) {
  return [launches = std::make_shared<Launches>(fused)] { launches->run(); };
}

}  // namespace sparsum::gpu
