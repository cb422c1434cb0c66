// The extension `sparsum._core` only exposes the C++ interface, with positional arguments. The
// Python package supplies the public names, keywords, conversions and documentation.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <bit>

#include "interpreter.hpp"
#include "sparsum/detail/tables.hpp"
#include "sparsum/sparsum.hpp"

namespace sparsum::python {

using MaybeScalar = std::optional<Scalar>;
using MaybeType = std::optional<DType>;
using MaybeArray = std::optional<Array>;
using MaybeMatrix = std::optional<SparseMatrix>;
using MaybeBytes = std::optional<int64_t>;
using Number = const MaybeScalar&;
using MaybeOperator = const std::optional<Operator>&;
using MaybeMask = const std::optional<Mask>&;

using MaybeStream = std::optional<uintptr_t>;

inline std::optional<void*> stream_at(MaybeStream address) {
  return address ? std::optional(std::bit_cast<void*>(*address)) : std::nullopt;
}

/// The fields of Python's `SolveResult`, for one device or for many ranks.
inline auto tuple_of(const auto& result) {
  return std::tuple(result.x, result.converged, name_of(result.reason), result.iterations,
                    result.residual, result.backward_error, name_of(result.method),
                    result.preconditioner, Array(result.history), result.message, result.hierarchy);
}

/// The fields of Python's `EigenResult` and `SvdResult`.
inline auto result_fields(const EigenResult& result) {
  return std::tuple(result.values, result.vectors, result.residuals, result.converged,
                    result.iterations, result.method, result.preconditioner, result.message);
}
inline auto result_fields(const SvdResult& result) {
  return std::tuple(result.u, result.values, result.vt, result.residuals, result.converged,
                    result.iterations, result.method, result.message, result.mean,
                    result.explained_variance, result.explained_variance_ratio, result.scale);
}

nb::object ids_to_python(std::optional<VertexIds>& ids);

/// Calls a reader of graphs without the GIL, and returns its matrix and its ids.
template <class Read>
auto graph_by(const Read& read) {
  auto graph = [&] {
    const Unlocked while_reading;
    return read();
  }();
  return std::pair(graph.matrix, ids_to_python(graph.ids));
}

using HostArray = nb::ndarray<nb::device::cpu>;

/// Checks CSR or CSC arrays and borrows them. The arrays must be canonical and writable.
SparseMatrix borrow_matrix(bool by_columns, MatrixShape shape, const HostArray& offsets,
                           const HostArray& indices, const HostArray& values);

void bind_devices(nb::module_& module);
void bind_streams(nb::module_& module);
void bind_arrays(nb::module_& module);
void bind_matrices(nb::module_& module);
void bind_entrywise(nb::module_& module);
void bind_statistics(nb::module_& module);
void bind_verbs(nb::module_& module);
void bind_edges(nb::module_& module);
void bind_foreign(nb::module_& module);
void bind_files(nb::module_& module);
void bind_graph(nb::module_& module);
void bind_solver_parts(nb::module_& module);
void bind_solve(nb::module_& module);
void bind_eigen(nb::module_& module);
void bind_distributed(nb::module_& module);

/// A caster that passes `Type` to and from Python as a `Plain`, using two conversion functions.
template <class Type, class Plain, auto ToPlain, auto FromPlain>
struct CastAs {
  using Inner = nb::detail::make_caster<Plain>;
  using Value = Type;
  template <class>
  using Cast = Type;
  static constexpr auto Name = Inner::Name;  // NOLINT(readability-identifier-naming)

  template <class>
  static constexpr bool can_cast() {
    return true;
  }
  explicit operator Type() const { return *value; }

  bool from_python(nb::handle source, auto flags, nb::detail::cleanup_list* cleanup) noexcept try {
    Inner inner;
    if (inner.from_python(source, flags, cleanup)) {
      value = FromPlain(inner.operator nb::detail::cast_t<Plain>());
    }
    return value.has_value();
  } catch (...) {
    return false;
  }

  static nb::handle from_cpp(const Type& value, nb::rv_policy policy,
                             nb::detail::cleanup_list* cleanup) noexcept {
    return Inner::from_cpp(ToPlain(value), policy, cleanup);
  }

  std::optional<Type> value;
};

using Pair = std::pair<int64_t, int64_t>;

inline std::string_view type_name(DType dtype) { return name_of(dtype); }
inline Pair pair_of(MatrixShape shape) { return {shape.rows, shape.cols}; }
inline MatrixShape shape_of(Pair pair) { return {pair.first, pair.second}; }
inline Scalar::Value number_of(const Scalar& scalar) { return scalar.value(); }
inline Scalar scalar_of(const Scalar::Value& number) {
  return std::visit([](auto value) { return Scalar(value); }, number);
}

}  // namespace sparsum::python

namespace nanobind::detail {

namespace ours = sparsum::python;

template <>
struct type_caster<sparsum::DType>
    : ours::CastAs<sparsum::DType, std::string_view, ours::type_name, sparsum::dtype_named> {};
template <>
struct type_caster<sparsum::MatrixShape>
    : ours::CastAs<sparsum::MatrixShape, ours::Pair, ours::pair_of, ours::shape_of> {};
template <>
struct type_caster<sparsum::Scalar>
    : ours::CastAs<sparsum::Scalar, sparsum::Scalar::Value, ours::number_of, ours::scalar_of> {};

template <class Signature>
struct type_caster<ours::Callback<Signature>>
    : ours::CastAs<ours::Callback<Signature>, callable, ours::Callback<Signature>::function_of,
                   ours::Callback<Signature>::from> {};

}  // namespace nanobind::detail
