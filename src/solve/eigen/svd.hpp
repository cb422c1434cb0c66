#pragma once

#include "solve/eigen/centring.hpp"
#include "solve/eigen/request.hpp"

namespace sparsum::spectral {

/// The result's u has this process's rows, and its other arrays have this process's columns.
SvdResult singular_triplets(Rectangle given, const Request& request, const SvdOptions& options);

}  // namespace sparsum::spectral
