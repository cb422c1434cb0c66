// Times contenders side by side, and checks what they computed.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "sparsum/sparsum.hpp"

namespace bench {

/// Elements past the end of x and y that block formats may touch.
constexpr int64_t vector_slack = 8;

struct Contender {
  std::string name;
  /// Starts the work once.
  std::function<void()> run;
  /// Where the work is queued.
  sparsum::Device device;
  /// Whether the last result is right.
  std::function<bool()> is_right;
  /// Puts back what `run` overwrites, off the clock.
  std::function<void()> reset{};
};

using Field = std::vector<Contender>;

/// Whether the array, which may have elements to spare, starts with these positive numbers.
bool matches(const sparsum::Array& array, std::span<const double> expected);

/// A contender that writes to an array of its own, which starts out as NaN.
Contender writing_to_array(
    std::string name, sparsum::Device device, std::span<const double> expected,
    const std::function<std::function<void()>(const sparsum::Array&)>& prepare);

/// The wall time of `work` and of all that it queues.
double seconds_of(sparsum::Device device, const std::function<void()>& work);

double median(std::vector<double> samples);

/// The median seconds per run, by name. Each round times every contender once, over enough
/// runs to last a few milliseconds. Throws if a result is wrong.
std::map<std::string, double> race(const Field& field, int rounds);

}  // namespace bench
