#include "engine/small_sum.hpp"

#include <algorithm>
#include <array>
#include <mutex>

#include "core/math.hpp"
#include "gpu/primitives/scan.hpp"
#include "gpu/primitives/small.hpp"
#include "gpu/runtime/runtime.hpp"
#include "ops/primitives/copy.hpp"

namespace sparsum::dropin {
namespace {

/// Larger sums are faster on the library's merge path, whose work is even whatever the rows.
constexpr int64_t most_summed_entries = 1 << 21;

/// The latest sums whose operands were found to suit these kernels, by their arrays and sizes.
class CheckedSums {
 public:
  void note(const Foreign& a, const Foreign& b, const Foreign& to, bool suits) {
    const Sum sum = sum_of(a, b, to);
    const std::lock_guard lock(mutex_);
    std::ranges::replace(sums_, sum, Sum{});
    if (suits) sums_[next_++ % sums_.size()] = sum;
  }

  bool contains(const Foreign& a, const Foreign& b, const Foreign& to) {
    const std::lock_guard lock(mutex_);
    return std::ranges::count(sums_, sum_of(a, b, to)) > 0;
  }

 private:
  using Sum = std::pair<std::array<const void*, 5>, std::array<int64_t, 3>>;

  static Sum sum_of(const Foreign& a, const Foreign& b, const Foreign& to) {
    return {{a.starts.as<void>(), a.columns.as<void>(), b.starts.as<void>(), b.columns.as<void>(),
             to.starts.as<void>()},
            {a.rows, a.nnz, b.nnz}};
  }

  std::mutex mutex_;
  std::array<Sum, 16> sums_{};
  size_t next_ = 0;
};

constinit CheckedSums checked_sums;

gpu::Module& sum_kernels(const Foreign& a, DType dtype) {
  return gpu::device_of(a.starts).load(gpu::Program{"small_sum"}.over(dtype));
}

/// A row gets about as many lanes as it has entries, and more while the device has room for them.
int32_t lane_bits_for(const Foreign& a, const Foreign& b) {
  const int64_t resident = 1024 * gpu::device_of(a.starts).traits().compute_units;
  return std::clamp(bit_width(std::max({a.nnz, b.nnz, resident}) / a.rows), 2, 5);
}

gpu::Grid grid_for(const Foreign& a, int32_t lane_bits) {
  return gpu::warps(ceil_div(a.rows << lane_bits, gpu::warp_size));
}

}  // namespace

std::optional<int64_t> count_small_sum(const Foreign& a, const Foreign& b, const Foreign& to) {
  if (a.rows == 0 || !gpu::is_small(a.nnz + b.nnz + a.rows, most_summed_entries))
    return std::nullopt;
  const Dense lengths = Dense::allocate(a.runtime(), {a.rows}, DType::int32);
  const Dense tally = filled(a.runtime(), {2}, DType::int32, 0);
  const int32_t bits = lane_bits_for(a, b);
  sum_kernels(a, DType::float32)
      .launch("count_sum", grid_for(a, bits), a.rows, static_cast<int32_t>(a.cols), bits, a.starts,
              a.columns, a.base, b.starts, b.columns, b.base, lengths.buffer, tally.buffer);
  gpu::scan_into(indices(to.starts, a.rows + 1), lengths, to.base);
  const auto [is_unsuited, entries] = fetch<std::array<int32_t, 2>>(tally.buffer);
  checked_sums.note(a, b, to, is_unsuited == 0);
  return is_unsuited == 0 ? std::optional(entries) : std::nullopt;
}

bool write_small_sum(const Foreign& a, const Foreign& b, const Scalar& alpha, const Scalar& beta,
                     const Foreign& to) {
  if (!checked_sums.contains(a, b, to)) return false;
  const int32_t bits = lane_bits_for(a, b);
  sum_kernels(a, a.dtype)
      .launch("write_sum", grid_for(a, bits), a.rows, bits, a.starts, a.columns, a.values, a.base,
              Element::from(alpha, a.dtype), b.starts, b.columns, b.values, b.base,
              Element::from(beta, a.dtype), to.starts, to.columns, to.values, to.base);
  return true;
}

}  // namespace sparsum::dropin
