#include "algebra/lookups.hpp"

namespace sparsum {

Expr value_at(const Values& values, int64_t count, DType dtype, const Expr& entry) {
  if (!values.data) return Expr(1).as(dtype);
  const Expr stored =
      at(Dense::vector(values.data, count, dtype),
         values.order ? at(Dense::vector(values.order, count, values.order_type), entry) : entry);
  return values.conjugate ? call("conj", {stored}) : stored;
}

Expr locate(const Csr& a, const Expr& row, const Expr& column) {
  const auto bound = [&](int64_t side) {
    const Expr offset = a.rows == 1 ? Expr::scalar(side * a.nnz)
                                    : at(a.offset_array().slice(side, a.rows + side), row);
    return offset.as(DType::int64);
  };
  return Expr({.form = Expr::Form::search,
               .dtype = DType::int64,
               .inputs = {bound(0), bound(1), column.as(DType::int32)},
               .arrays = {a.column_array()}});
}

Expr rank_in(const Subset& subset, const Expr& index) {
  return Expr({.form = Expr::Form::rank,
               .dtype = DType::int64,
               .inputs = {index.as(DType::int64)},
               .arrays = {subset.words, subset.ranks}});
}

}  // namespace sparsum
