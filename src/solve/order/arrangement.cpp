#include "solve/order/arrangement.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "ops/primitives/copy.hpp"
#include "ops/primitives/evaluate.hpp"
#include "ops/structure/compressed.hpp"
#include "solve/krylov/space.hpp"
#include "sparsum/reduce.hpp"
#include "sparsum/structure.hpp"

namespace sparsum::krylov {
namespace {

/// Each round halves the exponents that remain, so these rounds cover the range of any type.
constexpr int most_scaling_rounds = 16;

Compressed magnitudes_of(const Compressed& a) {
  return {a.csr, evaluated(a.csr.runtime(), a.csr.nnz, call("abs", {each(*a.values)}))};
}

/// Nothing if the scales would take more than a quarter of the type's range. That happens on long
/// chains of entries, along which each scale is a multiple of the one before.
std::optional<Dense> powers_of_two(const std::vector<double>& exponents, const Dense& like) {
  const DType real = real_type(like.dtype);
  const double most = std::logb(largest_of(real)) / 4;
  if (std::ranges::any_of(exponents, [&](double e) { return std::abs(e) > most; })) return {};
  const Expr power = call("exp2", {each(unwrap(Array::borrow(std::span(exponents))))});
  const Dense powers = evaluated(unwrap(Device()), std::ssize(exponents), power.as(real));
  return like.runtime().is_cpu() ? powers : copy_to(powers, like.runtime());
}

}  // namespace

Compressed scaled(const Compressed& a, const Scales& scales) {
  const Expr value = at(scales.rows, each(rows_of(a.csr))) * each(*a.values) *
                     at(scales.columns, each(a.csr.column_array()));
  return {a.csr, evaluated(a.csr.runtime(), a.csr.nnz, value)};
}

/// Ruiz's iteration (2001) divides each row and column by the root of its largest magnitude.
Scales equilibrating_scales(const Compressed& a) {
  Runtime& runtime = a.csr.runtime();
  const Compressed magnitudes = magnitudes_of(a);
  const DType real = magnitudes.values->dtype;
  const SparseMatrix current = wrap(a.csr, copy_as(*magnitudes.values, real));
  Scales scales{filled(runtime, {a.csr.rows}, real, 1), filled(runtime, {a.csr.cols}, real, 1)};
  const auto rescale = [&](const Dense& scale, Per per) {
    const Expr largest = each(unwrap(reduce(current, {.op = "max", .per = per, .initial = 0})));
    const Expr excess = where(largest, call("floor", {(call("logb", {largest}) + 1) / 2}), 0);
    map_into(scale, each(scale) / call("exp2", {excess}));
    return first_without(runtime, scale.size(), !excess).has_value();
  };
  for (int round = 0; round < most_scaling_rounds; ++round) {
    const bool rows_changed = rescale(scales.rows, Per::row);
    if (!rescale(scales.columns, Per::column) && !rows_changed) break;
    copy_into(*unwrap(current).values, *scaled(magnitudes, scales).values);
  }
  return scales;
}

void require_finite(const Compressed& a) {
  const auto entry = first_without(a.csr.runtime(), a.csr.nnz, is_finite(each(*a.values)));
  if (!entry) return;
  const int64_t row = fetch_index(segments_of(a.csr.offset_array(), *entry, *entry + 1), 0);
  fail(ErrorKind::value, "row {} has a value that is not finite", mention::index(row));
}

Dense on_device(const Order& order, Runtime& runtime) {
  const Dense wide = copy_as(unwrap(Array::borrow(std::span(order))), DType::int64);
  return runtime.is_cpu() ? wide : copy_to(wide, runtime);
}

Arrangement Arrangement::matching(const Compressed& a, Matching::Kind kind) {
  SparseMatrix magnitudes = wrap(a.csr, magnitudes_of(a).values);
  if (!a.csr.runtime().is_cpu()) magnitudes = magnitudes.to(Device());
  Matching found(arranged(unwrap(magnitudes), false, DType::float64), kind);
  const auto row_scales = powers_of_two(found.row_exponents, *a.values);
  const auto column_scales = powers_of_two(found.column_exponents, *a.values);
  if (std::ranges::is_sorted(found.rows)) found.rows.clear();
  return {
      row_scales && column_scales ? Scales{*row_scales, *column_scales} : equilibrating_scales(a),
      std::move(found.rows),
      {},
      found.unmatched_row};
}

void Arrangement::reorder(const Order& order) {
  for (Order* const side : {&rows, &columns}) {
    Order composed = order;
    if (!side->empty()) {
      for (int32_t& index : composed) index = (*side)[index];
    }
    *side = std::move(composed);
  }
}

Compressed Arrangement::operator()(const Compressed& a) const {
  Compressed b = scales && a.values ? scaled(a, *scales) : a;
  if (rows.empty()) return b;
  ExtractOptions picks{.rows = wrap(on_device(rows, a.csr.runtime()))};
  if (!columns.empty()) picks.columns = wrap(on_device(columns, a.csr.runtime()));
  return stored(unwrap(extract(wrap(b.csr, b.values), picks)));
}

}  // namespace sparsum::krylov
