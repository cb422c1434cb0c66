#pragma once

#include "solve/eigen/problem.hpp"

namespace sparsum::spectral {

/// Turns a method's vectors into a result. The values and the residuals are computed from the
/// vectors and the problem's own matrices, whatever the method iterated with.
EigenResult result_from(const Task& task, Found found);

}  // namespace sparsum::spectral
