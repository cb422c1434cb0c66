// A product at given places. Both methods are one loop: mark a row, scan other rows for the marks,
// and list the matches without a branch. Patterns alone take part in that. The values of a batch of
// matches are then multiplied by the interpreter and added in their order.
//
//            marked        for each entry of    scan its
//   dots     a left row    the row of places    right column
//   rows     the places    the left row         right row
#include "cpu/masked.hpp"

#include <atomic>

#include "core/interrupt.hpp"
#include "core/parallel.hpp"
#include "cpu/adder.hpp"
#include "cpu/marks.hpp"
#include "cpu/rows.hpp"

namespace sparsum::cpu {
namespace {

using Method = MaskedProduct::Method;

/// A binary search costs about as much as scanning this many entries.
constexpr int64_t search_cost = 32;
/// The most entries that are scanned before the matches are looked at.
constexpr int64_t stretch = Interpreter::batch / 2;

/// The product's patterns in the roles of the table above.
struct Roles {
  explicit Roles(const MaskedProduct& product)
      : by_rows(product.method == Method::rows),
        marked(by_rows ? product.places : product.left),
        outer(by_rows ? product.left : product.places),
        scanned(product.right) {}

  bool by_rows;
  const Csr& marked;
  const Csr& outer;
  const Csr& scanned;
};

class Worker {
 public:
  Worker(const MaskedProduct& product, bool has_marks, const Buffer& sums, const Buffer& hits)
      : roles_(product),
        fold_(product.fold),
        is_full_(product.method == Method::full_dots),
        stops_at_first_(!roles_.by_rows && fold_.takes_any),
        needs_places_(roles_.by_rows || product.term.reads(Variable::x)),
        outer_columns_(roles_.outer.columns.as<const int32_t>()),
        scanned_offsets_(roles_.scanned.host_offsets()),
        scanned_columns_(roles_.scanned.columns.as<const int32_t>()),
        terms_(product.term),
        adder_(Adder::make(fold_)),
        width_(size_of(fold_.dtype())),
        sums_(sums.as<std::byte>()),
        hits_(hits.as<bool>()) {
    if (has_marks) marks_.emplace(roles_.outer.runtime(), roles_.scanned.cols);
  }

  /// The outer entries [begin, end). By rows, they are whole rows.
  void run(int64_t begin, int64_t end) {
    const IndexView offsets = roles_.outer.host_offsets();
    int64_t row =
        partition_point(roles_.outer.rows, [&](int64_t r) { return offsets[r + 1] <= begin; });
    for (; begin < end; ++row) {
      const int64_t stop = std::min(end, offsets[row + 1]);
      if (begin == stop) continue;
      if (!is_full_ && row != row_) open(row, offsets[row + 1] - offsets[row]);
      if (is_full_ || !row_columns_.empty()) match(begin, stop);
      begin = stop;
    }
    flush();
  }

 private:
  void open(int64_t row, int64_t outer_length) {
    if (is_marked_) marks_->clear(row_columns_);
    const IndexView offsets = roles_.marked.host_offsets();
    row_ = row;
    row_start_ = offsets[row];
    row_columns_ = {roles_.marked.columns.as<const int32_t>() + row_start_,
                    static_cast<size_t>(offsets[row + 1] - row_start_)};
    is_marked_ = marks_ && std::ssize(row_columns_) <= 8 * search_cost * outer_length;
    if (is_marked_) marks_->mark(row_columns_);
  }

  /// Where a first term is likely to settle a sum, only that is sought at first.
  void match(int64_t begin, int64_t end) {
    const bool tries_first = !roles_.by_rows && fold_.exits_soon() && end - begin >= 32;
    match_each(begin, end, stops_at_first_ || tries_first);
    if (stops_at_first_ || !tries_first) return;
    flush();
    // The first term comes again, which such a monoid does not mind.
    for (int64_t entry = begin; entry < end; ++entry) {
      if ((hits_ == nullptr || hits_[entry]) && !is_settled(entry)) {
        match_each(entry, entry + 1, false);
      }
    }
  }

