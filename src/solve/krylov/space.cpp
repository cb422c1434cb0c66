#include "solve/krylov/space.hpp"

#include <algorithm>
#include <ranges>

#include "core/handles.hpp"
#include "ops/primitives/copy.hpp"

namespace sparsum::krylov {
namespace {

template <class Function>
auto with_limits(DType dtype, const Function& function) {
  return real_type(dtype) == DType::float32 ? function(std::numeric_limits<float>())
                                            : function(std::numeric_limits<double>());
}

constexpr int64_t ring_start = 3;

/// The state of a cycle, as it lies on the device.
struct CycleState {
  int64_t stop = 0;
  int64_t iterations = 0;
  int64_t best_iteration = 0;
  /// The estimate, its target, its lowest value and a ring of its last values, in the system's real
  /// type.
  alignas(
      double) std::array<std::byte, (ring_start + remembered_estimates) * sizeof(double)> norms{};
};

Action applying(const LinearFunction& function, const Expr& from, const Expr& to) {
  Dense input = array_of(from);
  input.read_only = true;
  return [function, x = wrap(input), y = wrap(array_of(to))] { function(x, y); };
}

}  // namespace

Action routine(std::vector<Action> actions) {
  return [actions = std::move(actions)] {
    for (const Action& action : actions) action();
  };
}

Expr number_in(const Dense& numbers, int64_t index) {
  Dense number = numbers.slice(index, index + 1);
  number.strides = {0, 0};
  return each(number);
}

Expr inner(const Expr& x, const Expr& y) {
  return (kind_of(x.dtype()) == Kind::complex ? call("conj", {x}) : x) * y;
}

Expr first_of(const std::vector<std::pair<Expr, StopReason>>& conditions) {
  Expr code = 0;
  for (const auto& [holds, reason] : std::views::reverse(conditions)) {
    code = where(holds, static_cast<int>(reason) + 1, code);
  }
  return code;
}

std::vector<std::complex<double>> read(const Dense& numbers) {
  std::vector<std::complex<double>> values(numbers.size());
  std::vector<std::byte> bytes(numbers.bytes());
  numbers.runtime().download(bytes.data(), numbers.buffer, numbers.bytes());
  cast_loop(DType::complex128, numbers.dtype)(
      numbers.size(), std::array<const void*, 1>{bytes.data()}.data(), values.data());
  return values;
}

void write(const Expr& number, const Scalar& value) {
  const Dense& to = array_of(number);
  fill(to, scalar_of(Expr(value).as(to.dtype)));
}

double scale_for(double norm, DType dtype) {
  if (norm == 0 || !std::isfinite(norm)) return 1;
  const int most = with_limits(dtype, [](auto limits) { return -limits.min_exponent; });
  return std::ldexp(1, -std::clamp(std::ilogb(norm), -most, most));
}

double epsilon_of(DType dtype) {
  return with_limits(dtype, [](auto limits) -> double { return limits.epsilon(); });
}

double largest_of(DType dtype) {
  return with_limits(dtype, [](auto limits) -> double { return limits.max(); });
}

double total_over(const System& system, double number) {
  if (!system.join) return number;
  const Dense sum = filled(*system.runtime, {1}, system.dtype, number);
  system.join(sum);
  return read(sum).front().real();
}

Space::Space(System system)
    : system_(std::move(system)),
      counters_(Dense::vector(system_.runtime->allocate(sizeof(CycleState)), 3, DType::int64)),
      norms_(Dense::vector(counters_.buffer + offsetof(CycleState, norms),
                           ring_start + remembered_estimates, real_type(dtype()))),
      stop(number_in(counters_, 0)),
      iterations(number_in(counters_, 1)),
      residual(number_in(norms_, 0)),
      target(number_in(norms_, 1)) {
  resume();
}

Expr Space::vector() const { return each(numbers(system_.rows)); }

Dense Space::numbers(int64_t count) const {
  return Dense::allocate(*system_.runtime, {count}, dtype());
}

Expr Space::real_number() const {
  return number_in(Dense::allocate(*system_.runtime, {1}, real_type(dtype())), 0);
}

Action Space::pass(Stores stores, std::vector<Expr> summands, const Dense& totals,
                   Direction direction, Stores epilogue) const {
  FusedPass fused{system_.rows,        array_of(stop), std::move(stores),
                  std::move(summands), totals,         direction == Direction::down,
                  std::move(epilogue)};
  if (!system_.join || fused.summands.empty()) return prepare(std::move(fused));
  std::vector<Action> steps = {{}, [join = system_.join, totals] { join(totals); }};
  if (!fused.epilogue.empty()) steps.push_back(prepare(fused.epilogue_pass()));
  fused.epilogue.clear();
  steps.front() = prepare(std::move(fused));
  return routine(std::move(steps));
}

Action Space::projection(const Projection& step) const {
  const Action own = prepare(step, array_of(stop));
  return system_.join
             ? routine({own, [join = system_.join, totals = step.totals] { join(totals); }})
             : own;
}

Action Space::recorded(std::vector<Action> actions) const {
  const Action all = routine(std::move(actions));
  return system_.is_replayable ? system_.runtime->recorded(all) : all;
}

Stores Space::conclusion(const Expr& estimate, Stores stores) const {
  const Expr best_iteration = number_in(counters_, 2);
  const Expr lowest = number_in(norms_, 2);
  stores.insert(stores.begin(),
                {{residual, estimate},
                 {at(norms_.slice(ring_start, norms_.size()),
                     call("mod", {iterations, remembered_estimates})),
                  residual},
                 {best_iteration, where(lowest > residual, iterations, best_iteration)},
                 {lowest, call("min", {lowest, residual})}});
  return stores;
}

Expr Space::idle_iterations() const { return iterations - number_in(counters_, 2); }

Action Space::copy(const Dense& to, const Dense& from) const {
  return prepare({to.size(), array_of(stop), {{each(to), each(from)}}});
}

Action Space::product(const Expr& from, const Expr& to) const {
  return applying(system_.product, from, to);
}

Action Space::preconditioned(Stores stores, const Expr& from, const Expr& to) const {
  if (system_.inverse_diagonal) stores.push_back({to, each(*system_.inverse_diagonal) * from});
  std::vector<Action> actions;
  if (!stores.empty()) actions.push_back(pass(std::move(stores), {}, {}, Direction::down));
  if (system_.preconditioner) actions.push_back(applying(system_.preconditioner, from, to));
  return routine(std::move(actions));
}

void Space::begin(double norm, double first_target) const {
  CycleState numbers;
  const std::array wide = {norm, first_target, norm};
  cast_loop(norms_.dtype, DType::float64)(
      wide.size(), std::array<const void*, 1>{wide.data()}.data(), numbers.norms.data());
  system_.runtime->upload(counters_.buffer, &numbers, sizeof numbers);
}

void Space::resume(std::optional<double> new_target) const {
  write(stop, 0);
  if (new_target) write(target, *new_target);
}

Standing Space::standing(std::vector<double>& estimates) const {
  const CycleState state = fetch<CycleState>(counters_.buffer);
  const auto norm_at = [&](int64_t index) {
    double norm = 0;
    const std::array<const void*, 1> from = {&state.norms[index * size_of(norms_.dtype)]};
    cast_loop(DType::float64, norms_.dtype)(1, from.data(), &norm);
    return norm;
  };
  for (int64_t n = std::ssize(estimates) + 1; n <= state.iterations; ++n) {
    estimates.push_back(norm_at(ring_start + n % remembered_estimates));
  }
  Standing standing{state.iterations, norm_at(0), {}, state.best_iteration};
  if (state.stop != 0) standing.stop = static_cast<StopReason>(state.stop - 1);
  return standing;
}

Norm::Norm(const Space& space, const Expr& vector)
    : factor_(space.real_number()), sum_(space.numbers(1)) {
  const Expr scaled = factor_ * vector;
  add_up_ = space.pass({}, {inner(scaled, scaled)}, sum_);
}

double Norm::operator()() const {
  const int range = with_limits(sum_.dtype, [](auto limits) { return limits.max_exponent; });
  const double plain = scaled_by(1);
  if (std::isinf(plain)) return scaled_by(std::ldexp(1, -range * 3 / 4));
  return plain < std::ldexp(1, -range / 4) ? scaled_by(std::ldexp(1, range * 11 / 16)) : plain;
}

double Norm::scaled_by(double factor) const {
  write(factor_, factor);
  add_up_();
  return std::sqrt(read(sum_).front().real()) / factor;
}

}  // namespace sparsum::krylov
