#include "race.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "problem.hpp"

namespace bench {
namespace {

constexpr double sample_seconds = 0.005;

void verify(const Contender& contender) {
  const sparsum::Array host = contender.result().to(sparsum::Device());
  const auto actual = host.span<const double>();
  const auto expected = contender.expected;
  int64_t wrong = 0;
  // All terms are positive, so the relative error is small in any order.
#pragma omp parallel for reduction(+ : wrong)
  for (size_t i = 0; i < expected.size(); ++i) {
    wrong += std::abs(actual[i] - expected[i]) <= 1e-11 * expected[i] ? 0 : 1;
  }
  if (wrong > 0) {
    throw std::runtime_error(contender.name + " has " + std::to_string(wrong) + " wrong elements");
  }
}

}  // namespace

Contender writing_to_array(
    std::string name, sparsum::Device device, std::span<const double> expected,
    const std::function<std::function<void()>(const sparsum::Array&)>& prepare) {
  const auto length = std::ssize(expected);
  const sparsum::Array y =
      sparsum::Array::full({length + vector_slack}, NAN, sparsum::DType::float64, device)
          .slice(0, length);
  return {std::move(name), prepare(y), device, [y] { return y; }, expected};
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
      // One product first wakes the contender's threads or context, and sizes the sample.
      const double once = seconds_of(contender.device, contender.run);
      if (round == 0) continue;
      const double count = std::ceil(sample_seconds / once);
      const double seconds = seconds_of(contender.device, [&] {
        for (int i = 0; i < count; ++i) contender.run();
      });
      samples[contender.name].push_back(seconds / count);
    }
  }
  std::map<std::string, double> medians;
  for (const Contender& contender : field) {
    verify(contender);
    medians[contender.name] = median(samples[contender.name]);
  }
  return medians;
}

}  // namespace bench
