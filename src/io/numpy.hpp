// NumPy's .npy for an array, and SciPy's .npz for a sparse matrix.
#pragma once

#include "io/parsed.hpp"
#include "sparsum/detail/sink.hpp"

namespace sparsum::io {

Array read_npy(const Source& source);
Parsed read_npz(const Source& source);

// The operands are on the CPU.
void write_npy(detail::Sink& sink, const Array& x);
void write_npz(detail::Sink& sink, const SparseMatrix& a, const std::optional<std::string>& layout);

}  // namespace sparsum::io
