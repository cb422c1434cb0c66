#pragma once

#include <cassert>
#include <cstdio>
#include <initializer_list>
#include <sparsum/sparsum.hpp>

namespace sparsum::test {

using Numbers = std::vector<double>;

inline Array reals(const Numbers& values) { return Array(values); }
inline Array integers(const std::vector<int32_t>& values) { return Array(values); }

/// The rows (2, 0) and (1, 3).
inline SparseMatrix sample() {
  return SparseMatrix::from_dense(reals({2, 0, 1, 3}).reshape({2, 2}));
}

/// Row by row, with zeros for absent entries.
inline bool is(const Array& x, const Numbers& wanted) { return x.to_vector<double>() == wanted; }
inline bool is(const SparseVector& v, const Numbers& wanted) { return is(to_dense(v), wanted); }
inline bool is(const SparseMatrix& a, const Numbers& wanted) { return is(to_dense(a), wanted); }

/// Programs that were built against an earlier release hold these numbers.
template <class Enum>
bool count_up(std::initializer_list<Enum> enumerators) {
  int next = 0;
  for (const Enum enumerator : enumerators) {
    if (static_cast<int>(enumerator) != next++) return false;
  }
  return true;
}

inline int run(std::initializer_list<void (*)()> uses) try {
  for (const auto use : uses) use();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

}  // namespace sparsum::test
