#include "ops/primitives/combine.hpp"

#include "cpu/primitives/combine.hpp"
#include "gpu/primitives/combine.hpp"
#include "ops/base/backend.hpp"

namespace sparsum {

void combine_into(const Dense& to, const Dense& places, const Expr& items, Combine op) {
  if (places.size() == 0) return;
  ON_BACKEND(to.runtime(), combine_into(to, places, items.as(to.dtype), op == Combine::plus));
}

}  // namespace sparsum
