// SDDMM: the product of two dense matrices, computed at the entries of a sparse mask.
#include <fmt/ranges.h>

#include "core/error.hpp"
#include "cpu/spmm/spmm.hpp"
#include "gpu/spmm/spmm.hpp"
#include "ops/base/backend.hpp"
#include "ops/base/operands.hpp"
#include "ops/base/out.hpp"
#include "ops/base/product_rules.hpp"
#include "ops/base/results.hpp"
#include "ops/edges/narrow_products.hpp"
#include "ops/primitives/copy.hpp"
#include "ops/spgemm/top_k_choice.hpp"
#include "ops/spmv/dense_product.hpp"
#include "sparsum/spgemm.hpp"

namespace sparsum {
namespace {

/// Checks the mask and the operands, and returns the entries that the mask allows.
Elements places_of(const Dense& a, const Dense& b, const SparseMatmulOptions& options) {
  require_rank("the left operand", a, 2);
  require_rank("the right operand", b, 2);
  require_same_device("the left operand", a.runtime(), "the right", b.runtime());
  if (a.shape[1] != b.shape[0]) {
    fail(ErrorKind::value, "the shapes ({}) and ({}) cannot be multiplied",
         fmt::join(a.shape, ", "), fmt::join(b.shape, ", "));
  }
  check_shape(a.shape[0], a.shape[1]);
  if (chooses(options)) {
    fail(ErrorKind::value, "top_k and threshold are for two sparse matrices");
  }
  const std::optional<Elements> entries = entries_of(options.mask);
  if (!entries || entries->is_vector) {
    fail(ErrorKind::value, "two dense arrays need a sparse matrix as mask, and not its complement");
  }
  require_same_device("the operands", a.runtime(), "the mask", entries->runtime());
  if (entries->shape() != MatrixShape{a.shape[0], b.shape[1]}) {
    fail(ErrorKind::value, "the result is {} x {}, but the mask is {} x {}", a.shape[0], b.shape[1],
         entries->shape().rows, entries->shape().cols);
  }
  return kept(*entries, allowed_by(options.mask, *entries), std::nullopt);
}

/// The values of `out`, if the kernel can write the result straight to them.
std::optional<Dense> direct_target(const Dense& a, const Dense& b, const Elements& places,
                                   const ProductRules& rules, const SparseMatmulOptions& options) {
  const Algebra& algebra = rules.semiring.algebra;
  if (!options.out || options.accumulate || rules.semiring.dtype != algebra.dtype) return {};
  const Matrix& out = unwrap(*options.out);
  if (out.transposed != places.matrix.transposed || overlap(*out.values, a) ||
      overlap(*out.values, b) || reads(algebra.multiply(), *out.values) ||
      !equal(out.pattern->csr(), places.csr())) {
    return {};
  }
  note_write(*out.values);
  mend_bools(*out.values);
  return out.values;
}

/// Refuses a limit that is too low for the copies of the operands and the temporary sums.
void check_scratch(int64_t limit, const Dense& left, const Dense& right, DType dtype,
                   int64_t staged_sums) {
  int64_t elements = staged_sums;
  for (const Dense* x : {&left, &right}) {
    if (x->dtype != dtype || !has_plain_rows(*x)) elements += x->size();
  }
  if (const int64_t bytes = elements * size_of(dtype); bytes > limit) {
    fail(ErrorKind::memory, "the product needs {} bytes of scratch, and may use {}", bytes, limit);
  }
}

SparseMatrix sampled_product(const Array& a, const Array& b, const SparseMatmulOptions& options) {
  Runtime& runtime = unwrap(a).runtime();
  const ProductRules rules(a.dtype(), b.dtype(), runtime, options);
  Elements result = places_of(unwrap(a), unwrap(b), options);
  const DType dtype = rules.semiring.algebra.dtype;
  runtime.require(dtype);
  require_out(options.out, result, rules.semiring.dtype);

  // A mask stored by columns is a mask stored by rows for the transposed product.
  const bool transposes = result.matrix.transposed;
  const Algebra algebra = transposes ? rules.semiring.algebra.flipped() : rules.semiring.algebra;
  const Dense left = transposes ? unwrap(b).transposed() : unwrap(a);
  const Dense right = transposes ? unwrap(a) : unwrap(b).transposed();
  const bool has_summands = left.shape[1] > 0;
  const std::optional<Dense> target =
      has_summands ? direct_target(left, right, result, rules, options) : std::nullopt;
  const bool converts = rules.semiring.dtype != dtype;
  if (options.memory_limit) {
    const bool stages = !target && (options.out || converts);
    check_scratch(*options.memory_limit, left, right, dtype, stages ? result.count() : 0);
  }

  SddmmArrays arrays{rules.scaling, with_plain_rows(left, dtype), with_plain_rows(right, dtype)};
  if (!target) arrays.old = OldValue::ignored;
  const Dense sums = target ? *target : Dense::allocate(runtime, {result.count()}, dtype);
  arrays.sums = sums.buffer;
  if (!has_summands) {
    map_into(sums, rules.finished(Expr::literal(algebra.fold().identity, dtype)));
  } else if (result.count() > 0 && runtime.is_cpu()) {
    cpu::sddmm(result.csr(), algebra, arrays);
  } else if (result.count() > 0) {
    gpu::sddmm(result.csr(), algebra, arrays, &result.matrix.pattern->memo(false));
  }
  if (target) return *options.out;
  result.matrix.values = converts ? copy_as(sums, rules.semiring.dtype) : sums;
  return std::get<SparseMatrix>(rules.deliver(result, options.mask, options.out));
}

}  // namespace

SparseMatrix matmul(const Array& a, const Array& b, const SparseMatmulOptions& options) {
  return operation("matmul", [&] {
    const bool has_narrow = is_narrow(a.dtype()) || is_narrow(b.dtype());
    return has_narrow ? narrow_samples(a, b, options) : sampled_product(a, b, options);
  });
}

}  // namespace sparsum
