#pragma once

/// Marks what the shared library exports. Everything else in it is hidden.
#define SPARSUM_API __attribute__((visibility("default")))

namespace sparsum::detail {
struct Access;  // The library's own way into its handles.
}
