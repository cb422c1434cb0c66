#include "io/edge_list.hpp"
#include "io/kokkos.hpp"
#include "io/numpy.hpp"
#include "io/rutherford_boeing.hpp"
#include "io/table.hpp"
namespace sparsum::io {
#define LATER                                            \
  {                                                      \
    fail(ErrorKind::value, "is not a supported format"); \
  }
[[gnu::weak]] Array read_npy(const Source&) LATER [[gnu::weak]] Parsed read_npz(const Source&) LATER
    [[gnu::weak]] void write_npy(detail::Sink&, const Array&) LATER
    [[gnu::weak]] void write_npz(detail::Sink&, const SparseMatrix&,
                                 const std::optional<std::string>&) LATER [[gnu::weak]] Parsed
    read_kokkos(const Source&, const std::optional<std::string>&) LATER
    [[gnu::weak]] void write_kokkos(detail::Sink&, const SparseMatrix&,
                                    const std::optional<std::string>&) LATER
    [[gnu::weak]] bool is_rutherford_boeing(const Source&) {
  return false;
}
[[gnu::weak]] Triplets read_rutherford_boeing(const Source&) LATER [[gnu::weak]] Array
    read_table(const Source&) LATER
    [[gnu::weak]] void write_table(detail::Sink&, const Array&, char) LATER
    [[gnu::weak]] void write_edge_list(detail::Sink&, const SparseMatrix&, char) LATER
}  // namespace sparsum::io
