#include "gpu/triangular/levels.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/math.hpp"
#include "gpu/primitives/copy.hpp"
#include "gpu/primitives/sort.hpp"

namespace sparsum::gpu {
namespace {

template <class T>
std::vector<T> downloaded(const Buffer& buffer, int64_t count) {
  std::vector<T> items(count);
  if (count > 0) buffer.runtime().download(items.data(), buffer, count * int64_t{sizeof(T)});
  return items;
}

/// A device whose work-groups cannot wait would need a launch and a wait for each level.
void find_levels_on_host(const Triangle& triangle, const Dense& to) {
  const auto columns = downloaded<int32_t>(triangle.csr.columns, triangle.csr.nnz);
  const auto begins = downloaded<int64_t>(triangle.begins.buffer, triangle.csr.rows);
  const auto ends = downloaded<int64_t>(triangle.ends.buffer, triangle.csr.rows);
  std::vector<int32_t> levels(triangle.csr.rows);
  for (int64_t step = 0; step < triangle.csr.rows; ++step) {
    const int64_t row = triangle.row_at(step);
    for (int64_t p = begins[row]; p < ends[row]; ++p) {
      levels[row] = std::max(levels[row], levels[columns[p]] + 1);
    }
  }
  to.runtime().upload(to.buffer, levels.data(), to.bytes());
}

Dense level_of_each_row(const Triangle& triangle) {
  GpuRuntime& device = device_of(triangle.csr.offsets);
  const int64_t order = triangle.csr.rows;
  const Dense room = Dense::allocate(device, {order + 1}, DType::int32);
  const Dense levels = room.slice(0, order);
  if (device.traits().groups_may_wait()) {
    fill(room, Element::of(int32_t{-1}));
    device.load(Program{"levels"}.registers(40))
        .launch("find_levels", threads(order), triangle.csr.columns, triangle.begins.buffer,
                triangle.ends.buffer, static_cast<int32_t>(order), triangle.is_lower,
                room.slice(order, order + 1).buffer, levels.buffer);
  } else {
    find_levels_on_host(triangle, levels);
  }
  return levels;
}

/// What the host needs to know of a triangle and of the other one. See layout.cl.
struct Survey {
  int64_t deepest;
  int64_t longest_whole;
  int64_t longest;
  int64_t longest_other;
  int64_t conflicts;
  int64_t entries;
  int64_t other_entries;
};

Survey joined(const Survey& x, const Survey& y) {
  return {std::max(x.deepest, y.deepest),     std::max(x.longest_whole, y.longest_whole),
          std::max(x.longest, y.longest),     std::max(x.longest_other, y.longest_other),
          std::max(x.conflicts, y.conflicts), x.entries + y.entries,
          x.other_entries + y.other_entries};
}

/// `other` may be null.
Survey survey_of(const Triangle& triangle, const Dense& levels, const Triangle* other) {
  GpuRuntime& device = device_of(levels.buffer);
  const Csr& a = triangle.csr;
  const int64_t lanes = other != nullptr ? in_warp(a.nnz / (2 * a.rows)) : 1;
  const int64_t count = std::min<int64_t>(ceil_div(a.rows * lanes, device.traits().group_size),
                                          int64_t{4} * device.traits().compute_units);
  const Buffer parts = device.allocate<Survey>(count);
  const Triangle& second = other != nullptr ? *other : triangle;
  layout_kernels(a).launch("survey", groups(count), a.offsets, a.columns, levels.buffer, a.rows,
                           static_cast<int32_t>(lanes), triangle.begins.buffer,
                           triangle.ends.buffer, other != nullptr, second.begins.buffer,
                           second.ends.buffer, parts);
  const auto surveys = downloaded<Survey>(parts, count);
  return std::accumulate(surveys.begin(), surveys.end(), Survey{}, joined);
}

Levels sorted_by(const Dense& levels, const Survey& survey) {
  SortItems sorted = sort(numbered(levels, DType::int32), bit_width(survey.deepest + 1));
  return {.rows = *sorted.payloads,
          .of_rows = std::move(sorted.keys),
          .count = survey.deepest + 1,
          .entries = survey.entries,
          .longest_row = survey.longest,
          .longest_whole_row = survey.longest_whole};
}

}  // namespace

Levels levels_of(const Triangle& triangle) {
  const Dense levels = level_of_each_row(triangle);
  return sorted_by(levels, survey_of(triangle, levels, nullptr));
}

std::pair<Levels, Levels> levels_of(const Triangle& lower, const Triangle& upper) {
  const Dense levels = level_of_each_row(lower);
  const Survey survey = survey_of(lower, levels, &upper);
  const Levels forward = sorted_by(levels, survey);
  // An upper triangle with fewer entries may need far fewer levels.
  if (survey.conflicts > 0 || survey.other_entries != survey.entries)
    return {forward, levels_of(upper)};
  Levels backward = forward;
  backward.is_reversed = true;
  backward.longest_row = survey.longest_other;
  return {forward, backward};
}

Module& layout_kernels(const Csr& pattern) {
  return device_of(pattern.offsets).load(Program{"layout"}.type("Offset", pattern.offset_type));
}

int64_t in_warp(int64_t lanes) {
  return static_cast<int64_t>(
      std::bit_ceil(static_cast<uint64_t>(std::clamp<int64_t>(lanes, 1, warp_size))));
}

}  // namespace sparsum::gpu
