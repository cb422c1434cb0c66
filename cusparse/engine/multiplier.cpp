#include "engine/multiplier.hpp"

#include <atomic>

#include "gpu/primitives/copy.hpp"
#include "ops/primitives/copy.hpp"
#include "ops/primitives/evaluate.hpp"
#include "ops/structure/transpose.hpp"

namespace sparsum::dropin {

Multiplier::Multiplier(const Foreign& given, bool transposes, bool repeats)
    : dtype_(given.dtype), base_(given.base) {
  if (given.is_coo && !transposes && !repeats) {
    compress_without_waiting(given);
  } else {
    const Foreign a = given.is_coo && !has_ascending_rows(given) ? sorted(given) : given;
    if (transposes) {
      build_transpose(a, repeats);
    } else {
      csr_ = rebased(a, 0, a.base);
    }
  }
  const gpu::MergePath path = gpu::spmv_path(csr_, dtype_);
  tiling_ = {csr_, path, given.runtime().allocate(path.scratch_bytes(csr_))};
}

void Multiplier::compress_without_waiting(const Foreign& a) {
  // If uninitialized memory happens to hold the stamp, the product is only slower, not wrong.
  static std::atomic<int64_t> stamp = 0x5ca1ab1e00000000;
  csr_ = {a.rows,   a.cols, a.nnz, DType::int32, a.runtime().allocate<int32_t>(a.rows + 1),
          a.columns};
  row_of_ = a.starts;
  disorder_ = {a.runtime().allocate<int64_t>(1), ++stamp};
  gpu::compress_indices(csr_.offset_array(), indices(a.starts, a.nnz), a.base, 0, disorder_);
}

Foreign Multiplier::sorted(Foreign a) {
  for (Buffer* const places : {&a.starts, &a.columns}) {
    *places = copy_as(indices(*places, a.nnz), DType::int32).buffer;
  }
  order_ = evaluated(a.runtime(), a.nnz, position().as(DType::int32)).buffer;
  sort_positions(a, order_);
  return a;
}

void Multiplier::build_transpose(const Foreign& a, bool repeats) {
  const Transpose made = transpose(rebased(a, a.base, a.base));
  csr_ = made.csr;
  csr_.rows = a.cols;
  csr_.offsets = made.csr.offset_array().slice(a.base, a.base + a.cols + 1).buffer;
  if (order_) {
    const Dense places = indices(made.order, a.nnz);
    map_into(places, at(indices(order_, a.nnz), each(places)));
  }
  order_ = made.order;
  const Csr reads{csr_.rows, a.nnz, a.nnz, DType::int32, csr_.offsets, order_};
  if (repeats && gpu::scatters(reads, dtype_)) follower_.emplace(order_, a.nnz, dtype_);
}

void Multiplier::run(const Buffer& values, bool conjugates, const SpmvVectors& vectors,
                     const Buffer& alpha, const Buffer& beta) {
  Values read{values, order_, DType::int32, conjugates};
  if (follower_) read = {.data = follower_->follow(values), .conjugate = conjugates};

  const int64_t variant = 2 * gpu::form_of(read) + (alpha ? 1 : 0);
  gpu::Module& module = tiling_.module(dtype_, variant, [&]() -> gpu::Module& {
    gpu::Program program =
        row_of_ ? gpu::Program{"values",      "merge_path", "scaling", "loaders",
                               "spmv_result", "coo",        "spmv"}
                : gpu::Program{"values", "merge_path", "scaling", "loaders", "spmv_result", "spmv"};
    program.constant("BASE", base_).constant("LOADS_SCALING", alpha ? 1 : 0);
    program.define({.parameters = ", GLOBAL const Value* alpha_at, GLOBAL const Value* beta_at"});
    return gpu::load_spmv(std::move(program), csr_, read, dtype_, tiling_.path);
  });

  if (row_of_) {
    module.launch("cut_or_multiply", gpu::threads(tiling_.tiles + 1), disorder_.place,
                  disorder_.stamp, csr_.offsets, static_cast<int32_t>(csr_.rows), tiling_.tiles,
                  tiling_.path.slack, tiling_.cuts, tiling_.arrivals, csr_.nnz, row_of_,
                  csr_.columns, read.data, read.order, vectors.x, vectors.y, vectors.alpha,
                  vectors.beta, vectors.scales, vectors.old, alpha, beta);
  } else {
    tiling_.cut(module, csr_);
  }
  gpu::multiply_tiles(module, tiling_, csr_, read, vectors, alpha, beta);
}

}  // namespace sparsum::dropin
