#include "algebra/interpreter.hpp"

#include <algorithm>
#include <numeric>

#include "core/math.hpp"

namespace sparsum {
namespace {

using Form = Expr::Form;

template <class T, class Index>
FOR_WIDEST_VECTORS void gather_contiguous(const T* from, const Index* indices, int64_t count,
                                          T* to) {
  Index least = 0;
  for (int64_t n = 0; n < count; ++n) least = std::min(least, indices[n]);
  if (least < 0) {
    const T zero{};
    for (int64_t n = 0; n < count; ++n) to[n] = *(indices[n] < 0 ? &zero : from + indices[n]);
    return;
  }
#pragma GCC unroll 8
  for (int64_t n = 0; n < count; ++n) to[n] = from[indices[n]];
}

template <class T, class Index>
void gather(const Dense& vector, const void* indices, int64_t count, T* to) {
  const T* const from = vector.buffer.as<const T>();
  const int64_t stride = vector.strides[0];
  if (stride == 1) return gather_contiguous(from, static_cast<const Index*>(indices), count, to);
  for (int64_t n = 0; n < count; ++n) {
    const int64_t index = static_cast<const Index*>(indices)[n];
    to[n] = index < 0 ? T{} : from[index * stride];
  }
}

/// Fills `to` with `count` copies of the element, unless the `copies` from the last batch will do.
/// A solver's scalars stay the same from batch to batch.
template <class T>
const T* broadcast(const T& element, int64_t count, T* to, int64_t& copies) {
  const auto bytes = [](const T& item) { return std::as_bytes(std::span(&item, 1)); };
  if (count <= copies && std::ranges::equal(bytes(element), bytes(*to))) return to;
  std::fill_n(to, count, element);
  copies = count;
  return to;
}

/// Like `std::lower_bound`, but without a branch on the items, which would be mispredicted.
int64_t first_not_below(const int32_t* items, int64_t low, int64_t high, int32_t key) {
  if (low >= high) return low;
  for (int64_t length = high - low; length > 1; length -= length / 2) {
    low += length / 2 * int64_t{items[low + length / 2 - 1] < key};
  }
  return low + int64_t{items[low] < key};
}

/// Keys mostly ascend within one range, so each search gallops from where the last one ended.
void search(const int32_t* items, const void* const* inputs, int64_t count, int64_t* to) {
  const auto* const begins = static_cast<const int64_t*>(inputs[0]);
  const auto* const ends = static_cast<const int64_t*>(inputs[1]);
  const auto* const keys = static_cast<const int32_t*>(inputs[2]);
  constexpr int64_t short_range = 32;
  int64_t low = 0;
  for (int64_t n = 0; n < count; ++n) {
    int64_t high = ends[n];
    if (high - begins[n] > short_range && n > 0 && begins[n] == begins[n - 1] &&
        high == ends[n - 1] && keys[n] >= keys[n - 1]) {
      int64_t step = 1;
      for (; low + step <= high && items[low + step - 1] < keys[n]; step *= 2) low += step;
      high = std::min(high, low + step - 1);
    } else {
      low = begins[n];
    }
    low = first_not_below(items, low, high, keys[n]);
    to[n] = low < ends[n] && items[low] == keys[n] ? low : -1;
  }
}

FOR_EACH_PROCESSOR void count_from(int64_t first, int64_t count, int64_t* to) {
  std::iota(to, to + count, first);
}

FOR_EACH_PROCESSOR void to_truth(const uint8_t* bytes, int64_t count, uint8_t* to) {
#pragma omp simd
  for (int64_t n = 0; n < count; ++n) to[n] = bytes[n] != 0 ? 1 : 0;
}

FOR_EACH_PROCESSOR void rank(const uint32_t* words, const int64_t* ranks, const int64_t* indices,
                             int64_t count, int64_t* to) {
  for (int64_t n = 0; n < count; ++n) {
    const auto index = static_cast<uint64_t>(indices[n]);
    to[n] = ranks[index / 32] + std::popcount(words[index / 32] & ((1U << index % 32) - 1));
  }
}

}  // namespace

Loop loop_of(const Expr::Node& node) {
  if (node.form == Form::cast) return cast_loop(node.dtype, node.inputs[0].dtype());
  if (node.form == Form::choice) return choice_loop(node.dtype);
  return node.form == Form::call ? node.primitive->on(node.inputs[0].dtype()).loop : nullptr;
}

Interpreter::Interpreter(const Expr& expr, int64_t capacity) : term_(expr) {
  const std::vector<Step> steps = steps_of(expr);
  // The extra cache line keeps the CPU from confusing one step's loads with another's stores.
  const auto bytes_of = [&](const Step& s) {
    return round_up(capacity * size_of(s.expr.dtype()), 64) + 64;
  };
  int64_t bytes = 0;
  for (const Step& step : steps) bytes += bytes_of(step);
  memory_ = std::make_unique_for_overwrite<std::byte[]>(bytes);  // NOLINT(modernize-avoid-c-arrays)
  program_.reserve(steps.size());
  std::byte* room = memory_.get();
  for (const Step& step : steps) {
    program_.push_back({&*step.expr, loop_of(*step.expr), step.inputs, room, room});
    if (step.expr.is_constant()) {
      dispatch(step.expr.dtype(), [&]<class T>() {
        std::fill_n(reinterpret_cast<T*>(room), capacity, step.expr->value.as<T>());
      });
    }
    room += bytes_of(step);
  }
  absorb_products();
}

/// Fuses a + b · c, which is most of a solver's work, into one loop that streams all three inputs.
void Interpreter::absorb_products() {
  const auto readers_of = [&](size_t n) {
    int64_t readers = 0;
    for (const Instruction& step : program_) readers += std::ranges::count(step.inputs, n);
    return readers;
  };
  for (Instruction& step : program_) {
    if (step.node->form != Form::call || step.node->inputs.size() != 2) continue;
    Instruction& product = program_[step.inputs[1]];
    if (product.node->form != Form::call || product.node->primitive->name != "times") continue;
    const Loop both = product_loop(*step.node->primitive, product.node->dtype);
    if (both == nullptr || readers_of(step.inputs[1]) > 1) continue;
    step.loop = both;
    step.inputs = {step.inputs[0], product.inputs[0], product.inputs[1]};
    product.node = nullptr;
  }
}

const void* Interpreter::run_at(int64_t row, int64_t column, int64_t count, void* to) {
  place_ = {row, column};
  operands_ = {to};
  return run(count, to);
}

const void* Interpreter::run_on(const void* x, const void* y, int64_t count, void* to) {
  operands_ = {x, y};
  return run(count, to);
}

const void* Interpreter::run(int64_t count, void* to) {
  for (Instruction& step : program_) {
    if (step.node == nullptr || step.node->form <= Form::scalar) continue;
    void* const room = to != nullptr && &step == &program_.back() ? to : step.room;
    const std::array inputs = {program_[step.inputs[0]].result, program_[step.inputs[1]].result,
                               program_[step.inputs[2]].result};
    if (step.loop != nullptr) step.loop(count, inputs.data(), room);
    step.result = step.loop != nullptr ? room : fetch(step, inputs.data(), count, room);
  }
  const void* const result = program_.back().result;
  return to == nullptr || to == result ? result
                                       : std::memcpy(to, result, count * size_of(term_.dtype()));
}

/// Loads a step's values. Values that are already contiguous in memory are used in place.
const void* Interpreter::fetch(Instruction& step, const void* const* inputs, int64_t count,
                               void* room) const {
  const Expr::Node& node = *step.node;
  auto* const indices = static_cast<int64_t*>(room);
  if (node.form == Form::variable) {
    if (node.variable <= Variable::y) return operands_[static_cast<size_t>(node.variable)];
    if (node.variable == Variable::row) count_from(place_[0], count, indices);
    if (node.variable == Variable::column) std::fill_n(indices, count, place_[1]);
    return room;
  }
  const Dense& array = node.arrays[0];
  if (node.form == Form::search) {
    search(array.buffer.as<const int32_t>(), inputs, count, indices);
    return room;
  }
  if (node.form == Form::rank) {
    rank(array.buffer.as<const uint32_t>(), node.arrays[1].buffer.as<const int64_t>(),
         static_cast<const int64_t*>(inputs[0]), count, indices);
    return room;
  }
  const auto load = [&]<class T>() -> const void* {
    T* const to = static_cast<T*>(room);
    if (node.form == Form::at) {
      node.inputs[0].dtype() == DType::int32 ? gather<T, int32_t>(array, inputs[0], count, to)
                                             : gather<T, int64_t>(array, inputs[0], count, to);
      return to;
    }
    const auto [down, across] = array.strides;
    const T* const first = array.buffer.as<const T>() + place_[0] * down + place_[1] * across;
    if (down == 1) return first;
    if (down == 0 && room == step.room) return broadcast(*first, count, to, step.copies);
    if (down == 0) return std::fill_n(to, count, *first) - count;
    for (int64_t n = 0; n < count; ++n) to[n] = first[n * down];
    return to;
  };
  if (node.dtype != DType::boolean) return dispatch(node.dtype, load);
  // In a user's array of bools, any byte but zero is true.
  const auto* const bytes = static_cast<const uint8_t*>(load.operator()<uint8_t>());
  to_truth(bytes, count, static_cast<uint8_t*>(room));
  return room;
}

}  // namespace sparsum
