// SpGEMM makes three passes over the scalar products. It counts each row's columns, lists those
// columns, and then sums the values. No pass stores the products, so the scratch memory is a few
// words for each row. If even that exceeds the limit, the rows are processed in batches. A plan
// repeats only the last pass, unless it has room to list the products.
#include "gpu/spgemm/spgemm.hpp"

#include "core/function_ref.hpp"
#include "gpu/spgemm/spgemm_list.hpp"
#include "gpu/spgemm/spgemm_numeric.hpp"
#include "gpu/spgemm/spgemm_repeats.hpp"
#include "gpu/spgemm/spgemm_short.hpp"
#include "gpu/spgemm/spgemm_symbolic.hpp"

namespace sparsum::gpu {
namespace {

/// Some rows of a product, ready for the numeric phase.
struct Rows {
  Csr a;
  Csr c;
  Bins bins;
};

/// A range of rows of the result, whose lengths have been counted.
class Batch {
 public:
  /// A quarter of `bytes` is left for the tasks of long rows, and for the pool's rounding.
  static int64_t rows_within(int64_t bytes) { return bytes / 4 * 3 / RowSurvey::bytes_per_row; }

  Batch(const SpgemmOperands& operands, int64_t first_row, int64_t bytes, DType dtype)
      : first_row_(first_row),
        a_(some_rows(operands.a, first_row,
                     std::min(rows_within(bytes), operands.a.rows - first_row))),
        b_(operands.b),
        strategy_(Strategy::of(operands.a, b_, bytes)),
        survey_(a_, b_, operands.a.nnz / operands.a.rows, strategy_) {
    if (strategy_.is_blind) {
      count_blindly(a_, b_, survey_);
    } else {
      by_products_ = survey_.by_products();
      count_columns(a_, b_, survey_, by_products_);
    }
    by_length_ = survey_.by_length(piece_entries(a_, dtype), bytes / 64);
    if (strategy_.is_blind) by_products_ = survey_.by_products();
    by_products_.tally.longest = by_length_.tally.longest;
  }

  int64_t entries() const { return by_length_.tally.entries; }

  /// Writes these rows' offsets, and the columns of those that are not short.
  Rows write_pattern(const Csr& whole, int64_t first_entry) const {
    const Csr c = some_rows(whole, first_row_, a_.rows);
    survey_.write_offsets(c.offset_array(), first_entry);
    list_columns(a_, b_, survey_, by_products_, c);
    const Tasks leaders = by_products_.tasks(hash_warp, bitmap_group);
    if (survey_.repeats() && leaders.list &&
        by_length_.tasks(sums_small, sums_group).count > leaders.count) {
      repeat_columns(leaders.list, leaders.count, survey_.repeats(), c);
    }
    return {a_, c, by_length_};
  }

 private:
  int64_t first_row_;
  Csr a_;
  Csr b_;
  Strategy strategy_;
  RowSurvey survey_;
  Bins by_products_;
  Bins by_length_;
};

/// All rows of the result. They are counted in batches that each need at most `bytes`.
class Batches {
 public:
  Batches(const SpgemmOperands& operands, int64_t bytes, DType dtype)
      : operands_(operands), bytes_(bytes), dtype_(dtype) {
    for (int64_t row = 0; row < operands.a.rows; row += Batch::rows_within(bytes)) {
      entries_ += batch_.emplace(operands, row, bytes, dtype).entries();
    }
  }

  int64_t entries() const { return entries_; }

  /// Only one batch is held at a time, so if there are several, each is counted again.
  void write_pattern(const Csr& c, FunctionRef<void(const Rows&)> finish) {
    const int64_t step = Batch::rows_within(bytes_);
    for (int64_t row = 0, entry = 0; row < c.rows; row += step, entry += batch_->entries()) {
      if (step < c.rows) batch_.emplace(operands_, row, bytes_, dtype_);
      finish(batch_->write_pattern(c, entry));
    }
  }

