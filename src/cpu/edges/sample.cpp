#include "cpu/edges/edge_rows.hpp"
#include "cpu/edges/edges.hpp"

namespace sparsum::cpu {
namespace {

template <class Stored>
struct Sampler {
  using Real = Widened<Stored>;

  FOR_WIDEST_VECTORS void run(int64_t first, int64_t end) const {
    for (int64_t row = first; row < end; ++row) {
      for (int64_t entry = a.offsets[row]; entry < a.offsets[row + 1]; ++entry) {
        a.fetch_after(entry, right, pitch);
        for (int64_t head = 0; head < a.heads; ++head) {
          const int64_t place = a.edge(entry) * a.heads + head;
          const int64_t own = row * pitch + head * width;
          const Stored* const other = right + a.columns[entry] * pitch + head * width;
          const Real weight = weights[place];
          const auto chosen = [&](int64_t n) __attribute__((always_inline)) {
            const Real term = wide(left[own + n]) * wide(other[n]);
            return rounded_term(weight, other[n]) == wide(extremes[own + n]) ? term : 0;
          };
          products.set(place, extremes == nullptr ? dot_of(left + own, other, width)
                                                  : sum_of<Real>(width, chosen));
        }
      }
    }
  }

  const EdgeRows& a;
  const Sampling& job;
  EdgeNumbers<Stored> products{job.products};
  EdgeNumbers<Stored> weights{job.weights};
  const Stored* left = items_of<Stored>(job.left);
  const Stored* right = items_of<Stored>(job.right);
  const Stored* extremes = job.only ? items_of<Stored>(job.only->y) : nullptr;
  int64_t pitch = unwrap_any(job.left).shape[1];
  int64_t width = pitch / a.heads;
};

template <class T>
struct SparseRow {
  int64_t length() const { return end - begin; }

  const EdgeRows& a;
  const T* values;
  int64_t begin;
  int64_t end;
};

/// Looks each entry of the first row up in the second.
template <class T>
T sparse_dot(const SparseRow<T>& few, const SparseRow<T>& many) {
  T sum = 0;
  int64_t from = many.begin;
  for (int64_t entry = few.begin; entry < few.end; ++entry) {
    const int32_t column = few.a.columns[entry];
    from = lower_bound_in(many.a.columns, many.a.csr.nnz, from, many.end, column);
    for (int64_t match = from; match < many.end && many.a.columns[match] == column; ++match)
      sum += few.values[few.a.edge(entry)] * many.values[many.a.edge(match)];
  }
  return sum;
}

}  // namespace

void sample(const Edges& edges, const Sampling& job) {
  const EdgeRows a(edges);
  dispatch_real(job.left.dtype(), [&]<class Stored>() {
    const Sampler<Stored> rows{a, job};
    a.share_out<char>(rows.pitch, 0,
                      [&](int64_t first, int64_t end, char*) { rows.run(first, end); });
  });
}

void sample_sparse(const WeightedEdges& left, const WeightedEdges& right,
                   const WeightedEdges& products) {
  const EdgeRows x(left.edges);
  const EdgeRows y(right.edges);
  const EdgeRows a(products.edges);
  const auto run = [&]<class T>(T* results) {
    a.share_out<char>(64, 0, [&](int64_t first, int64_t end, char*) {
      for (int64_t i = first; i < end; ++i) {
        const SparseRow<T> u{x, items_of<T>(left.values), x.offsets[i], x.offsets[i + 1]};
        for (int64_t entry = a.offsets[i]; entry < a.offsets[i + 1]; ++entry) {
          const int64_t j = a.columns[entry];
          const SparseRow<T> v{y, items_of<T>(right.values), y.offsets[j], y.offsets[j + 1]};
          results[a.edge(entry)] = u.length() <= v.length() ? sparse_dot(u, v) : sparse_dot(v, u);
        }
      }
    });
  };
  products.values.dtype() == DType::float32 ? run(items_of<float>(products.values))
                                            : run(items_of<double>(products.values));
}

}  // namespace sparsum::cpu
