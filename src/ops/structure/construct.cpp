// Builds matrices from a user's compressed arrays. The device finds the first row with a fault, and
// only that row is copied to the host for the error message.
#include "ops/structure/construct.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/handles.hpp"
#include "cpu/structure/validate.hpp"
#include "gpu/structure/validate.hpp"
#include "ops/base/backend.hpp"
#include "ops/primitives/copy.hpp"
#include "ops/structure/assemble.hpp"
#include "sparsum/detail/foreign.hpp"

namespace sparsum {
namespace {

/// The user's names for the compressed dimension and for the dimension of the indices.
struct Axes {
  std::string_view major;
  std::string_view minor;
};

void require_vector(std::string_view name, const Dense& array, const ConstructOptions& options) {
  if (array.rank != 1) fail(ErrorKind::value, "the {} must have one dimension", name);
  if (!options.copy && !array.contiguous()) {
    fail(ErrorKind::value, "strided {} cannot be borrowed; allow a copy", name);
  }
}

void require_indices(std::string_view name, const Dense& array, const ConstructOptions& options) {
  require_vector(name, array, options);
  if (array.dtype != DType::int32 && array.dtype != DType::int64) {
    fail(ErrorKind::type, "the {} must be int32 or int64, not {}", name, name_of(array.dtype));
  }
}

Dense first_items(std::string_view name, const Dense& array, int64_t nnz) {
  if (array.size() < nnz) {
    fail(ErrorKind::value, "the offsets end at {}, but there are only {} {}", nnz, array.size(),
         name);
  }
  return array.slice(0, nnz);
}

std::vector<int64_t> row_of(const Dense& offsets, const Dense& indices, int64_t row) {
  return wrap(indices.slice(fetch_index(offsets, row), fetch_index(offsets, row + 1)))
      .to_vector<int64_t>();
}

void check_offsets(const Dense& offsets, Axes axes) {
  if (const int64_t first = fetch_index(offsets, 0); first != 0) {
    fail(ErrorKind::value, "the offsets must start at 0, but position 0 holds {}", first);
  }
  const int32_t row = ON_BACKEND(offsets.runtime(), find_falling_offset(offsets));
  if (row == CsrFaults::none) return;
  fail(ErrorKind::value, "the offsets fall from {} to {} at position {} ({} {})",
       fetch_index(offsets, row), fetch_index(offsets, row + 1), row + 1, axes.major, row);
}

/// Returns the first row that is not strictly ascending, if any.
int32_t check_indices(const Dense& offsets, const Dense& indices, int64_t cols, Axes axes) {
  const CsrFaults faults = ON_BACKEND(offsets.runtime(), find_faults(offsets, indices, cols));
  if (faults.out_of_range == CsrFaults::none) return faults.not_ascending;
  const auto row = row_of(offsets, indices, faults.out_of_range);
  const auto bad = std::ranges::find_if(row, [&](int64_t i) { return i < 0 || i >= cols; });
  fail(ErrorKind::index, "{} {} at position {} ({} {}) is outside the matrix's {} {}s", axes.minor,
       mention::index(*bad), fetch_index(offsets, faults.out_of_range) + (bad - row.begin()),
       axes.major, faults.out_of_range, cols, axes.minor);
}

SparseMatrix from_compressed(int64_t rows, int64_t cols, Axes axes, Dense offsets, Dense indices,
                             const std::optional<Array>& given, const ConstructOptions& options,
                             bool is_adopted = false) {
  Runtime& runtime = offsets.runtime();
  require_same_device("the array of offsets", runtime, "that of indices", indices.runtime());
  require_indices("offsets", offsets, options);
  require_indices("indices", indices, options);
  if (!options.copy && indices.dtype != DType::int32) {
    fail(ErrorKind::type, "int64 indices cannot be borrowed; pass int32, or allow a copy");
  }
  if (offsets.size() != rows + 1) {
    fail(ErrorKind::value, "{} {}s need {} offsets, not {}", rows, axes.major, rows + 1,
         offsets.size());
  }
  offsets = contiguous_as(offsets, offsets.dtype);
  if (options.validate) check_offsets(offsets, axes);
  const int64_t nnz = fetch_index(offsets, rows);
  if (nnz < 0) fail(ErrorKind::value, "the offsets end at {}", nnz);
  indices = contiguous_as(first_items("indices", indices, nnz), indices.dtype);

  std::optional<Dense> values;
  if (given) {
    require_same_device("the array of offsets", runtime, "that of values",
                        unwrap(*given).runtime());
    require_vector("values", unwrap(*given), options);
    values = first_items("values", unwrap(*given), nnz);
  }
  const int32_t unsorted =
      options.validate ? check_indices(offsets, indices, cols, axes) : CsrFaults::none;
  if (options.copy) {
    offsets = copy_as(offsets, offset_type(nnz));
    indices = copy_as(indices, DType::int32);
    if (values) values = copy_as(*values, values->dtype);
  } else if (unsorted != CsrFaults::none && !is_adopted) {
    fail(ErrorKind::value, "the {}s of {} {} do not ascend, so the arrays cannot be borrowed",
         axes.minor, axes.major, unsorted);
  }
  Csr csr{rows, cols, nnz, offsets.dtype, offsets.buffer, indices.buffer};
  if (unsorted != CsrFaults::none) return assemble_rows(csr, values);
  return wrap(std::move(csr), std::move(values));
}

}  // namespace

bool detail::is_canonical(const ForeignPattern& a) {
  return operation("from_csr", [&] {
    const Axes axes{"row", "column"};
    const Dense& offsets = unwrap(a.offsets);
    check_offsets(offsets, axes);
    const Dense columns =
        first_items("indices", unwrap(a.columns), fetch_index(offsets, offsets.size() - 1));
    return check_indices(offsets, columns, a.cols, axes) == CsrFaults::none;
  });
}

SparseMatrix adopt_compressed(MatrixShape shape, bool by_columns, const Array& offsets,
                              const Array& indices, const std::optional<Array>& values) {
  check_shape(shape.rows, shape.cols);
  const auto adopt = [&](int64_t rows, int64_t cols, Axes axes) {
    return from_compressed(rows, cols, axes, unwrap(offsets), unwrap(indices), values,
                           {.copy = false}, true);
  };
  return by_columns ? adopt(shape.cols, shape.rows, {"column", "row"}).T()
                    : adopt(shape.rows, shape.cols, {"row", "column"});
}

SparseMatrix SparseMatrix::from_csr(MatrixShape shape, const Array& offsets, const Array& indices,
                                    const std::optional<Array>& values,
                                    const ConstructOptions& options) {
  return operation("from_csr", [&] {
    check_shape(shape.rows, shape.cols);
    return from_compressed(shape.rows, shape.cols, {"row", "column"}, unwrap(offsets),
                           unwrap(indices), values, options);
  });
}

SparseMatrix SparseMatrix::from_csc(MatrixShape shape, const Array& offsets, const Array& indices,
                                    const std::optional<Array>& values,
                                    const ConstructOptions& options) {
  return operation("from_csc", [&] {
    check_shape(shape.rows, shape.cols);
    return from_compressed(shape.cols, shape.rows, {"column", "row"}, unwrap(offsets),
                           unwrap(indices), values, options)
        .T();
  });
}

SparseMatrix SparseMatrix::with_values(const std::optional<Array>& values,
                                       const ValuesOptions& options) const {
  return operation("with_values", [&] {
    Matrix result{.pattern = impl_->pattern, .transposed = impl_->transposed};
    if (values) {
      const Dense& given = unwrap_any(*values);
      require_same_device("the matrix", result.runtime(), "the array of values", given.runtime());
      require_vector("values", given, {.copy = options.copy});
      if (given.size() != nnz()) {
        fail(ErrorKind::value, "the matrix has {} entries, but {} values were given", nnz(),
             given.size());
      }
      result.values = options.copy ? copy_as(given, given.dtype) : given;
    }
    return wrap(std::move(result));
  });
}

}  // namespace sparsum
