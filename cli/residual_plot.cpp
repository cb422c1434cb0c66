#include "residual_plot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report.hpp"

namespace sparsum::cli {
namespace {

constexpr int64_t most_columns = 60;
constexpr int most_lines = 12;
/// Residuals beyond these powers of ten are drawn at the edge.
constexpr double lowest_power = -18;
constexpr double highest_power = 18;

}  // namespace

std::vector<std::string> residual_plot(std::span<const double> history, double norm_of_b) {
  // Each column shows the last of its iterations, and the first shows the guess.
  const int64_t last = std::ssize(history) - 1;
  const int64_t columns = std::min(last + 1, most_columns);
  std::vector<double> powers;
  for (int64_t column = 0; column < columns; ++column) {
    const double residual = history[column == 0 ? 0 : column * last / (columns - 1)];
    const double power = residual == 0 ? lowest_power : std::log10(residual / norm_of_b);
    powers.push_back(std::fmax(std::fmin(power, highest_power), lowest_power));
  }
  const auto [low, high] = std::ranges::minmax(powers);
  const auto top = static_cast<int>(std::ceil(high));
  const int span = top - static_cast<int>(std::floor(low));
  const int step = span / most_lines + 1;

  std::vector<std::string> lines;
  for (int line = 0; line <= (span + step - 1) / step; ++line) {
    std::string text = fmt::format("{:>5} ┤", fmt::format("1e{}", top - line * step));
    for (const double power : powers) text += std::lround((top - power) / step) == line ? "•" : " ";
    lines.push_back(text.erase(text.find_last_not_of(' ') + 1));
  }
  std::string rule;
  for (int64_t column = 0; column < columns; ++column) rule += "─";
  lines.push_back("      └" + rule);
  lines.push_back(
      fmt::format("       0{:>{}} iterations", grouped(last), std::max<int64_t>(columns - 1, 3)));
  return lines;
}

}  // namespace sparsum::cli
