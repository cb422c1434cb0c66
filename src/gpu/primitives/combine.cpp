#include "gpu/primitives/combine.hpp"

#include "gpu/primitives/wide_atomics.hpp"

namespace sparsum::gpu {

void combine_into(const Dense& to, const Dense& places, const Expr& items, bool adds) {
  Program program{"wide_atomics", "combine_into"};
  with_atomics(program, to.buffer, to.dtype).type("Item", to.dtype).constant("ADDS", adds ? 1 : 0);
  device_of(to.buffer)
      .load(program.function("element", items))
      .launch("combine_into", threads(places.size()), to.buffer, places.buffer, places.size(),
              items);
}

}  // namespace sparsum::gpu
