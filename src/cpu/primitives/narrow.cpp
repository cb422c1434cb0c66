#include "cpu/primitives/narrow.hpp"

#include "core/narrow.hpp"
#include "core/parallel.hpp"

namespace sparsum::cpu {
namespace {

template <class To, class From>
FOR_EACH_PROCESSOR void convert_run(To* to, int64_t to_step, const From* from, int64_t from_step,
                                    int64_t count) {
  if (to_step == 1 && from_step == 1) {
    for (int64_t n = 0; n < count; ++n) to[n] = static_cast<To>(from[n]);
  } else {
    for (int64_t n = 0; n < count; ++n) to[n * to_step] = static_cast<To>(from[n * from_step]);
  }
}

template <class To, class From>
void convert_rows(const Dense& to, const Dense& from) {
  const bool is_one_run = to.shape[1] == 1 || (to.contiguous() && from.contiguous());
  const int64_t length = is_one_run ? to.size() : to.shape[1];
  const int along = to.shape[1] == 1 ? 0 : 1;
  parallel_ranges(to.size(), default_grain, [&](int64_t begin, int64_t end) {
    for (int64_t count = 0; begin < end; begin += count) {
      count = std::min(end - begin, length - begin % length);
      const auto place = [&](const Dense& x) {
        return begin / length * x.strides[0] + begin % length * x.strides[along];
      };
      convert_run(to.buffer.as<To>() + place(to), to.strides[along],
                  from.buffer.as<const From>() + place(from), from.strides[along], count);
    }
  });
}

}  // namespace

void convert(const Dense& to, const Dense& from) {
  if (to.dtype == from.dtype) return convert_rows<uint16_t, uint16_t>(to, from);
  if (to.dtype == DType::float16) return convert_rows<Float16, float>(to, from);
  if (to.dtype == DType::bfloat16) return convert_rows<Bfloat16, float>(to, from);
  if (from.dtype == DType::float16) return convert_rows<float, Float16>(to, from);
  convert_rows<float, Bfloat16>(to, from);
}

}  // namespace sparsum::cpu