 private:
  SpgemmOperands operands_;
  int64_t bytes_;
  DType dtype_;
  std::optional<Batch> batch_;
  int64_t entries_ = 0;
};

class Layout final : public SpgemmLayout {
 public:
  /// Half of the limit is for the analysis, and half for the bins that are kept.
  Layout(const SpgemmOperands& operands, DType dtype) : b_(operands.b) {
    Batches batches(operands, operands.limit.bytes / 2, dtype);
    c_ = allocate_product(operands, batches.entries(), {}).first;
    const int64_t room = operands.limit.given(4 * (c_.nnz + c_.rows)) - operands.limit.bytes / 2;
    batches.write_pattern(c_, [&](const Rows& rows) {
      write_short_rows(rows.a, b_, rows.bins, rows.c, true, nullptr, {});
      const bool fits = bytes_ + rows.bins.bytes() <= room;
      rows_.push_back(fits ? rows : Rows{rows.a, rows.c, unsorted(rows.a.rows)});
      bytes_ += rows_.back().bins.bytes();
    });
  }

  const Csr& pattern() const override { return c_; }
  int64_t bytes() const override { return bytes_; }

  /// Merging rows is about as fast as reading a list of their products, and takes no memory.
  bool only_merges() const {
    return std::ranges::all_of(rows_, [](const Rows& rows) {
      return rows.bins.tasks(merge).count == rows.bins.tasks(table, sums_group).count;
    });
  }

  void relocate(FunctionRef<void(Buffer&, int64_t)> move) override {
    for (Rows& rows : rows_) move(rows.bins.list, rows.bins.bytes());
  }

  void run(const OperandValues& values, const Buffer& result) override {
    for (const Rows& rows : rows_) {
      sum_products(rows.a, b_, rows.bins, rows.c, values, result);
      write_short_rows(rows.a, b_, rows.bins, rows.c, false, &values, result);
    }
  }

 private:
  /// Puts all rows into the bin for work-groups, which can sum any row. No task list is needed
  /// then.
  static Bins unsorted(int64_t rows) {
    Bins bins;
    bins.tally.tasks[sums_group] = static_cast<int32_t>(rows);
    bins.tally.sizes[sums_group] = INT32_MAX;
    return bins;
  }

  Csr b_;
  Csr c_;
  std::vector<Rows> rows_;
  int64_t bytes_ = 0;
};

}  // namespace

int64_t count_product(const SpgemmOperands& operands) {
  return Batches(operands, operands.limit.bytes, DType::int32).entries();
}

CountedProduct count_rows(const SpgemmOperands& operands, DType dtype) {
  const auto batches = std::make_shared<Batches>(operands, operands.limit.bytes, dtype);
  const auto write = [batches, b = operands.b](const Csr& c, const OperandValues& values,
                                               const Buffer& result) {
    batches->write_pattern(c, [&](const Rows& rows) {
      sum_products(rows.a, b, rows.bins, rows.c, values, result);
      write_short_rows(rows.a, b, rows.bins, rows.c, true, &values, result);
    });
  };
  return {batches->entries(), write};
}

std::pair<Csr, Buffer> spgemm(const SpgemmOperands& operands, const OperandValues& values) {
  const CountedProduct counted = count_rows(operands, values.algebra.dtype);
  auto product = allocate_product(operands, counted.entries, values.algebra.dtype);
  counted.write(product.first, values, product.second);
  return product;
}

std::unique_ptr<SpgemmLayout> plan_spgemm(const SpgemmOperands& operands, const Algebra& algebra) {
  auto binned = std::make_unique<Layout>(operands, algebra.dtype);
  if (!operands.is_repeated || binned->only_merges()) return binned;
  const Csr& c = binned->pattern();
  const int64_t result_bytes = c.offset_array().bytes() + c.nnz * (4 + size_of(algebra.dtype));
  auto listed = list_products(operands.a, operands.b, c,
                              operands.limit.given(result_bytes) - binned->bytes());
  if (listed) return listed;
  return binned;
}

}  // namespace sparsum::gpu
