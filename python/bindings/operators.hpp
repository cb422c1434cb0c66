// Linear operators and preconditioners, as Python passes them.
#pragma once

#include "bindings.hpp"

namespace sparsum::python {

using Function = Callback<void(Array, Array)>;
using GivenOperator = std::variant<SparseMatrix, SpmvPlan, Function>;
using MaybeInverse = std::optional<
    std::variant<NamedPreconditioner, SparseMatrix, SpmvPlan, BuiltPreconditioner, Function>>;

template <class To, class From>
To converted(const From& from) {
  return std::visit([](const auto& held) { return To(held); }, from);
}

inline Preconditioner preconditioner_of(const MaybeInverse& given) {
  return given ? converted<Preconditioner>(*given) : Preconditioner();
}

}  // namespace sparsum::python
