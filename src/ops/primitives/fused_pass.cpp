#include "ops/primitives/fused_pass.hpp"

#include "cpu/primitives/fused_pass.hpp"
#include "cpu/primitives/projection.hpp"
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

PreparedPass prepare(const Projection& projection, const Dense& stop_flag) {
  if (stop_flag.runtime().is_cpu()) return cpu::prepare(projection);
  const Expr w = each(projection.w);
  Expr rest = w;
  std::vector<Expr> products;
  for (int k = 0; k < Projection::group_size; ++k) {
    Dense coefficient = projection.coefficients[k];
    coefficient.strides = {0, 0};
    rest = rest - each(coefficient) * each(projection.subtracted[k]);
    products.push_back(call("conj", {each(projection.measured[k])}) * w);
  }
  return prepare({projection.w.size(),
                  stop_flag,
                  {{w, rest}},
                  products,
                  projection.totals,
                  projection.backwards});
}

}  // namespace sparsum
