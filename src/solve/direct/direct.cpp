// The direct solver's factorisation. A Hermitian matrix is scaled by its diagonal, and gets LDLᴴ
// without pivoting. If that is unstable, or the matrix is not Hermitian, a matching puts large
// entries on the diagonal for LU. Both use the AMD ordering, and both work in double precision.
//
// A singular matrix is shifted along its own diagonal. A shift along the matched diagonal would not
// help where that joins rows of one null vector to columns outside the other.
#include "solve/direct/direct.hpp"

#include "core/error.hpp"
#include "core/interrupt.hpp"
#include "ops/structure/compressed.hpp"
#include "ops/triangular/sweep.hpp"
#include "solve/krylov/probes.hpp"
#include "solve/operators.hpp"
#include "solve/precondition/named.hpp"
#include "sparsum/elementwise.hpp"
#include "sparsum/reduce.hpp"
#include "sparsum/structure.hpp"

namespace sparsum::krylov {
namespace {

// These sizes are relative to those of the rows.

/// A matrix counts as Hermitian despite errors of this size, which refinement soon removes.
constexpr double small_error = 1e-11;
/// Factors with a larger error are unstable, or have a pivot that is mere rounding.
constexpr double large_error = 1e-6;
/// A shift after such a pivot. It is far above rounding, and far below most other eigenvalues.
constexpr double least_shift = 1e-12;

/// Whether each entry has a mirror that is its conjugate, within `small_error` after scaling. The
/// rows come in order, so the mirrors of each column do too.
template <class T>
bool has_equal_mirrors(const Compressed& a, const double* scales) {
  const IndexView offsets = a.csr.host_offsets();
  const auto* const columns = a.csr.columns.as<const int32_t>();
  const T* const values = a.values->buffer.as<const T>();
  std::vector<int32_t> taken(a.csr.rows);
  for (int64_t row = 0; row < a.csr.rows; ++row) {
    for (int64_t p = offsets[row]; p < offsets[row + 1]; ++p) {
      const int32_t column = columns[p];
      const int64_t mirror = offsets[column] + taken[column]++;
      if (mirror == offsets[column + 1] || columns[mirror] != row) return false;
      const double error = std::abs(std::real(values[p]) - std::real(values[mirror])) +
                           std::abs(std::imag(values[p]) + std::imag(values[mirror]));
      if (scales[row] * error * scales[column] > small_error) return false;
    }
  }
  return true;
}

/// The scales that bring a Hermitian matrix's diagonal near to one, if the matrix is Hermitian and
/// has no zero there. They are powers of two, because an ill-conditioned matrix must not be
/// rounded.
std::optional<Dense> hermitian_scales(const Compressed& a) {
  Runtime& host = a.csr.runtime();
  const Expr size = call("abs", {each(diagonal_of(a))});
  if (first_without(host, a.csr.rows, size)) return std::nullopt;
  const Dense scales =
      evaluated(host, a.csr.rows, call("exp2", {call("floor", {call("logb", {size}) / -2})}));
  const auto test = a.values->dtype == DType::float64 ? has_equal_mirrors<double>
                                                      : has_equal_mirrors<std::complex<double>>;
  return test(a, scales.buffer.as<const double>()) ? std::optional(scales) : std::nullopt;
}

/// Solves with random vectors, which show how good some factors are.
class Trial {
 public:
  Trial(const Compressed& a, LinearFunction inverse)
      : a_(wrap(a.csr, a.values)),
        inverse_(std::move(inverse)),
        sizes_(row_sizes_of(a_, a.values->dtype)),
        x_(evaluated(a.csr.runtime(), a.csr.rows,
                     random_elements(a.values->dtype, 1).as(a.values->dtype))) {}

  /// The relative residual for a consistent b.
  double error() const {
    const Array b = matmul(a_, wrap(x_));
    const double size = size_of_vector(x_);
    inverse_(b, wrap(x_));
    const Expr residual = each(unwrap(b)) - each(unwrap(matmul(a_, wrap(x_))));
    return size_of_vector(evaluated(x_.runtime(), x_.size(),
                                    where(each(sizes_), residual / each(sizes_), 0))) /
           size;
  }

  /// Whether refinement shrinks an error quickly. It cannot shrink a null vector at all.
  bool converges() const {
    constexpr double slowest = 2.5e-3;  // Over two steps.
    std::array<double, 3> sizes{};
    for (double& size : sizes) {
      const Array corrected = wrap(x_).copy();
      inverse_(matmul(a_, wrap(x_)), corrected);
      map_into(x_, each(x_) - each(unwrap(corrected)));
      size = size_of_vector(x_);
    }
    return sizes.back() <= slowest * sizes.front();
  }

 private:
  static double size_of_vector(const Dense& vector) { return norm(wrap(vector)).item<double>(); }

