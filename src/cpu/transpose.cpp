#include "cpu/transpose.hpp"

#include "cpu/rows.hpp"
#include "cpu/sort.hpp"

namespace sparsum::cpu {
namespace {

template <class Position>
void sort_by_column(const Csr& a, const Transpose& result) {
  struct Entry {
    int32_t row;
    Position position;
  };
  const auto* const columns = a.columns.as<const int32_t>();
  auto* const rows = result.csr.columns.as<int32_t>();
  auto* const order = result.order.as<Position>();
  counting_sort<Entry>(
      a.runtime(), a.nnz, a.cols,
      [&](int64_t begin, int64_t end, const auto& emit) {
        for_each_entry(a.host_offsets(), a.rows, begin, end, [&](int32_t row, int64_t entry) {
          emit(columns[entry], {row, static_cast<Position>(entry)});
        });
      },
      [&](int64_t position, const Entry& entry) {
        rows[position] = entry.row;
        order[position] = entry.position;
      },
      result.csr.host_offsets());
}

}  // namespace

Transpose transpose(const Csr& a) {
  const Csr csr = Csr::allocate(a.runtime(), a.cols, a.rows, a.nnz);
  const Transpose result{csr, a.runtime().allocate(a.nnz * size_of(csr.offset_type))};
  (csr.offset_type == DType::int64 ? sort_by_column<int64_t> : sort_by_column<int32_t>)(a, result);
  return result;
}

}  // namespace sparsum::cpu
