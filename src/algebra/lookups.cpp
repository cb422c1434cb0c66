#include "algebra/lookups.hpp"

namespace sparsum {

Term value_at(const Values& values, int64_t count, DType dtype, const Term& entry) {
  if (!values.data) return Term(1).as(dtype);
  const Term stored =
      at(Dense::vector(values.data, count, dtype),
         values.order ? at(Dense::vector(values.order, count, values.order_type), entry) : entry);
  return values.conjugate ? call("conj", {stored}) : stored;
}

Term locate(const Csr& a, const Term& row, const Term& column) {
  const auto bound = [&](int64_t side) {
    const Term offset = a.rows == 1 ? Term::scalar(side * a.nnz)
                                    : at(a.offset_array().slice(side, a.rows + side), row);
    return offset.as(DType::int64);
  };
  return Term({.form = Term::Form::search,
               .dtype = DType::int64,
               .inputs = {bound(0), bound(1), column.as(DType::int32)},
               .arrays = {a.column_array()}});
}

Term rank_in(const Subset& subset, const Term& index) {
  return Term({.form = Term::Form::rank,
               .dtype = DType::int64,
               .inputs = {index.as(DType::int64)},
               .arrays = {subset.words, subset.ranks}});
}

}  // namespace sparsum
