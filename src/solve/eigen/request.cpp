#include "solve/eigen/request.hpp"

#include "core/error.hpp"
#include "core/interrupt.hpp"
#include "solve/krylov/options.hpp"

namespace sparsum::spectral {

Request::Request(int64_t k, std::optional<double> rtol, std::optional<int64_t> max_iterations,
                 int64_t seed, const Side& side)
    : k(k),
      rtol(krylov::rtol_of({.rtol = rtol}, side.dtype)),
      max_iterations(max_iterations.value_or(std::max<int64_t>(10 * side.order, 20'000))),
      seed(seed),
      rounding(100 * side.epsilon()) {
  krylov::check(SolveOptions{.rtol = rtol, .max_iterations = max_iterations});
  side.runtime->require(side.dtype);
  side.runtime->refuse_capture("an eigensolver");
  if (k < 1 || k > side.order) {
    fail(ErrorKind::value, "{} must be from 1 to {} for this matrix, not {}",
         mention::option("k", "k"), side.order, k);
  }
  // Beside the basis there are the result, the next block, and two blocks of scratch.
  allow_krylov_vectors(budget() - k - 3 * block(), side);
}

void Request::allow_krylov_vectors(int64_t count, const Side& side) {
  most_krylov_vectors = std::min(count, side.order - block() - 1);
  krylov_vectors = std::min(most_krylov_vectors, std::max(3 * k, 2 * k + 28));
}

int64_t Request::block() const {
  if (k >= 40) return 8;
  return k >= 12 ? 4 : std::min<int64_t>(k, 2);
}

void Request::report(double excess) const { Interrupts::poll({"converging", progress(excess)}); }

double Request::progress(double excess) const {
  return std::clamp(1 + std::log(excess) / std::log(std::clamp(rtol, rounding, 0.1)), 0.0, 1.0);
}

krylov::Scale scale_of(const Side& side, double nnz) {
  return {static_cast<double>(side.order), nnz, kind_of(side.dtype) == Kind::complex ? 3.0 : 1.0,
          side.runs_ahead};
}

double cost_of_passes(const Side& side, int64_t vectors) {
  return scale_of(side, 0).of_passes(static_cast<double>(side.order) *
                                     static_cast<double>(vectors));
}

std::string account_of_failure(const Request& request, int64_t iterations, const Reals& excess) {
  const int64_t missed = (excess.array() <= 1).select(0, Eigen::ArrayXi::Ones(excess.size())).sum();
  const std::string state =
      missed == 0 ? "The residuals are small, but the search for further values had not ended"
                  : fmt::format("{} of the {} residuals are too large, by a factor of up to {:.2g}",
                                missed, request.k, excess.maxCoeff());
  return fmt::format("{}, after {} iterations. {}", state, iterations,
                     iterations >= request.max_iterations
                         ? "Allow more iterations, or ask for more values, which converge faster."
                         : "Rounding keeps them from falling. Loosen the tolerance, or for the "
                           "smallest values use a preconditioner.");
}

}  // namespace sparsum::spectral
