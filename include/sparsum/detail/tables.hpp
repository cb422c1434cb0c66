// The library's tables of value types, solver methods, preconditioners and file formats. The front
// ends read these tables and keep no lists of their own. Like all of `detail`, this header may
// change in any release.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sparsum/solve.hpp"

namespace sparsum::detail {

struct TypeInfo {
  DType dtype;
  std::string_view name;
  char code;  ///< NumPy's letter for the kind: b, i, u, f or c.
  int64_t size;
};

/// Returns the value types in the order of `DType`.
SPARSUM_API std::span<const TypeInfo> value_types();
/// Returns those types, and then the two that are only stored.
SPARSUM_API std::span<const TypeInfo> stored_types();

struct MethodInfo {
  SolverMethod method;
  const char* name;
  /// Whether the operator and the preconditioner must be Hermitian.
  bool needs_symmetry = false;
  /// Whether the method takes `SolverOptions::restart`.
  bool restarts = false;
};

/// Returns the methods that a caller may name. The first is `SolverMethod::automatic`.
SPARSUM_API std::vector<MethodInfo> solver_methods();

/// Returns each named preconditioner with its default parameters, as in "jacobi:block_size=1".
SPARSUM_API std::vector<std::string> preconditioner_defaults();
/// Fails if no preconditioner has this specification.
SPARSUM_API void check_preconditioner(std::string_view specification);

/// Returns the usual extension of each format that can be written, such as ".mtx".
SPARSUM_API std::vector<std::string_view> writable_extensions();

}  // namespace sparsum::detail
