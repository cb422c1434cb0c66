// The stiffness matrix of a beam of unit cubes with trilinear elements. One end is clamped.
#pragma once

#include <array>
#include <cmath>
#include <sparsum/sparsum.hpp>
#include <vector>

class Beam {
 public:
  /// The beam is `length` cubes long, and `side` cubes wide and high.
  Beam(int length, int side) : length_(length), side_(side) {}

  /// The nodes that are free to move. Each has three consecutive unknowns.
  int64_t nodes() const { return int64_t{length_} * (side_ + 1) * (side_ + 1); }

  sparsum::Array coordinates() const {
    std::vector<double> all;
    for (int64_t node = 0; node < nodes(); ++node) {
      const int64_t row = node / (side_ + 1);
      for (const int64_t step : {row / (side_ + 1) + 1, row % (side_ + 1), node % (side_ + 1)}) {
        all.push_back(static_cast<double>(step));
      }
    }
    return sparsum::Array(all).reshape({nodes(), 3});
  }

  /// Young's modulus is one, and Poisson's ratio is 0.3.
  sparsum::SparseMatrix stiffness() const {
    const Element element = cube_stiffness();
    std::vector<int> rows;
    std::vector<int> columns;
    std::vector<double> values;
    for (int cube = 0; cube < length_ * side_ * side_; ++cube) {
      for (int i = 0; i < 24; ++i) {
        for (int j = 0; j < 24; ++j) {
          if (unknown(cube, i) < 0 || unknown(cube, j) < 0) continue;
          rows.push_back(unknown(cube, i));
          columns.push_back(unknown(cube, j));
          values.push_back(element[i][j]);
        }
      }
    }
    return sparsum::SparseMatrix::from_coo({3 * nodes(), 3 * nodes()}, sparsum::Array(rows),
                                           sparsum::Array(columns), sparsum::Array(values));
  }

 private:
  using Element = std::array<std::array<double, 24>, 24>;

  /// The global number of one of a cube's 24 unknowns. It is negative at the clamped end.
  int unknown(int cube, int local) const {
    const int corner = local / 3;
    const int x = cube / side_ / side_ + corner % 2 - 1;
    const int y = cube / side_ % side_ + corner / 2 % 2;
    const int z = cube % side_ + corner / 4;
    return 3 * ((x * (side_ + 1) + y) * (side_ + 1) + z) + local % 3;
  }

  /// The slope of a corner's shape function along an axis, at one of the eight Gauss points.
  static double slope(int corner, int axis, int point) {
    double product = (corner >> axis & 1) != 0 ? 1 : -1;
    for (const int other : {(axis + 1) % 3, (axis + 2) % 3}) {
      product *= 0.5 + (((corner ^ point) >> other & 1) != 0 ? -0.5 : 0.5) / std::sqrt(3.0);
    }
    return product;
  }

  static Element cube_stiffness() {
    constexpr double shear = 1 / 2.6;
    constexpr double lame = 1.5 * shear;
    Element element{};
    for (int i = 0; i < 24; ++i) {
      for (int j = 0; j < 24; ++j) {
        const auto integral = [&](int first_axis, int second_axis) {
          double sum = 0;
          for (int point = 0; point < 8; ++point) {
            sum += slope(i / 3, first_axis, point) * slope(j / 3, second_axis, point) / 8;
          }
          return sum;
        };
        element[i][j] = lame * integral(i % 3, j % 3) + shear * integral(j % 3, i % 3);
        if (i % 3 == j % 3)
          element[i][j] += shear * (integral(0, 0) + integral(1, 1) + integral(2, 2));
      }
    }
    return element;
  }

  int length_;
  int side_;
};
