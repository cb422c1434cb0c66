#include "race.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace bench {
namespace {

constexpr double sample_seconds = 0.005;

/// A run this long needs no run before it.
constexpr double long_seconds = 0.1;
/// One this long is its own warm-up, and the only sample.
constexpr double endless_seconds = 5;

double seconds_a_run(const Contender& contender, double count) {
  if (contender.reset) contender.reset();
  const double seconds = seconds_of(contender.device, [&] {
    for (int i = 0; i < count; ++i) contender.run();
  });
  return seconds / count;
}

}  // namespace

bool matches(const sparsum::Array& array, std::span<const double> expected) {
  const sparsum::Array host = array.to(sparsum::Device());
  const auto actual = host.span<const double>();
  int64_t wrong = 0;
  // All terms are positive, so the relative error is small in any order.
#pragma omp parallel for reduction(+ : wrong)
  for (size_t i = 0; i < expected.size(); ++i) {
    wrong += std::abs(actual[i] - expected[i]) <= 1e-11 * expected[i] ? 0 : 1;
  }
  return wrong == 0;
}

Contender writing_to_array(
    std::string name, sparsum::Device device, std::span<const double> expected,
    const std::function<std::function<void()>(const sparsum::Array&)>& prepare) {
  const auto length = std::ssize(expected);
  const sparsum::Array y =
      sparsum::Array::full({length + vector_slack}, NAN, sparsum::DType::float64, device)
          .slice(0, length);
  return {std::move(name), prepare(y), device, [=] { return matches(y, expected); }};
}

double seconds_of(sparsum::Device device, const std::function<void()>& work) {
  device.synchronize();
  const auto start = std::chrono::steady_clock::now();
  work();
  device.synchronize();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

std::map<std::string, double> race(const Field& field, int rounds) {
  std::map<std::string, std::vector<double>> samples;
  for (int round = 0; round <= rounds; ++round) {
    for (const Contender& contender : field) {
      std::vector<double>& taken = samples[contender.name];
      if (!taken.empty() && taken[0] > endless_seconds) continue;
      // One run first wakes the contender's threads or context, and sizes the sample.
      const double once = seconds_a_run(contender, 1);
      if (round == 0 && once <= endless_seconds) continue;
      const double count = contender.reset ? 1 : std::ceil(sample_seconds / once);
      taken.push_back(once > long_seconds ? once : seconds_a_run(contender, count));
    }
  }
  std::map<std::string, double> medians;
  for (const Contender& contender : field) {
    if (!contender.is_right()) throw std::runtime_error(contender.name + " gave a wrong result");
    medians[contender.name] = median(samples[contender.name]);
  }
  return medians;
}

}  // namespace bench
