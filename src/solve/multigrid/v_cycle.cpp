#include "solve/multigrid/v_cycle.hpp"

#include "ops/primitives/copy.hpp"

namespace sparsum::amg {
namespace {

/// A vector times a number. The first sweep of a level starts from zero, so its result is a
/// multiple of b, which need not be stored.
struct Multiple {
  double factor;
  const Dense* vector;
};

/// y = M x + u + v.
void multiply_add(const krylov::PlannedProduct& m, Multiple x, Multiple u, Multiple v,
                  const Dense& y) {
  const auto element = [&](double factor) { return Element::from(factor, y.dtype); };
  m.run({{element(x.factor), element(u.factor), true, OldValue::replaced},
         x.vector->buffer,
         y.buffer,
         u.vector->buffer,
         v.vector->buffer,
         element(v.factor)});
}

void multiply(const krylov::PlannedProduct& m, const Dense& x, const Dense& y) {
  m.run({Scaling::of({}, {}, y.dtype), x.buffer, y.buffer});
}

Rows full_pattern(Runtime& runtime, int64_t order) {
  const Expr column = call("mod", {position(), Expr::scalar(order)});
  return krylov::all_rows_of(wrap(
      csr_of(order, iota(runtime, order + 1, 0, order), evaluated(runtime, order * order, column)),
      {}));
}

}  // namespace

VCycle::VCycle(const Hierarchy& hierarchy, Smoother smoother, DType dtype)
    : dtype_(dtype),
      smoother_(std::move(smoother)),
      has_inverse_(hierarchy.inverse.has_value()),
      processes_(hierarchy.levels.back().a->with_values({})),
      weights_(hierarchy.weights),
      scale_(Dense::allocate(weights_.runtime(), {1}, real_type(weights_.dtype))) {
  Runtime& runtime = weights_.runtime();
  std::vector<Dense> values = scaled_values(hierarchy);
  auto next = values.begin();
  const auto planned = [&](const LocalRows& pattern) {
    return pattern.plan(std::exchange(*next++, {}));
  };
  for (size_t depth = 0; depth < hierarchy.levels.size(); ++depth) {
    const LocalRows& a = *hierarchy.levels[depth].a;
    const bool is_last = depth == hierarchy.links.size();
    Stage stage{is_last && has_inverse_ ? planned(*full_pattern(runtime, a.csr().rows))
                                        : planned(a)};
    if (!is_last) {
      const Link& link = hierarchy.links[depth];
      stage.r = planned(*link.r);
      stage.p = link.p->plan(contiguous_as(link.p->values(), dtype));
    }
    const auto vector = [&] { return Dense::allocate(runtime, {a.csr().rows}, dtype); };
    stage.b = vector();
    stage.work = {vector(), vector()};
    stages_.push_back(std::move(stage));
  }
}

/// The stage holds W A. Its restriction takes the weights off a residual, and puts the next level's
/// on.
std::vector<Dense> VCycle::scaled_values(const Hierarchy& hierarchy) const {
  std::vector<Dense> values;
  for (size_t depth = 0; depth < hierarchy.levels.size(); ++depth) {
    const Level& level = hierarchy.levels[depth];
    const LocalRows& a = *level.a;
    const bool is_last = depth == hierarchy.links.size();
    values.push_back(is_last && has_inverse_ ? contiguous_as(hierarchy.inverse->values, dtype_)
                                             : level.weighted_values(dtype_));
    if (is_last) break;
    const LocalRows& r = *hierarchy.links[depth].r;
    const Expr unweighted =
        r.value() * r.at_column(a.per_row(inverse_or_zero(each(level.weights))));
    values.push_back(
        r.per_entry((r.at_row(hierarchy.levels[depth + 1].weights) * unweighted).as(dtype_)));
  }
  return values;
}

/// All that can fail comes first, so a failure leaves the cycle as it was.
void VCycle::load(const Hierarchy& hierarchy) {
  const std::vector<Dense> values = scaled_values(hierarchy);
  auto next = values.begin();
  for (const Stage& stage : stages_) {
    stage.a.load(*next++);
    if (stage.r.load) stage.r.load(*next++);
  }
  copy_into(weights_, hierarchy.weights);
}

const Dense& VCycle::descend(size_t depth) const {
  const Stage& stage = stages_[depth];
  const Dense& b = stage.b;
  const bool is_last = depth + 1 == stages_.size();
  if (is_last && has_inverse_) {
    multiply(stage.a, b, stage.work[0]);
    return stage.work[0];
  }

  Multiple x{smoother_.front(), &b};
  const auto spare = [&]() -> const Dense& {
    return stage.work[x.vector == stage.work.data() ? 1 : 0];
  };
  const auto sweep = [&](double damping) {
    multiply_add(stage.a, {-damping * x.factor, x.vector}, {damping, &b}, x, spare());
    x = {1, &spare()};
  };
  std::ranges::for_each(std::span(smoother_).subspan(1), sweep);
  if (!is_last) {
    multiply_add(stage.a, {-x.factor, x.vector}, {1, &b}, {0, &b}, spare());
    multiply(stage.r, spare(), stages_[depth + 1].b);
    const Dense& corrected = x.vector == &b ? spare() : *x.vector;
    multiply_add(stage.p, {1, &descend(depth + 1)}, x, {0, x.vector}, corrected);
    x = {1, &corrected};
  }
  std::ranges::for_each(smoother_, sweep);
  return *x.vector;
}

void VCycle::operator()(const Dense& r, const Dense& z) const {
  const Dense& b = stages_.front().b;
  const Expr weighted = each(weights_) * each(r);
  const auto solution = [&] {
    const Dense* x = nullptr;
    processes_->in_series([&] { x = &descend(0); });
    return *x;
  };
  if (dtype_ == weights_.dtype) {
    map_into(b, weighted);
    return copy_into(z, solution());
  }
  // The narrow type has too small a range for every r, so b is scaled to a sum of one.
  Runtime& runtime = b.runtime();
  const Dense sum =
      b.size() > 0 ? reduced(runtime, b.size(), binary("plus", scale_.dtype), magnitude(weighted))
                   : filled(runtime, {1}, scale_.dtype, 0);
  processes_->join(sum);
  map_into(scale_, 1 / call("max", {each(sum), std::numeric_limits<double>::min()}));
  map_into(b, (krylov::number_in(scale_, 0) * weighted).as(dtype_));
  map_into(z, krylov::number_in(sum, 0) * each(solution()).as(z.dtype));
}

}  // namespace sparsum::amg
