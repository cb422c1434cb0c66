#pragma once

#include "sparsum/export.hpp"

namespace sparsum {

/// That of the library that is loaded, such as "0.1.0".
SPARSUM_API const char* version();

}  // namespace sparsum
