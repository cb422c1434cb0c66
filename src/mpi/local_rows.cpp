#include "mpi/local_rows.hpp"

#include "mpi/assemble.hpp"
#include "mpi/ghost_rows.hpp"
#include "ops/primitives/copy.hpp"

namespace sparsum::mpi {
namespace {

using krylov::LocalRows;
using krylov::Rows;

LocalRows::Place place_of(const MatrixView& a) {
  const Layout& layout = *a.part->layout;
  int holders = 0;
  for (int rank = 0; rank < a.group().size; ++rank)
    holders += layout.rows.block(rank).size() > 0 ? 1 : 0;
  return {.rows = a.rows().size(),
          .cols = a.columns().size(),
          .nnz = layout.nnz,
          .first_row = a.rows().own().begin,
          .first_own_column = layout.columns.own().begin,
          .own_columns = layout.columns.own().size(),
          .process = a.group().rank,
          .holders = holders};
}

/// Transposes the local matrix on its device, and sends only the ghosts' rows to their owners.
MatrixView transpose_of(const MatrixView& a, bool conjugate) {
  Group& group = a.group();
  const Columns& old_columns = a.part->layout->columns;
  const Device device = a.part->local.device();
  const Compressed all =
      stored(unwrap(sparsum::transpose(a.part->local, {.conjugate = conjugate})));
  const Dense entry_rows = rows_of(all.csr);
  const Subset leaving =
      subset_where(unwrap(device), all.csr.nnz, old_columns.is_ghost(each(entry_rows)));
  const auto on_host = [&](const Expr& expr) {
    return wrap(compacted(leaving, expr)).to(Device());
  };
  const Array rows = on_host(each(entry_rows).as(DType::int64));
  for (int64_t& row : elements_of<int64_t>(rows)) row = old_columns.global(row);
  const Route route = Route::to_owners(group, a.columns(), rows.span<const int64_t>());
  const Dense new_rows = unwrap(moved(group, route, rows)) - a.columns().own().begin;
  const Array ids = moved(
      group, route,
      on_host(each(all.csr.column_array()).as(DType::int64) + Expr::scalar(a.rows().own().begin)));
  auto [columns, numbers] = Columns::with(a.rows(), ids.span<const int64_t>());

  const auto [begin, end] = old_columns.own();
  const Dense offsets = all.csr.offset_array().slice(begin, end + 1);
  const int64_t first = fetch_index(offsets, 0);
  const int64_t last = fetch_index(offsets, end - begin);
  const Expr own_column = each(all.csr.column_array().slice(first, last)) +
                          Expr::scalar(columns.own().begin).as(DType::int32);
  Compressed staying{csr_of(columns.count(), offsets - first,
                            evaluated(unwrap(device), last - first, own_column))};
  std::optional<Array> values;
  if (all.values) {
    staying.values = all.values->slice(first, last);
    values = moved(group, route, on_host(each(*all.values))).to(device);
  }
  SparseMatrix local = wrap(staying.csr, staying.values);
  if (ids.size() > 0) {
    local = add(local, SparseMatrix::from_coo(local.shape(), wrap(new_rows).to(device),
                                              numbers.astype(DType::int64).to(device), values));
  }
  return view_of(group, a.columns(), std::move(columns), values ? local : local.with_values({}));
}

class RankRows final : public LocalRows {
 public:
  explicit RankRows(MatrixView a) : LocalRows(a.part->local, place_of(a)), view_(std::move(a)) {}

  std::vector<int64_t> gather(int64_t own) const override { return group().all_gather(own); }
  void join(const Dense& sums) const override { group().sum(sums); }
  void in_series(FunctionRef<void()> products) const override { group().in_series(products); }

  Dense with_ghosts(const Dense& x) const override {
    const Halo& halo = layout().halo(csr());
    const auto [begin, end] = layout().columns.own();
    const Device device = local.device();
    const Array arrivals = moved(group(), halo.route, wrap(take(x, unwrap(halo.asked.to(device)))));
    if (layout().columns.ghosts().empty()) return x;
    const Dense all = Dense::allocate(runtime(), {csr().cols}, x.dtype);
    fill(all.slice(0, begin), false);
    copy_into(all.slice(begin, end), x);
    fill(all.slice(end, all.size()), false);
    std::vector<int64_t> places;
    places.reserve(halo.wanted.size());
    for (const int32_t ghost : halo.wanted)
      places.push_back(ghost < begin ? ghost : ghost + end - begin);
    put(all, unwrap(Array(places, device)), unwrap(arrivals));
    return all;
  }

  Rows with_values(const std::optional<Dense>& values) const override {
    return local_rows_of(view_of(view_.part->layout, wrap(Matrix{unwrap(local).pattern, values})));
  }

  Rows with_entries(const Compressed& entries) const override {
    return local_rows_of(
        view_of(group(), view_.rows(), layout().columns, wrap(entries.csr, entries.values)));
  }

  Rows with_columns(const Dense& offsets, const Dense& columns,
                    int64_t own_columns) const override {
    const Partition owners = Partition::of_lengths(group(), own_columns);
    const Array used = wrap(columns).to(Device());
    auto [local_columns, numbers] = Columns::with(owners, used.span<const int64_t>());
    const Csr pattern = csr_of(local_columns.count(), offsets, unwrap(numbers.to(local.device())));
    return local_rows_of(
        view_of(group(), view_.rows(), std::move(local_columns), wrap(pattern, {})));
  }

  Rows times(const LocalRows& b) const override {
    return local_rows_of(unwrap(matmul(wrap(view_), wrap(static_cast<const RankRows&>(b).view_))));
  }

  Rows transposed(bool conjugate) const override {
    return local_rows_of(transpose_of(view_, conjugate));
  }

  Expr mirrored_value() const override {
    GhostRows rows(*view_.part, *view_.part);
    return mirrored_in(rows.with_values_of(local), rows.columns().own().begin, *this);
  }

  krylov::PlannedProduct plan(const Dense& values) const override {
    return {Multiplier(layout(), wrap(csr(), values), false, values.dtype)};
  }

 private:
  Group& group() const { return view_.group(); }
  const Layout& layout() const { return *view_.part->layout; }

  MatrixView view_;
};

}  // namespace

Rows local_rows_of(const MatrixView& a) { return std::make_shared<RankRows>(a); }

}  // namespace sparsum::mpi
