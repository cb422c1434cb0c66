// What the back ends share for the kernels of sparsum/detail/edges.hpp.
#pragma once

#include "core/handles.hpp"
#include "sparsum/detail/edges.hpp"

namespace sparsum {

using detail::Aggregation;
using detail::Arrangement;
using detail::Attended;
using detail::Attention;
using detail::AttentionGradients;
using detail::Degrees;
using detail::Edges;
using detail::Pull;
using detail::Sampling;
using detail::WeightedEdges;

inline const Buffer& buffer_of(const Array& array) { return unwrap_any(array).buffer; }
inline Buffer buffer_of(const std::optional<Array>& array) {
  return array ? buffer_of(*array) : Buffer{};
}

inline Buffer scratch_from(const detail::ScratchSource& source, Runtime& runtime, int64_t bytes) {
  return source ? buffer_of(source(bytes)) : runtime.allocate(bytes);
}

/// The features of one head.
inline int64_t width_of(const Array& features, const Edges& edges) {
  return unwrap_any(features).shape[1] / edges.heads;
}

/// An edge's weight is dropped if the upper half of a hash of the edge, its head and the seed is
/// below `bar`. The others are multiplied by `boost`.
struct Dropout {
  explicit Dropout(const Attention& job)
      : bar(job.seed ? static_cast<int64_t>(job.dropout * 0x1p32) : 0),
        boost(job.seed && job.dropout < 1 ? 1 / (1 - job.dropout) : 1) {}

  int64_t bar;
  double boost;
};

}  // namespace sparsum