  FOR_EACH_PROCESSOR void match_each(int64_t begin, int64_t end, bool only_first) {
    const int64_t last = roles_.outer.nnz - 1;
    const int64_t longest_scan = is_full_     ? INT64_MAX
                                 : is_marked_ ? search_cost * std::ssize(row_columns_)
                                              : 0;
    for (int64_t entry = begin; entry < end; ++entry) {
      __builtin_prefetch(scanned_offsets_.address(outer_columns_[std::min(entry + 16, last)]));
      const int32_t* const soon =
          scanned_columns_ + scanned_offsets_[outer_columns_[std::min(entry + 8, last)]];
      __builtin_prefetch(soon);
      for (int line = 1; line < 3 && !only_first; ++line) __builtin_prefetch(soon + 16 * line);
      const int64_t first = scanned_offsets_[outer_columns_[entry]];
      const int64_t stop = scanned_offsets_[outer_columns_[entry] + 1];
      if (stop - first > longest_scan) {
        search(entry, first, stop, only_first);
      } else if (only_first) {
        scan_for_first(entry, first, stop);
      } else {
        scan(entry, first, stop);
      }
    }
  }

  [[gnu::always_inline]] static uint64_t bit(const uint64_t* words, int32_t index) {
    return words[static_cast<uint32_t>(index) >> 6] >> (index & 63) & 1;
  }

  [[gnu::always_inline]] int64_t place_of(int64_t scanned) const {
    const int32_t column = scanned_columns_[scanned];
    return is_full_ ? column : row_start_ + marks_->place(column);
  }

  [[gnu::always_inline]] void scan(int64_t entry, int64_t first, int64_t stop) {
    const int32_t* const columns = scanned_columns_;
    while (first < stop) {
      const int64_t end = std::min(stop, first + stretch);
      int64_t count = count_;
      if (is_full_) {
        for (; first < end; ++first) scanned_[count++] = first;
      } else {
        const uint64_t* const words = marks_->words();
#pragma GCC unroll 2
        for (; first < end; ++first) {
          scanned_[count] = first;
          count += static_cast<int64_t>(bit(words, columns[first]));
        }
      }
      if (count == count_) continue;
      std::fill(outer_.begin() + count_, outer_.begin() + count, entry);
      for (int64_t n = count_; needs_places_ && n < count; ++n) marked_[n] = place_of(scanned_[n]);
      count_ = count;
      if (flush_if_due(entry)) return;
    }
  }

  [[gnu::always_inline]] void scan_for_first(int64_t entry, int64_t first, int64_t stop) {
    while (!is_full_ && first < stop && bit(marks_->words(), scanned_columns_[first]) == 0) ++first;
    if (first < stop) note(entry, first, place_of(first));
  }

  /// Walks the shorter row, and looks its columns up in the other.
  void search(int64_t entry, int64_t first, int64_t stop, bool only_first) {
    const std::span scanned(scanned_columns_ + first, scanned_columns_ + stop);
    const bool walks_scanned = scanned.size() <= row_columns_.size();
    const auto walked = walks_scanned ? scanned : row_columns_;
    const auto searched = walks_scanned ? row_columns_ : scanned;
    int64_t place = 0;
    for (int64_t step = 0; step < std::ssize(walked); ++step) {
      place += partition_point(std::ssize(searched) - place,
                               [&](int64_t n) { return searched[place + n] < walked[step]; });
      if (place == std::ssize(searched)) return;
      if (searched[place] != walked[step]) continue;
      const bool settled = note(entry, first + (walks_scanned ? step : place),
                                row_start_ + (walks_scanned ? place : step));
      if (settled || only_first) return;
    }
  }

  /// Both return whether the entry's sum is now known to be settled.
  bool note(int64_t entry, int64_t scanned, int64_t marked) {
    outer_[count_] = entry;
    scanned_[count_] = scanned;
    marked_[count_++] = marked;
    return flush_if_due(entry);
  }

