// Times contenders side by side, and checks what they computed.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "sparsum/sparsum.hpp"

namespace bench {

struct Contender {
  std::string name;
  /// Starts one product. All its buffers exist already.
  std::function<void()> run;
  /// Where the product is queued.
  sparsum::Device device;
  /// The last product, perhaps with elements to spare.
  std::function<sparsum::Array()> result;
  std::span<const double> expected;
};

using Field = std::vector<Contender>;

/// A contender that writes to an array of its own, which starts out as NaN.
Contender writing_to_array(
    std::string name, sparsum::Device device, std::span<const double> expected,
    const std::function<std::function<void()>(const sparsum::Array&)>& prepare);

/// The wall time of `work` and of all that it queues.
double seconds_of(sparsum::Device device, const std::function<void()>& work);

double median(std::vector<double> samples);

/// The median seconds per product, by name. Each round times every contender once, over enough
/// products to last a few milliseconds. Throws if a result is wrong.
std::map<std::string, double> race(const Field& field, int rounds);

}  // namespace bench
