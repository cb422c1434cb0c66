#include "solve/eigen/side.hpp"

#include "core/handles.hpp"
#include "core/math.hpp"
#include "ops/dense/gemm.hpp"
#include "ops/elementwise/squares.hpp"
#include "ops/primitives/copy.hpp"
#include "solve/krylov/space.hpp"
#include "sparsum/reduce.hpp"

namespace sparsum::spectral {
namespace {

/// Norms come from the Gram matrices of this many columns, which cost no more than reading them.
constexpr int64_t norms_at_once = 8;

template <class T>
using ByRows = Eigen::Map<Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;

}  // namespace

Small on_host(const Dense& x) {
  const Dense host = contiguous_as(unwrap(wrap(x).to(Device())), x.dtype);
  return dispatch_floating(x.dtype, [&]<class T>() -> Small {
    return ByRows<T>(host.buffer.as<T>(), x.shape[0], x.shape[1]).unaryExpr([](T value) {
      return Complex(value);
    });
  });
}

Dense on_device(const Small& x, Runtime& runtime, DType dtype) {
  const Dense host = Dense::allocate(unwrap(Device()), {x.rows(), x.cols()}, dtype);
  dispatch_floating(dtype, [&]<class T>() {
    ByRows<T>(host.buffer.as<T>(), x.rows(), x.cols()) =
        x.unaryExpr([](Complex value) { return cast<T>(value); });
  });
  return runtime.is_cpu() ? host : copy_to(host, runtime);
}

Array host_vector(const Numbers& x, DType dtype) {
  return wrap(on_device(x, unwrap(Device()), dtype).column(0));
}

Dense Side::columns(int64_t count) const {
  // Columns that lie an odd number of 256-byte runs apart do not compete for the sets of a cache.
  const int64_t run = 256 / size_of(dtype);
  const int64_t pitch = (ceil_div(rows, run) | 1) * run;
  return Dense::allocate(*runtime, {count, pitch}, dtype).transposed().slice(0, rows);
}

Dense Side::identity() const {
  const Dense x = columns(order);
  map_into(x, call("eq", {position() + Expr::scalar(first_row), Expr::variable(Variable::column)}));
  return x;
}

void Side::randomize(const Dense& x, int64_t seed) const {
  constexpr int64_t odd = 0x2545F4914F6CDD1D;
  const auto mixed = [](const Expr& word) {
    return call("bxor", {word, call("shift_right", {word, 32})}) * odd;
  };
  const Expr stream = ((Expr::scalar(seed) + odd) * odd + Expr::variable(Variable::column)) * odd;
  const Expr bits = mixed(mixed((stream + position() + Expr::scalar(first_row)) * odd));
  map_into(x, bits.as(real_type(dtype)) * 0x1p-63);
}

Dense Side::inner_on_device(const Dense& x, const Dense& y) const {
  const Dense sums = inner_products(x, y);
  if (join) join(sums);
  return sums;
}

Small Side::inner(const Dense& x, const Dense& y) const { return on_host(inner_on_device(x, y)); }

void Side::combine(const Dense& y, const Dense& x, const Small& factors, double beta) const {
  combine_columns(y, x, on_device(factors, *runtime, dtype), beta);
}

Small Side::gathered(const Dense& own) const {
  const Dense table = filled(*runtime, {processes, own.size()}, dtype, 0);
  copy_into(table.transposed().column(process), own);
  if (join) join(table);
  return on_host(table);
}

Reals Side::norms(const Dense& x) const {
  Reals result(x.shape[1]);
  in_runs(x.shape[1], norms_at_once, [&](int64_t first, int64_t count) {
    const Dense part = x.columns(first, count);
    result.segment(first, count) = inner(part, part).diagonal().real();
  });
  for (int64_t j = 0; j < x.shape[1]; ++j) {
    const bool is_safe =
        std::isfinite(result[j]) && result[j] >= least_safe_square(real_type(dtype));
    result[j] = is_safe ? std::sqrt(result[j])
                        : Reals(gathered(unwrap(norm(wrap(x.column(j))))).real()).hypotNorm();
  }
  return result;
}

Numbers Side::signs(const Dense& x) const {
  const Dense largest = filled(*runtime, {x.shape[1]}, dtype, 0);
  for (int64_t j = 0; rows > 0 && j < x.shape[1]; ++j) {
    const Expr size = call("abs", {each(x.column(j))});
    const Dense most = reduced(*runtime, rows, binary("max", real_type(dtype)), size);
    const Dense row =
        reduced(*runtime, rows, binary("min", DType::int64),
                where(size >= krylov::number_in(most, 0), position(), Expr::scalar(rows - 1)));
    map_into(largest.slice(j, j + 1), at(x.column(j), each(row)));
  }
  const Small table = gathered(largest);
  Numbers result(x.shape[1]);
  for (int64_t j = 0; j < x.shape[1]; ++j) {
    Eigen::Index holder = 0;
    const double size = table.col(j).cwiseAbs().maxCoeff(&holder);
    result[j] = size > 0 ? std::conj(table(holder, j)) / size : 1;
  }
  return result;
}

krylov::System Side::system(LinearFunction product) const {
  return {.runtime = runtime,
          .dtype = dtype,
          .rows = rows,
          .order = order,
          .product = std::move(product),
          .join = join,
          .runs_ahead = runs_ahead};
}

double Side::epsilon() const { return krylov::epsilon_of(dtype); }

}  // namespace sparsum::spectral
