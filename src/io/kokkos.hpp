// The binary CSR files of Kokkos Kernels' tools.
#pragma once

#include "io/parsed.hpp"
#include "sparsum/detail/sink.hpp"

namespace sparsum::io {

Parsed read_kokkos(const Source& source, const std::optional<std::string>& layout);

/// `a` is on the CPU, and stored by rows.
void write_kokkos(detail::Sink& sink, const SparseMatrix& a,
                  const std::optional<std::string>& layout);

}  // namespace sparsum::io
