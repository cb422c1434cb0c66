#include "ops/primitives/fused_pass.hpp"

#include "cpu/primitives/fused_pass.hpp"
#include "gpu/primitives/fused_pass.hpp"

namespace sparsum {

PreparedPass prepare(FusedPass fused) {
  for (auto* const stores : {&fused.stores, &fused.epilogue}) {
    for (auto& [to, value] : *stores) value = value.fitted(to.dtype());
  }
  for (Expr& summand : fused.summands) summand = summand.fitted(fused.totals.dtype);
  if (!fused.stop_flag.runtime().is_cpu()) return gpu::prepare(fused);
  if (fused.epilogue.empty()) return cpu::prepare(fused);
  return [pass = cpu::prepare(fused), epilogue = cpu::prepare(fused.epilogue_pass())] {
    pass();
    epilogue();
  };
}

}  // namespace sparsum