  bool flush_if_due(int64_t entry) {
    if (count_ < stretch) return false;
    flush();
    return !roles_.by_rows && is_settled(entry);
  }

  bool is_settled(int64_t entry) const {
    return sums_ != nullptr && fold_.terminal &&
           std::memcmp(sums_ + entry * width_, fold_.terminal->bytes.data(), width_) == 0;
  }

  void flush() {
    const int64_t count = std::exchange(count_, 0);
    const int64_t* const slots = (roles_.by_rows ? marked_ : outer_).data();
    const int64_t* const lefts = (roles_.by_rows ? outer_ : marked_).data();
    if (bool* const hits = hits_) {
      for (int64_t n = 0; n < count; ++n) hits[slots[n]] = true;
    }
    if (sums_ == nullptr || count == 0) return;
    adder_->add_at(terms_.run_on(lefts, scanned_.data(), count), slots, count, sums_);
  }

  const Roles roles_;
  const Fold& fold_;
  const bool is_full_;
  const bool stops_at_first_;
  const bool needs_places_;
  const int32_t* const outer_columns_;
  const IndexView scanned_offsets_;
  const int32_t* const scanned_columns_;
  Interpreter terms_;
  std::unique_ptr<Adder> adder_;
  const int64_t width_;
  std::byte* const sums_;
  bool* const hits_;

  std::optional<Marks> marks_;
  int64_t row_ = -1;
  int64_t row_start_ = 0;
  std::span<const int32_t> row_columns_;
  bool is_marked_ = false;

  /// The matches so far, by their entries in the three patterns.
  int64_t count_ = 0;
  std::array<int64_t, Interpreter::batch> outer_;
  std::array<int64_t, Interpreter::batch> scanned_;
  std::array<int64_t, Interpreter::batch> marked_;
};

}  // namespace

void sum_at(const MaskedProduct& product, const Buffer& sums, const Buffer& hits) {
  const Roles roles(product);
  const int64_t scans = roles.outer.nnz * (roles.scanned.nnz / roles.scanned.rows + 1);
  const int64_t grain = std::clamp<int64_t>(default_grain * roles.outer.nnz / scans / 2, 16, 2048);
  const int64_t tasks = ceil_div(roles.outer.nnz, grain);
  const int64_t threads = std::min<int64_t>(thread_count(), tasks);
  const int64_t mark_bytes = Marks::bytes(roles.scanned.cols);
  const bool has_marks = product.method != Method::full_dots && mark_bytes / 64 < scans &&
                         threads * Pool::size_class(mark_bytes) <= product.limit;

  // By rows, a task has the rows that begin in its share of the entries.
  const IndexView offsets = roles.outer.host_offsets();
  const IndexView place_offsets = product.places.host_offsets();
  const auto cut = [&](int64_t task) -> std::pair<int64_t, int64_t> {
    if (task == tasks) return {roles.outer.nnz, product.places.nnz};
    if (!roles.by_rows) return {task * grain, task * grain};
    const int64_t row =
        partition_point(roles.outer.rows, [&](int64_t r) { return offsets[r] < task * grain; });
    return {offsets[row], place_offsets[row]};
  };

  std::atomic<int64_t> next = 0;
  parallel_for(threads, [&](int64_t) {
    Worker worker(product, has_marks, sums, hits);
    const auto adder = Adder::make(product.fold);
    for (int64_t task = next++; task < tasks; task = next++) {
      try {
        Interrupts::poll();
      } catch (...) {
        next = tasks;
        throw;
      }
      const auto [begin, first_place] = cut(task);
      const auto [end, last_place] = cut(task + 1);
      const int64_t width = size_of(product.fold.dtype());
      if (sums) adder->start(sums.as<std::byte>() + first_place * width, last_place - first_place);
      if (hits) std::fill(hits.as<bool>() + first_place, hits.as<bool>() + last_place, false);
      worker.run(begin, end);
    }
  });
}

}  // namespace sparsum::cpu
