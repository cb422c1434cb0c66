#include "solve/multigrid/near_null.hpp"

#include <fmt/format.h>

#include <bit>
#include <ranges>

#include "core/error.hpp"
#include "core/math.hpp"
#include "ops/base/systems.hpp"
#include "ops/primitives/copy.hpp"

namespace sparsum::amg {
namespace {

Expr component(const LocalRows& a, int64_t block_size) {
  return call("mod", {global_row(a), Expr::scalar(block_size)});
}

Expr is_component(const LocalRows& a, int64_t block_size, int64_t which) {
  return call("eq", {component(a, block_size), Expr::scalar(which)});
}

/// In a system of equations such as elasticity, a different constant in each component is a null
/// vector of most rows. A scalar equation has no such vector.
int64_t block_size_in(const Level& level) {
  constexpr int64_t least_mean_row = 10;
  constexpr double tolerance = 1e-3;
  const LocalRows& a = *level.a;
  if (a.whole.nnz < least_mean_row * a.whole.rows) return 1;
  for (const int64_t size : {6, 5, 4, 3, 2}) {
    if (a.whole.rows % size != 0) continue;
    // The constants must not rise evenly, since a Laplacian maps a straight line to zero.
    const Expr constant = component(a, size) * component(a, size);
    const Dense image = a.apply(a.per_row(constant.as(level.dtype())));
    const Expr vanishes = tolerance * each(level.row_sums) > magnitude(each(image));
    if (2 * a.count(both(level.has_neighbours(), vanishes)) > a.count(level.has_neighbours()))
      return size;
  }
  return 1;
}

/// Returns the array on the matrix's device, in its type.
Dense checked_columns(const char* name, const Array& given, const Level& level) {
  require_kind(name, given.dtype(), level.dtype());
  const Dense columns = unwrap(given.astype(level.dtype()).to(wrap(level.a->runtime())));
  for (int64_t j = 0; j < std::min(columns.shape[1], most_near_null_vectors); ++j) {
    const Expr is_finite = krylov::is_finite(each(columns.column(j)));
    if (const auto row = first_without(columns.runtime(), columns.shape[0], is_finite)) {
      fail(ErrorKind::value, "row {} of {} has a value that is not finite", mention::index(*row),
           name);
    }
  }
  return columns;
}

std::vector<Dense> given_vectors(const Level& level, const Array& given) {
  const LocalRows& a = *level.a;
  const auto [rows, count] = unwrap(given).shape;
  if (rows != a.csr().rows || count < 1 || count > most_near_null_vectors) {
    fail(ErrorKind::value, "near_null must have {} rows and 1 to {} columns, but has shape ({})",
         a.csr().rows, most_near_null_vectors, fmt::join(given.shape(), ", "));
  }
  const Dense columns = checked_columns("near_null", given, level);
  std::vector<Dense> vectors;
  for (int64_t j = 0; j < count; ++j) {
    const Expr element = each(columns.column(j));
    const double size = a.largest(magnitude(element));
    if (size == 0) fail(ErrorKind::value, "column {} of near_null is zero", mention::index(j));
    vectors.push_back(a.per_row(element / number(size, level.dtype())));
  }
  return vectors;
}

/// The coordinates as seen from the first node. They are moved before they are rounded to the
/// matrix's type, so that a distant origin costs no digits.
Array from_first_node(const LocalRows& a, const Array& coordinates) {
  const Dense given = copy_as(unwrap(coordinates.to(Device())), DType::float64);
  const size_t first_holder =
      std::ranges::distance(std::views::take_while(a.gather(a.csr().rows), std::logical_not()));
  for (int64_t axis = 0; axis < given.shape[1]; ++axis) {
    const Dense column = given.column(axis);
    const int64_t origin =
        a.gather(column.size() > 0 ? fetch<int64_t>(column.buffer) : 0).at(first_holder);
    map_into(column, each(column) - Expr::scalar(std::bit_cast<double>(origin)));
  }
  return wrap(given);
}

/// The rotations of a rigid body. A node's unknowns are its displacements, and then its angles if
/// it has any.
std::vector<Dense> rotations(const Level& level, int64_t block_size, const Array& given) {
  const LocalRows& a = *level.a;
  const int64_t first_node = a.whole.first_row / block_size;
  const int64_t nodes = ceil_div(a.whole.first_row + a.csr().rows, block_size) - first_node;
  const auto [rows, dimensions] = unwrap(given).shape;
  if (rows != nodes && a.csr().rows > 0) {
    fail(ErrorKind::value,
         "coordinates must have a row for each of the {} nodes of {} unknowns, but has {} rows{}",
         nodes, block_size, rows,
         dimensions == 3 && 2 * rows == a.csr().rows ? "; a plane body has 2 columns" : "");
  }
  require_kind("coordinates", given.dtype(), DType::float64);
  const Dense columns = checked_columns("coordinates", from_first_node(a, given), level);
  const Expr node =
      call("floor_div", {global_row(a), Expr::scalar(block_size)}) - Expr::scalar(first_node);
  std::vector<Expr> x;
  x.reserve(dimensions);
  for (int64_t axis = 0; axis < dimensions; ++axis)
    x.push_back(real(at(columns.column(axis), node)));
  std::vector<Dense> vectors;
  for (int64_t axis = dimensions == 2 ? 2 : 0; axis < 3; ++axis) {
    const int64_t from = (axis + 1) % 3;
    const int64_t to = (axis + 2) % 3;
    const Expr angle = is_component(a, block_size, dimensions + std::ssize(vectors));
    const Expr motion =
        where(is_component(a, block_size, from), 0 - x[to],
              where(is_component(a, block_size, to), x[from], angle.as(x[0].dtype())));
    vectors.push_back(a.per_row(motion.as(level.dtype())));
  }
  return vectors;
}

/// Returns the number of coordinates of a node.
int64_t checked_dimensions(const Array& coordinates, int64_t block_size) {
  const int64_t dimensions = unwrap(coordinates).shape[1];
  if (dimensions != 2 && dimensions != 3) {
    fail(ErrorKind::value, "coordinates must have 2 or 3 columns, but has shape ({})",
         fmt::join(coordinates.shape(), ", "));
  }
  const int64_t with_angles = dimensions == 2 ? 3 : 6;
  if (block_size != 0 && block_size != dimensions && block_size != with_angles) {
    fail(ErrorKind::value,
         "coordinates give the rigid motions of a body, whose block_size is {} or {}, not {}",
         dimensions, with_angles, block_size);
  }
  return dimensions;
}

}  // namespace

NearNull NearNull::constant(Runtime& runtime, int64_t rows, DType dtype) {
  return {1, {filled(runtime, {rows}, dtype, 1)}};
}

NearNull near_null_of(const Level& finest, int64_t block_size, const std::optional<Array>& vectors,
                      const std::optional<Array>& coordinates) {
  const LocalRows& a = *finest.a;
  if (vectors && coordinates) fail(ErrorKind::value, "give near_null or coordinates, but not both");
  const int64_t dimensions = coordinates ? checked_dimensions(*coordinates, block_size) : 0;
  if (block_size == 0) block_size = coordinates ? dimensions : block_size_in(finest);
  if (a.whole.rows % block_size != 0) {
    fail(ErrorKind::value, "{} rows are no whole number of nodes of {} unknowns", a.whole.rows,
         block_size);
  }
  if (vectors) return {block_size, given_vectors(finest, *vectors)};
  if (block_size == 1) return NearNull::constant(a.runtime(), a.csr().rows, finest.dtype());

  NearNull result{block_size};
  for (int64_t which = 0; which < (coordinates ? dimensions : block_size); ++which) {
    result.vectors.push_back(a.per_row(is_component(a, block_size, which).as(finest.dtype())));
  }
  if (coordinates)
    std::ranges::move(rotations(finest, block_size, *coordinates),
                      std::back_inserter(result.vectors));
  return result;
}

}  // namespace sparsum::amg
