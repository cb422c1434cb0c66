#include "sparsum/attention.hpp"

#include "core/error.hpp"
#include "ops/base/backend.hpp"
#include "ops/base/operands.hpp"
#include "ops/edges/narrow_products.hpp"
#include "ops/primitives/copy.hpp"

namespace sparsum {

Array attention(const SparseMatrix& pattern, const Array& q, const Array& k, const Array& v,
                const AttentionOptions& options) {
  return operation("attention", [&] {
    Runtime& runtime = unwrap(pattern.device());
    const DType dtype = v.dtype();
    const int64_t heads = options.heads;
    const auto checked = [&](std::string_view name, const Array& array, int64_t rows) {
      const Dense& x = unwrap_any(array);
      require_same_device("the pattern", runtime, name, x.runtime());
      require_rank(name, x, 2);
      if (kind_of(dtype) != Kind::real || x.dtype != dtype)
        fail(ErrorKind::type, "q, k and v must have one real type, but {} has {}", name,
             name_of(x.dtype));
      if (x.shape[0] != rows)
        fail(ErrorKind::value, "{} must have {} rows, not {}", name, rows, x.shape[0]);
      if (heads < 1 || x.shape[1] % heads != 0 || x.shape[1] < 1 ||
          x.shape[1] / heads > detail::widest_head) {
        fail(ErrorKind::value, "the {} columns of {} do not make {} heads of 1 to {} columns",
             x.shape[1], name, heads, detail::widest_head);
      }
      return wrap(contiguous_as(x, dtype));
    };
    const Array values = checked("v", v, pattern.cols());
    const Array queries = checked("q", q, pattern.rows());
    const Array keys = checked("k", k, pattern.cols());
    if (q.shape()[1] != k.shape()[1])
      fail(ErrorKind::value, "q has {} columns, but k has {}", q.shape()[1], k.shape()[1]);

    Edges edges = edges_of(unwrap_any(pattern));
    edges.heads = heads;
    const Attention job{.is_additive = false,
                        .q = queries,
                        .k = keys,
                        .v = values,
                        .scale = options.scale.value_or(1 / std::sqrt(width_of(q, edges)))};
    const Attended result{Array::empty({pattern.rows(), v.shape()[1]}, dtype, v.device()),
                          Array::empty({pattern.rows(), 2 * heads}, widened(dtype), v.device())};
    attend(edges, job, result);
    return result.out;
  });
}

}  // namespace sparsum
