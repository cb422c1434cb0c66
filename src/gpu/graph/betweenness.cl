// Brandes' dependencies: see backend/graph.hpp. Each source has a copy of the vertices, as in
// frontier.cl. The host defines the type Offset, EXPONENT_BITS and LONG_ROW.

// mantissa * 2^(EXPONENT_BITS * exponent)
typedef struct {
  double mantissa;
  i64 exponent;
} Huge;

FUNCTION Huge huge(double mantissa, i64 exponent) {
  const Huge number = {mantissa, exponent};
  return number;
}

FUNCTION double scaled(double mantissa, i64 exponent) {
  return exponent == 0 ? mantissa : ldexp(mantissa, EXPONENT_BITS * (i32)max(exponent, (i64)-4));
}

FUNCTION Huge huge_sum(Huge a, Huge b) {
  if (a.mantissa == 0) return b;
  if (b.mantissa == 0) return a;
  const i64 top = max(a.exponent, b.exponent);
  return huge(scaled(a.mantissa, a.exponent - top) + scaled(b.mantissa, b.exponent - top), top);
}

DEFINE_COLLECTIVES(paths, Huge, huge_sum, huge(0, 0))

// Each vertex of one level sums the values of its neighbours at the next level in the `direction`.
// On the way out, a value is a number of paths. On the way back it is (1 + dependency) / paths. The
// first `long_count` warps take one long row each, and the others one short row for each lane.
WARP_KERNEL pull_values(GLOBAL const Offset* offsets, GLOBAL const i32* targets, i32 rows,
                        GLOBAL const i32* levels, GLOBAL const i32* order, i32 short_count,
                        i32 long_count, i32 level, i32 direction, GLOBAL Huge* values,
                        GLOBAL double* dependencies) {
  USE_COLLECTIVES;
  const bool is_long = warp_index() < long_count;
  const i64 place =
      is_long ? short_count + warp_index() : (warp_index() - long_count) * WARP_SIZE + lane_index();
  const i32 vertex = is_long || place < short_count ? order[place] : -1;
  Huge sum = huge(level == 0 ? 1 : 0, 0);
  if (vertex >= 0 && level > 0) {
    const i32 row = vertex % rows;
    for (i64 edge = (i64)offsets[row] + (is_long ? lane_index() : 0); edge < offsets[row + 1];
         edge += is_long ? WARP_SIZE : 1) {
      const i32 other = vertex - row + targets[edge];
      if (levels[other] == level + direction) sum = huge_sum(sum, values[other]);
    }
  }
  const Huge whole = warp_reduce_paths(temp, sum);
  if (is_long && level > 0) sum = whole;
  if (vertex < 0 || (is_long && lane_index() > 0)) return;
  if (direction < 0) {
    const bool is_full = scaled(sum.mantissa, -1) >= 1;
    values[vertex] = huge(scaled(sum.mantissa, -(i64)is_full), sum.exponent + is_full);
  } else {
    const Huge paths = values[vertex];
    const double dependency =
        sum.mantissa == 0 ? 0
                          : scaled(paths.mantissa * sum.mantissa, paths.exponent + sum.exponent);
    dependencies[vertex] = dependency;
    values[vertex] = huge((1 + dependency) / paths.mantissa, -paths.exponent);
  }
}

KERNEL add_dependencies(i32 rows, i64 vertices, GLOBAL const i32* levels,
                        GLOBAL const double* dependencies, GLOBAL double* sums) {
  if (global_index() >= rows) return;
  double sum = sums[global_index()];
  for (i64 vertex = global_index(); vertex < vertices; vertex += rows) {
    if (levels[vertex] > 0) sum += dependencies[vertex];
  }
  sums[global_index()] = sum;
}
