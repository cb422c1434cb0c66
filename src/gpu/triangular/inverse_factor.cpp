#include "gpu/triangular/inverse_factor.hpp"

#include "gpu/runtime/runtime.hpp"

namespace sparsum::gpu {

void compute(const InverseFactor& factor) {
  const auto& [a, g, pivots] = factor;
  Program program{"inverse_factor"};
  program.over(pivots.dtype).constant("LONGEST", longest_inverse_row);
  program.type("Offset", a.csr.offset_type).type("FactorOffset", g.csr.offset_type);
  device_of(pivots.buffer)
      .load(program)
      .launch("inverse_factor", threads(g.csr.rows), a.csr.offsets, a.csr.columns, a.values->buffer,
              g.csr.offsets, g.csr.columns, g.values->buffer, pivots.buffer, g.csr.rows);
}

}  // namespace sparsum::gpu
