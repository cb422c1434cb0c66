#include "cpu/primitives/combine.hpp"

#include "algebra/interpreter.hpp"
#include "core/dtype.hpp"
#include "core/parallel.hpp"
#include "cpu/primitives/atomics.hpp"

namespace sparsum::cpu {
namespace {

template <class T>
void combine_batch(T* to, std::span<const int32_t> places, const T* items, bool adds) {
  for (const int32_t place : places) __builtin_prefetch(to + place, 1);
  for (size_t n = 0; n < places.size();) {
    // A run of equal places takes one atomic operation.
    const int32_t place = places[n];
    T item = items[n];
    while (++n < places.size() && places[n] == place)
      item = adds ? item + items[n] : std::min(item, items[n]);
    if (adds) {
      add_to(to[place], item);
    } else {
      lower<false>(to[place], item);
    }
  }
}

}  // namespace

void combine_into(const Dense& to, const Dense& places, const Expr& items, bool adds) {
  parallel_ranges(places.size(), default_grain / 2, [&](int64_t begin, int64_t end) {
    Interpreter interpreter(items, std::min(Interpreter::batch, end - begin));
    for (; begin < end; begin += Interpreter::batch) {
      const int64_t count = std::min(Interpreter::batch, end - begin);
      const void* const batch = interpreter.run_at(begin, 0, count);
      dispatch(to.dtype, [&]<class T>() {
        if constexpr (!is_complex<T> && sizeof(T) > 1) {
          combine_batch(to.buffer.as<T>(),
                        std::span(places.buffer.as<const int32_t>() + begin, count),
                        static_cast<const T*>(batch), adds);
        }
      });
    }
  });
}

}  // namespace sparsum::cpu
