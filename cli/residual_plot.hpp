#pragma once

#include <span>
#include <string>
#include <vector>

namespace sparsum::cli {

/// Lines for a terminal that show a solve's residuals over `norm_of_b`, on a logarithmic axis.
std::vector<std::string> residual_plot(std::span<const double> history, double norm_of_b);

}  // namespace sparsum::cli
