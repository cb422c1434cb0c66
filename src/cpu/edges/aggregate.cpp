#include "cpu/edges/edge_rows.hpp"
#include "cpu/edges/edges.hpp"
#include "cpu/spmm/spmm.hpp"

namespace sparsum::cpu {
namespace {

template <class Stored>
struct Aggregator {
  using Real = Widened<Stored>;

  /// Sums the features from `at` on, in panels whose sums fit in registers.
  template <int Panel>
  [[gnu::always_inline]] void sum_panels(int64_t row, int64_t head, int64_t at) const {
    for (; at + Panel <= (head + 1) * width; at += Panel) {
      std::array<Real, Panel> sums{};
      for (int64_t entry = a.offsets[row]; entry < a.offsets[row + 1]; ++entry) {
        if (at == 0) a.fetch_after(entry, x, pitch);
        const Real weight = weights[a.edge(entry) * a.heads + head];
        add_multiple(sums.data(), weight, x + a.columns[entry] * pitch + at, Panel);
      }
      flush(y + row * pitch + at, sums.data(), Real{1}, Panel);
    }
    if constexpr (Panel > 1) sum_panels<Panel / 2>(row, head, at);
  }

  FOR_WIDEST_VECTORS void sum(int64_t first, int64_t end) const {
    for (int64_t row = first; row < end; ++row) {
      for (int64_t head = 0; head < a.heads; ++head)
        sum_panels<512 / sizeof(Real)>(row, head, head * width);
    }
  }

  FOR_WIDEST_VECTORS void sum_selected(int64_t first, int64_t end, Real* sums) const {
    for (int64_t row = first; row < end; ++row) {
      for (int64_t entry = a.offsets[row]; entry < a.offsets[row + 1]; ++entry) {
        a.fetch_after(entry, x, pitch);
        for (int64_t head = 0, at = 0; head < a.heads; ++head, at += width) {
          const Real weight = weights[a.edge(entry) * a.heads + head];
          const int64_t from = a.columns[entry] * pitch + at;
          const Stored* const own = operand + row * pitch + at;
#pragma omp simd
          for (int64_t n = 0; n < width; ++n) {
            const Real term = weight * wide(x[from + n]);
            sums[at + n] += rounded_term(weight, own[n]) == wide(extremes[from + n]) ? term : 0;
          }
        }
      }
      flush(y + row * pitch, sums, Real{1}, pitch);
    }
  }

  /// A minimum is found as the maximum of the negated terms. A NaN stays.
  FOR_WIDEST_VECTORS void maximize(int64_t first, int64_t end, Real sign, Real* best) const {
    for (int64_t row = first; row < end; ++row) {
      Real* const counts = ties + row * pitch;
      std::fill_n(counts, pitch, 0);
      if (a.offsets[row] < a.offsets[row + 1]) std::fill_n(best, pitch, -INFINITY);
      for (int64_t entry = a.offsets[row]; entry < a.offsets[row + 1]; ++entry) {
        a.fetch_after(entry, x, pitch);
        const Stored* const from = x + a.columns[entry] * pitch;
        for (int64_t head = 0; head < a.heads; ++head) {
          const Real weight = sign * weights[a.edge(entry) * a.heads + head];
#pragma omp simd
          for (int64_t n = head * width; n < (head + 1) * width; ++n) {
            const Real term = rounded_term(weight, from[n]);
            const bool wins = (term > best[n]) | std::isnan(term);
            counts[n] = wins ? 1 : counts[n] + static_cast<Real>(term == best[n]);
            best[n] = wins ? term : best[n];
          }
        }
      }
      flush(y + row * pitch, best, a.offsets[row] < a.offsets[row + 1] ? sign : 1, pitch);
    }
  }

