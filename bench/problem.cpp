#include "problem.hpp"

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <random>

#include "race.hpp"

namespace bench {
namespace {

using sparsum::Array;
using sparsum::DType;
using sparsum::SparseMatrix;

/// In [0.5, 1.5).
double in_range(uint64_t bits) { return 0.5 + static_cast<double>(bits >> 12U) * 0x1p-52; }

Array random_values(int64_t count, unsigned seed) {
  constexpr int64_t piece = 1 << 16;
  const Array array = Array::empty({count}, DType::float64);
  const auto values = array.span<double>();
#pragma omp parallel for
  for (int64_t begin = 0; begin < count; begin += piece) {
    std::mt19937_64 random(seed + begin);
    for (double& value : values.subspan(begin, std::min(piece, count - begin))) {
      value = in_range(random());
    }
  }
  return array;
}

/// Each value's bits, mixed into [0.5, 1.5): results are checked as sums of positive terms.
Array scrambled(const SparseMatrix& a, int64_t copies) {
  const auto own = a.values().value().to_vector<double>();
  const Array array = Array::empty({copies * a.nnz()}, DType::float64);
  const auto values = array.span<double>();
#pragma omp parallel for
  for (size_t i = 0; i < values.size(); ++i) {
    const auto bits = std::bit_cast<uint64_t>(own[i % own.size()]);
    values[i] = in_range((bits ^ (bits >> 32U)) * 0x9e3779b97f4a7c15U);
  }
  return array;
}

SparseMatrix tiled(const SparseMatrix& tile, int64_t entries, bool keeps_repeats) {
  const int64_t copies = (entries + tile.nnz() - 1) / tile.nnz();
  const auto tile_offsets = tile.offsets().to_vector<int64_t>();
  const auto tile_columns = tile.indices().to_vector<int64_t>();
  const int64_t rows = tile.rows();
  const int64_t nnz = tile.nnz();
  std::vector<int32_t> offsets(copies * rows + 1);
  std::vector<int32_t> columns(copies * nnz);
#pragma omp parallel for
  for (int64_t copy = 0; copy < copies; ++copy) {
    for (int64_t row = 1; row <= rows; ++row) {
      offsets[copy * rows + row] = static_cast<int32_t>(copy * nnz + tile_offsets[row]);
    }
    for (int64_t p = 0; p < nnz; ++p) {
      columns[copy * nnz + p] = static_cast<int32_t>(copy * tile.cols() + tile_columns[p]);
    }
  }
  return SparseMatrix::from_csr(
      {copies * rows, copies * tile.cols()}, Array::borrow(std::span(offsets)),
      Array::borrow(std::span(columns)),
      keeps_repeats ? scrambled(tile, copies) : random_values(copies * nnz, 1));
}

SparseMatrix square_grid(int64_t side) {
  const SparseMatrix path = sparsum::from_diagonal(Array::full({side - 1}, 1, DType::float64), {1});
  const SparseMatrix one = sparsum::identity(side);
  return add(kron(path, one), kron(one, path));
}

SparseMatrix two_vectors(int64_t entries) {
  const Array values = random_values(4 * entries, 1).reshape({2, 2 * entries});
  return SparseMatrix::from_dense(sparsum::apply(values, "x < 1 ? ceil((x - 0.5) * 510) : 0"));
}

/// The block columns that a block row touches, ascending.
void list_blocks(const Problem& a, int32_t size, int64_t block_row, std::vector<int32_t>& blocks) {
  blocks.clear();
  const int32_t end = a.offsets[std::min<int64_t>((block_row + 1) * size, a.rows)];
  for (int32_t p = a.offsets[block_row * size]; p < end; ++p) blocks.push_back(a.columns[p] / size);
  std::ranges::sort(blocks);
  blocks.erase(std::ranges::unique(blocks).begin(), blocks.end());
}

/// How many values block CSR would store for each entry, judging by a sample of the block rows.
double block_fill(const Problem& a, int32_t size) {
  std::vector<int32_t> blocks;
  double stored = 0;
  double entries = 1;
  for (int64_t row = 0; row < a.rows / size; row += 997) {
    list_blocks(a, size, row, blocks);
    stored += static_cast<double>(blocks.size()) * size * size;
    entries += a.offsets[(row + 1) * size] - a.offsets[row * size];
  }
  return stored / entries;
}

Padded block_form(const Problem& a, int32_t size) {
  const int64_t block_rows = (a.rows + size - 1) / size;
  std::vector<int32_t> offsets(block_rows + 1);
  std::vector<int32_t> blocks;
#pragma omp parallel for private(blocks) schedule(dynamic, 1024)
  for (int64_t row = 0; row < block_rows; ++row) {
    list_blocks(a, size, row, blocks);
    offsets[row + 1] = static_cast<int32_t>(blocks.size());
  }
  std::inclusive_scan(offsets.begin(), offsets.end(), offsets.begin());

  Padded form{size, Array(offsets), Array::empty({offsets.back()}, DType::int32),
              Array::full({int64_t{offsets.back()} * size * size}, 0, DType::float64)};
  const auto columns = form.columns.span<int32_t>();
  const auto values = form.values.span<double>();
#pragma omp parallel for private(blocks) schedule(dynamic, 1024)
  for (int64_t block_row = 0; block_row < block_rows; ++block_row) {
    list_blocks(a, size, block_row, blocks);
    std::ranges::copy(blocks, columns.begin() + offsets[block_row]);
    for (int64_t row = block_row * size; row < std::min<int64_t>((block_row + 1) * size, a.rows);
         ++row) {
      int64_t block = offsets[block_row];
      for (int32_t p = a.offsets[row]; p < a.offsets[row + 1]; ++p) {
        while (columns[block] != a.columns[p] / size) ++block;
        values[(block * size + row % size) * size + a.columns[p] % size] = a.values[p];
      }
    }
  }
  return form;
}

}  // namespace

SparseMatrix make_matrix(const std::string& specification, const std::string& data_folder,
                         bool keeps_repeats) {
  if (specification.starts_with("grid:")) return square_grid(std::stoll(specification.substr(5)));
  if (specification.starts_with("vectors:")) {
    return two_vectors(std::stoll(specification.substr(8)));
  }
  const size_t star = specification.find('*');
  if (star == std::string::npos) {
    const SparseMatrix a = sparsum::generate(specification);
    return keeps_repeats ? a.with_values(scrambled(a, 1)) : a;
  }
  return tiled(sparsum::read(std::filesystem::path(data_folder) / specification.substr(0, star)),
               std::stoll(specification.substr(star + 1)), keeps_repeats);
}

std::string short_name(const std::string& specification) {
  const std::string name = specification.substr(specification.rfind('/') + 1);
  return name.substr(0, name.find('.'));
}

Problem::Problem(const SparseMatrix& matrix, bool with_transpose)
    : a(matrix),
      rows(static_cast<int32_t>(a.rows())),
      cols(static_cast<int32_t>(a.cols())),
      offsets(a.offsets().span<const int32_t>()),
      columns(a.indices().span<const int32_t>()),
      values(a.values().value().span<const double>()),
      x(random_values(std::max(rows, cols) + vector_slack, 2)),
      product(rows),
      transposed_product(with_transpose ? cols : 0) {
  const auto operand = x.span<const double>();
#pragma omp parallel for schedule(dynamic, 4096)
  for (int32_t row = 0; row < rows; ++row) {
    for (int32_t p = offsets[row]; p < offsets[row + 1]; ++p) {
      product[row] += values[p] * operand[columns[p]];
      if (!with_transpose) continue;
#pragma omp atomic
      transposed_product[columns[p]] += values[p] * operand[row];
    }
  }
}

std::vector<Padded> block_forms(const Problem& problem) {
  std::vector<Padded> forms;
  for (const int32_t size : {2, 3, 4, 6}) {
    if (block_fill(problem, size) <= 2) forms.push_back(block_form(problem, size));
  }
  return forms;
}

std::optional<Padded> sliced_ell(const Problem& a, int32_t slice) {
  const int64_t slices = (a.rows + slice - 1) / slice;
  std::vector<int64_t> offsets(slices + 1);
  for (int32_t row = 0; row < a.rows; ++row) {
    int64_t& size = offsets[row / slice + 1];
    size = std::max(size, int64_t{slice} * (a.offsets[row + 1] - a.offsets[row]));
  }
  std::inclusive_scan(offsets.begin(), offsets.end(), offsets.begin());
  if (offsets.back() > 3 * a.a.nnz()) return std::nullopt;

  Padded form{slice, Array(offsets).astype(DType::int32),
              Array::full({offsets.back()}, -1, DType::int32),
              Array::full({offsets.back()}, 0, DType::float64)};
  const auto columns = form.columns.span<int32_t>();
  const auto values = form.values.span<double>();
#pragma omp parallel for
  for (int32_t row = 0; row < a.rows; ++row) {
    int64_t place = offsets[row / slice] + row % slice;
    for (int32_t p = a.offsets[row]; p < a.offsets[row + 1]; ++p, place += slice) {
      columns[place] = a.columns[p];
      values[place] = a.values[p];
    }
  }
  return form;
}

}  // namespace bench
