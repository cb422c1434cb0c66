// The direct solver's factorisation. A Hermitian matrix is scaled to a unit diagonal, and gets LDLᴴ
// without pivoting. If that is unstable, or the matrix is not Hermitian, a matching puts large
// entries on the diagonal for LU. Both use the AMD ordering, and both work in double precision.
#include "solve/direct/direct.hpp"

#include "algebra/lookups.hpp"
#include "core/error.hpp"
#include "core/interrupt.hpp"
#include "ops/structure/compressed.hpp"
#include "ops/triangular/sweep.hpp"
#include "solve/krylov/probes.hpp"
#include "solve/precondition/named.hpp"
#include "sparsum/reduce.hpp"

namespace sparsum::krylov {
namespace {

// These sizes are relative to a matrix whose diagonal is scaled to one.

/// Refinement soon removes an error of this size, whether it is asymmetry or instability.
constexpr double small_error = 1e-11;
/// A shift after a zero pivot. It is far above rounding, and far below most other eigenvalues.
constexpr double least_shift = 1e-12;
/// An inverse whose norm is above this is that of a singular matrix.
constexpr double singular_growth = 1e14;

/// The scales that give a Hermitian matrix a unit diagonal, if the matrix is one and has no zero
/// there.
std::optional<Dense> hermitian_scales(const Compressed& a) {
  Runtime& host = a.csr.runtime();
  const Expr size = call("abs", {each(diagonal_of(a))});
  if (first_without(host, a.csr.rows, size)) return std::nullopt;
  const Dense scales = evaluated(host, a.csr.rows, 1 / call("sqrt", {size}));
  const Expr row = each(rows_of(a.csr));
  const Expr column = each(a.csr.column_array());
  const Expr mirror = call("conj", {at(*a.values, locate(a.csr, column, row))});
  const Expr error = at(scales, row) * call("abs", {each(*a.values) - mirror}) * at(scales, column);
  return first_without(host, a.csr.nnz, small_error > error) ? std::nullopt : std::optional(scales);
}

/// A solve with a random right-hand side, which shows how good some factors are.
struct Trial {
  Trial(const HostFactors& factors, int64_t order, DType dtype)
      : b(evaluated(unwrap(Device()), order, random_elements(dtype, 1).as(dtype))),
        x(Dense::allocate(b.runtime(), {order}, dtype)) {
    factors.solve(b, x);
  }

  static double size(const Dense& vector) { return norm(wrap(vector)).item<double>(); }

  bool is_stable(const Compressed& a) const {
    const Dense image = unwrap(matmul(wrap(a.csr, a.values), wrap(x)));
    map_into(image, each(image) - each(b));
    return size(image) <= small_error * size(x);
  }

  Dense b;
  Dense x;
};

}  // namespace

Direct::Direct(const Compressed& a, Analyses& analyses)
    : analyses_(analyses), runtime_(a.csr.runtime()), dtype_(a.values->dtype) {
  SparseMatrix matrix = wrap(a.csr, a.values);
  if (!runtime_.is_cpu()) matrix = matrix.to(Device());
  host_ = arranged(unwrap(matrix), false, promote(dtype_, DType::float64));
  require_finite(host_);
  arrange(true);
}

void Direct::arrange(bool as_hermitian) {
  const std::optional<Dense> scales = as_hermitian ? hermitian_scales(host_) : std::nullopt;
  is_hermitian_ = scales.has_value();
  arrangement_ = scales ? Arrangement{Scales{*scales, *scales}} : Arrangement::matching(host_);
  elimination_ = elimination_of(arrangement_({host_.csr}).csr, analyses_);
  arrangement_.reorder(elimination_->order);
}

double Direct::factor_cost() const {
  const auto order = static_cast<double>(host_.csr.rows);
  return elimination_->products + static_cast<double>(entries()) * (is_hermitian_ ? 15 : 30) +
         static_cast<double>(host_.csr.nnz) * 30 + order * (is_hermitian_ ? 50 : 400);
}

void Direct::require_room(int64_t memory_limit) const {
  // Eigen's LU lets its arrays grow by half, and keeps the old ones while it copies them.
  const double bytes = static_cast<double>(entries() + 2 * host_.csr.nnz) *
                       (is_hermitian_ ? 1 : 2) *
                       static_cast<double>(4 + size_of(host_.values->dtype));
  const MemoryUse memory = host_.csr.runtime().memory();
  const int64_t limit = memory_limit > 0 ? memory_limit : (memory.total - memory.in_use) / 2;
  const bool can_count = entries() + host_.csr.nnz < INT32_MAX / 2;
  if (can_count && bytes <= static_cast<double>(limit)) return;
  fail(ErrorKind::memory,
       "the complete factors would have about {:.2g} entries in {:.2g} bytes, and the limit is {}",
       static_cast<double>(entries()), bytes,
       can_count ? fmt::format("{:.2g} bytes", static_cast<double>(limit)) : "2^30 entries");
}

Inverse Direct::factor(double shift, int64_t memory_limit) {
  const int64_t order = host_.csr.rows;
  const DType wide = host_.values->dtype;
  std::optional<HostFactors> factors;
  if (arrangement_.unmatched_row) shift = std::max(shift, least_shift);
  while (!factors) {
    Interrupts::poll();
    require_room(memory_limit);
    const Compressed b = arrangement_(host_);
    factors = is_hermitian_ ? factor_ldl(b, shift) : factor_lu(b, shift);
    if (!factors && (shift < least_shift || !is_hermitian_)) {
      if (shift > 1) fail(ErrorKind::value, "the factorisation breaks down at every shift");
      shift = std::max(least_shift, 100 * shift);
    } else if (is_hermitian_ &&
               !(factors && (factors->is_definite || Trial(*factors, order, wide).is_stable(b)))) {
      factors.reset();
      arrange(false);
    }
  }

  const LinearFunction on_host = in_original_order(
      [solve = factors->solve](const Array& b, const Array& x) { solve(unwrap(b), unwrap(x)); },
      arrangement_, host_.csr.runtime());
  Inverse inverse{.apply = on_host, .nnz = factors->nnz, .shift = shift};
  inverse.specification = as_built("complete_lu", shift);
  if (!runtime_.is_cpu() || dtype_ != wide) {
    inverse.apply = [=](const Array& b, const Array& x) {
      const Array solved = Array::empty(x.shape(), wide);
      on_host(b.to(Device()).astype(wide), solved);
      copy_into(unwrap(x), unwrap(solved.astype(x.dtype()).to(x.device())));
    };
  }
  inverse.is_singular = [=, kept = *factors] {
    const Trial trial(kept, order, wide);
    kept.solve(trial.x, trial.b);  // The second step of inverse iteration measures that norm.
    return shift == least_shift || !(Trial::size(trial.b) < singular_growth * Trial::size(trial.x));
  };
  return inverse;
}

Inverse complete_lu(const Compressed& a, const Parameters& parameters, Analyses& analyses) {
  return Direct(a, analyses)
      .factor(parameters.at("shift").number, parameters.at("memory_limit").whole());
}

}  // namespace sparsum::krylov
