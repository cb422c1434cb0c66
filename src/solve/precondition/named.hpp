// The preconditioners that a solver builds from a matrix.
#pragma once

#include <map>

#include "solve/local_rows.hpp"
#include "solve/precondition/inverse.hpp"

namespace sparsum::krylov {

/// The value of a parameter, in the field that suits its kind.
struct Setting {
  int64_t whole() const { return static_cast<int64_t>(number); }
  bool operator==(const Setting&) const = default;

  double number = 0;
  std::string_view word{};
};

/// The value of each parameter that the table lists for a preconditioner.
using Settings = std::map<std::string_view, Setting>;

struct Parameters {
  const Setting& at(std::string_view name) const { return settings.at(name); }

  Settings settings;
  // The rest is for multigrid. `spread` is the whole matrix, if that is spread over processes.
  std::optional<Array> near_null;
  std::optional<Array> coordinates;
  Rows spread;
};

/// Builds the inverse of a square matrix that has rows, and values of the type to compute in. The
/// result must not depend on the memory of those values.
using BuildInverse = Inverse(const Compressed& a, const Parameters& parameters, Analyses& analyses);
BuildInverse jacobi, incomplete_lu, incomplete_cholesky, fsai, chebyshev, complete_lu;

/// Builds the preconditioner from `a`, in the given type. Multigrid is built from `spread` instead,
/// if that is given as in `System`.
Inverse build(const NamedPreconditioner& named, const SparseMatrix& a, DType dtype,
              Analyses& analyses, const std::function<Rows()>& spread = {});

/// Whether a specification is "auto" or "none", which a solver takes in place of a name.
inline bool is_keyword(std::string_view specification) {
  return specification == "auto" || specification == "none";
}

/// The name in a specification.
std::string_view name_in(std::string_view specification);

/// The specification of what was built: its name, its shift, and the parameters that are not at
/// their defaults.
std::string as_built(std::string_view specification, double shift);

}  // namespace sparsum::krylov