  const EdgeRows& a;
  const Aggregation& job;
  EdgeNumbers<Stored> weights{job.weights};
  const Stored* x = items_of<Stored>(job.x);
  Stored* y = items_of<Stored>(job.y);
  Real* ties = items_of<Real>(job.ties);
  const Stored* operand = job.only ? items_of<Stored>(job.only->x) : nullptr;
  const Stored* extremes = job.only ? items_of<Stored>(job.only->y) : nullptr;
  int64_t pitch = unwrap_any(job.y).shape[1];
  int64_t width = pitch / a.heads;
};

/// Returns each node's factor.
template <class Real>
Array shares_of(const Degrees& degrees, DType dtype) {
  const IndexView offsets(buffer_of(degrees.offsets), degrees.offsets.dtype());
  Array of_nodes = Array::empty({degrees.offsets.size() - 1}, dtype);
  Real* const shares = items_of<Real>(of_nodes);
  parallel_ranges(of_nodes.size(), default_grain, [&](int64_t first, int64_t end) {
    for (int64_t node = first; node < end; ++node) {
      const auto degree = static_cast<Real>(offsets[node + 1] - offsets[node]);
      const Real divisor = degrees.of == Degrees::Of::both ? std::sqrt(degree) : degree;
      shares[node] = degree == 0 ? 0 : 1 / divisor;
    }
  });
  return of_nodes;
}

/// Returns the weights divided by the degrees, in the order of the entries.
template <class Stored>
Array divided_weights(const EdgeRows& a, const Aggregation& job, const Degrees& degrees) {
  using Real = Widened<Stored>;
  const DType dtype = widened(job.x.dtype());
  const Array of_nodes = shares_of<Real>(degrees, dtype);
  const Real* const shares = items_of<Real>(of_nodes);
  const EdgeNumbers<Stored> given(job.weights);
  Array weights = Array::empty({a.csr.nnz, a.heads}, dtype);
  Real* const to = items_of<Real>(weights);
  a.share_out<Real>(a.heads, 0, [&](int64_t first, int64_t end, Real*) {
    for (int64_t row = first; row < end; ++row) {
      const Real own = degrees.of == Degrees::Of::column ? 1 : shares[row];
      for (int64_t entry = a.offsets[row], last = a.offsets[row + 1]; entry < last; ++entry) {
        const Real share = degrees.of == Degrees::Of::row ? own : own * shares[a.columns[entry]];
        if (a.heads == 1 && !job.weights) {
          to[entry] = share;
          continue;
        }
        for (int64_t head = 0; head < a.heads; ++head)
          to[entry * a.heads + head] = share * given[a.edge(entry) * a.heads + head];
      }
    }
  });
  return weights;
}

}  // namespace

void aggregate(const Edges& edges, const Aggregation& job) {
  EdgeRows a(edges);
  const DType dtype = job.x.dtype();
  if (job.degrees) {
    return dispatch_real(dtype, [&]<class Stored>() {
      cpu::aggregate({edges.offsets, edges.columns, {}, edges.heads},
                     {job.by, divided_weights<Stored>(a, job, *job.degrees), job.x, job.y});
    });
  }
  const bool is_sum = job.by == Aggregation::By::sum;
  if (is_sum && !job.only && edges.heads == 1 && !is_narrow(dtype) && a.csr.nnz > 0) {
    a.csr.cols = unwrap(job.x).shape[0];
    const Values values{buffer_of(job.weights), job.weights ? buffer_of(edges.order) : Buffer{},
                        a.csr.offset_type};
    return spmm(a.csr, values, Algebra(dtype),
                {Scaling::of({}, {}, dtype), unwrap(job.x), unwrap(job.y)});
  }
  dispatch_real(dtype, [&]<class Stored>() {
    using Real = Widened<Stored>;
    const Aggregator<Stored> rows{a, job};
    a.share_out<Real>(rows.pitch, rows.pitch, [&](int64_t first, int64_t end, Real* sums) {
      if (job.only) return rows.sum_selected(first, end, sums);
      if (is_sum) return rows.sum(first, end);
      rows.maximize(first, end, job.by == Aggregation::By::max ? 1 : -1, sums);
    });
  });
}

}  // namespace sparsum::cpu
