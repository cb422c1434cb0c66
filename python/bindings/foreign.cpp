// What `sparsum.scipy` needs besides the public interface.
#include "sparsum/detail/foreign.hpp"

#include "bindings.hpp"

namespace sparsum::python {
namespace {

/// The number of columns, the offsets, the columns and the values.
using Foreign = std::tuple<int64_t, Array, Array, Array>;

detail::ForeignMatrix matrix_of(const Foreign& a) {
  const auto& [cols, offsets, columns, values] = a;
  return {{cols, offsets, columns}, values};
}

}  // namespace

void bind_foreign(nb::module_& module) {
  module.def(
      "is_canonical",
      [](int64_t cols, const Array& offsets, const Array& columns) {
        return detail::is_canonical({cols, offsets, columns});
      },
      unlocked);
  module.def(
      "foreign_times_vector",
      [](const Foreign& a, const Array& x, const Array& y) { multiply(matrix_of(a), x, y); },
      unlocked);
  module.def(
      "foreign_transposed_times",
      [](const Foreign& a, const Array& x, const Array& y) {
        return multiply_transposed(matrix_of(a), x, y);
      },
      unlocked);
  module.def(
      "foreign_times_foreign",
      [](const Foreign& a, const Foreign& b, const Array& c) {
        multiply(matrix_of(a), matrix_of(b), c);
      },
      unlocked);
  module.def("work_alone", detail::work_alone);
}

}  // namespace sparsum::python
