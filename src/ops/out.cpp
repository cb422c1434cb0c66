#include "ops/out.hpp"

#include "core/error.hpp"
#include "ops/backend.hpp"
#include "ops/copy.hpp"
#include "ops/operands.hpp"

namespace sparsum {

const Dense& values_to_rewrite(const Matrix& out, const Csr& pattern, DType dtype) {
  require_same_device("the result", pattern.runtime(), "out", out.runtime());
  if (!out.values || out.values->dtype != dtype) {
    fail(ErrorKind::type, "the result is {}, but out {}", name_of(dtype),
         out.values ? fmt::format("is {}", name_of(out.values->dtype)) : "has no values");
  }
  if (out.values->read_only || out.conjugated) fail(ErrorKind::value, "out is read-only");
  if (!equal(out.pattern->csr(), pattern)) {
    fail(ErrorKind::value, "out has another pattern than the result");
  }
  note_write(*out.values);
  return *out.values;
}

}  // namespace sparsum