  SparseMatrix a_;
  LinearFunction inverse_;
  Dense sizes_;
  Dense x_;
};

}  // namespace

Direct::Direct(const Compressed& a, Analyses& analyses, ErrorKind refusal)
    : analyses_(analyses), refusal_(refusal), runtime_(a.csr.runtime()), dtype_(a.values->dtype) {
  SparseMatrix matrix = wrap(a.csr, a.values);
  if (!runtime_.is_cpu()) matrix = matrix.to(Device());
  host_ = given_ = arranged(unwrap(matrix), false, promote(dtype_, DType::float64));
  require_finite(host_);
  arrange(true);
}

void Direct::arrange(bool as_hermitian) {
  const std::optional<Dense> scales = as_hermitian ? hermitian_scales(host_) : std::nullopt;
  is_hermitian_ = scales.has_value();
  has_mild_scales_ = false;
  arrangement_ = scales ? Arrangement{Scales{*scales, *scales}}
                        : Arrangement::matching(host_, Matching::rough);
  elimination_ = elimination_of(arrangement_({host_.csr}).csr, analyses_);
  arrangement_.reorder(elimination_->order);
}

double Direct::factor_cost() const {
  const double arithmetic = kind_of(dtype_) == Kind::complex ? 2.5 : 1;
  return arithmetic * (0.7 * elimination_->products +
                       static_cast<double>(entries()) * (is_hermitian_ ? 8 : 15)) +
         30 * static_cast<double>(host_.csr.nnz) +
         static_cast<double>(host_.csr.rows) * (is_hermitian_ ? 50 : 300);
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
  fail(refusal_,
       "the complete factors would have about {:.2g} entries in {:.2g} bytes, and the limit is {}",
       static_cast<double>(entries()), bytes,
       can_count ? fmt::format("{:.2g} bytes", static_cast<double>(limit)) : "2^30 entries");
}

void Direct::shift_by(double shift) {
  if (std::exchange(shift_, shift) == shift) return;
  host_ = given_;
  if (shift > 0) {
    const SparseMatrix a = wrap(given_.csr, given_.values);
    const DType wide = given_.values->dtype;
    const Expr element = each(diagonal_of(given_));
    const Expr size = each(row_sizes_of(a, wide));
    // A diagonal element that is tiny beside its row could not change the matrix.
    const Expr step = Expr::scalar(shift) * where(call("abs", {element}) > large_error * size,
                                                  element, where(size, size, 1).as(wide));
    host_ = stored(
        unwrap(add(a, from_diagonal(wrap(evaluated(given_.csr.runtime(), a.rows(), step))))));
  }
  arrange(true);
}

std::optional<Inverse> Direct::stable_factors(int64_t memory_limit) {
  Interrupts::poll();
  if (arrangement_.unmatched_row) return std::nullopt;
  require_room(memory_limit);
  const bool has_fallback = insists_ && !has_mild_scales_;
  if (const auto factors = (is_hermitian_ ? factor_ldl : factor_lu)(arrangement_(host_))) {
    const auto solve = [solve = factors->solve](const Array& b, const Array& x) {
      solve(unwrap(b), unwrap(x));
    };
    Inverse inverse{.apply = in_original_order(solve, arrangement_, host_.csr.runtime()),
                    .nnz = factors->nnz,
                    .shift = shift_,
                    .is_indefinite = [is_definite = factors->is_definite] { return !is_definite; }};
    if (factors->is_definite || (!is_hermitian_ && shift_ > 0)) return inverse;
    if (Trial(host_, inverse.apply).error() <= (has_fallback ? small_error : large_error))
      return inverse;
  } else if (shift_ == 0 && !has_fallback) {
    return std::nullopt;
  }
  if (is_hermitian_) {
    arrange(false);
  } else if (has_fallback) {
    // The matching's scales can be so uneven that they hide the errors from the pivoting.
    arrangement_.scales = equilibrating_scales(host_);
    has_mild_scales_ = true;
  } else {
    return std::nullopt;
  }
  return stable_factors(memory_limit);
}

Inverse Direct::factor(double shift, int64_t memory_limit) {
  shift_by(shift);
  std::optional<Inverse> stable = stable_factors(memory_limit);
  for (; !stable; stable = stable_factors(memory_limit)) {
    if (shift_ > 1) fail(ErrorKind::value, "the factorisation breaks down at every shift");
    shift_by(std::max(least_shift, 100 * shift_));
  }

  Inverse inverse = std::move(*stable);
  const LinearFunction on_host = inverse.apply;
  const DType wide = host_.values->dtype;
  inverse.specification = as_built("complete_lu", shift_);
  if (!runtime_.is_cpu() || dtype_ != wide) {
    inverse.apply = [=](const Array& b, const Array& x) {
      const Array solved = Array::empty(x.shape(), wide);
      on_host(b.to(Device()).astype(wide), solved);
      copy_into(unwrap(x), unwrap(solved.astype(x.dtype()).to(x.device())));
    };
  }
  inverse.is_singular = [=, a = given_] { return !Trial(a, on_host).converges(); };
  return inverse;
}

Inverse complete_lu(const Compressed& a, const Parameters& parameters, Analyses& analyses) {
  return Direct(a, analyses)
      .factor(parameters.at("shift").number, parameters.at("memory_limit").whole());
}

}  // namespace sparsum::krylov
