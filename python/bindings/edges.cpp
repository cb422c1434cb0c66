// Attention, and the kernels behind `sparsum.torch`. Those take bare addresses, since a small layer
// would spend longer on exchanging its tensors through DLPack than on its work.
#include "sparsum/detail/edges.hpp"

#include "bindings.hpp"

namespace sparsum::python {
namespace {

/// The address, the rows, the columns and the type of a contiguous tensor.
using View = std::tuple<uintptr_t, int64_t, int64_t, DType>;
using MaybeView = std::optional<View>;
using ExtremeViews = std::optional<std::pair<View, View>>;
/// The address, the rows and the entries of int32 offsets, which the columns and the order follow.
using Table = std::tuple<uintptr_t, int64_t, int64_t>;
using DegreeViews = std::optional<std::pair<detail::Degrees::Of, Table>>;
/// The device, its stream, the heads, and a function that returns the address of so many bytes.
using Setting = std::tuple<Device, MaybeStream, int64_t, Callback<uintptr_t(int64_t)>>;

/// One call, which runs on the caller's stream.
class EdgeCall {
 public:
  explicit EdgeCall(const Setting& setting) : setting_(setting) {
    if (const auto stream = stream_at(std::get<1>(setting)))
      scope_.emplace(std::get<0>(setting), *stream);
  }

  Array operator()(const View& view) const {
    const auto [address, rows, cols, dtype] = view;
    return Array::borrow(std::bit_cast<void*>(address), {rows, cols}, dtype,
                         {.device = std::get<0>(setting_)});
  }
  MaybeArray operator()(const MaybeView& view) const {
    return view ? MaybeArray((*this)(*view)) : std::nullopt;
  }

  detail::Edges edges(const Table& table) const {
    const auto [address, rows, entries] = table;
    const auto indices = [&, first = address](int64_t skipped, int64_t count) {
      return (*this)(View{first + 4 * skipped, count, 1, DType::int32});
    };
    return {indices(0, rows + 1), indices(rows + 1, entries), indices(rows + 1 + entries, entries),
            std::get<2>(setting_), scratch()};
  }

  detail::ScratchSource scratch() const {
    return [this](int64_t bytes) {
      return (*this)(View{std::get<3>(setting_)(bytes), bytes, 1, DType::boolean});
    };
  }

  std::optional<detail::Extremes> extremes(const ExtremeViews& views) const {
    if (!views) return std::nullopt;
    return detail::Extremes{(*this)(views->first), (*this)(views->second)};
  }

  std::optional<detail::Degrees> degrees(const DegreeViews& views) const {
    if (!views) return std::nullopt;
    const auto [address, rows, entries] = views->second;
    return detail::Degrees{views->first, (*this)(View{address, rows + 1, 1, DType::int32})};
  }

 private:
  const Setting& setting_;
  std::optional<StreamScope> scope_;
};

/// The members of `detail::Attention`, in order.
using AttentionViews =
    std::tuple<bool, View, View, View, double, double, MaybeView, double, MaybeView>;

detail::Attention attention_of(const EdgeCall& at, const AttentionViews& views) {
  const auto& [is_additive, q, k, v, scale, slope, bias, dropout, seed] = views;
  return {is_additive, at(q), at(k), at(v), scale, slope, at(bias), dropout, at(seed)};
}

}  // namespace

void bind_edges(nb::module_& module) {
  using By = detail::Aggregation::By;
  nb::enum_<By>(module, "AggregateBy")
      .value("sum", By::sum)
      .value("max", By::max)
      .value("min", By::min);
  using Of = detail::Degrees::Of;
  nb::enum_<Of>(module, "DegreesOf")
      .value("row", Of::row)
      .value("column", Of::column)
      .value("both", Of::both);
  module.attr("widest_head") = detail::widest_head;
  module.def(
      "attention",
      [](const SparseMatrix& pattern, const Array& q, const Array& k, const Array& v, int64_t heads,
         std::optional<double> scale) { return attention(pattern, q, k, v, {heads, scale}); },
      unlocked);
  module.def(
      "arrange",
      [](const Setting& setting, const View& indices, int64_t rows, int64_t cols,
         std::optional<int64_t> loops, const View& table) {
        const EdgeCall at(setting);
        return detail::arrange({at(indices), rows, cols, loops, at(table), at.scratch()});
      },
      unlocked);
  module.def(
      "aggregate",
      [](const Setting& setting, const Table& table, By by, const MaybeView& weights, const View& x,
         const View& y, const MaybeView& ties, const ExtremeViews& only,
         const DegreeViews& degrees) {
        const EdgeCall at(setting);
        aggregate(at.edges(table), {by, at(weights), at(x), at(y), at(ties), at.extremes(only),
                                    at.degrees(degrees)});
      },
      unlocked);
  module.def(
      "sample",
      [](const Setting& setting, const Table& table, const View& left, const View& right,
         const View& products, const ExtremeViews& only, const MaybeView& weights) {
        const EdgeCall at(setting);
        sample(at.edges(table),
               {at(left), at(right), at(products), at.extremes(only), at(weights)});
      },
      unlocked);
  module.def(
      "sample_sparse",
      [](const Setting& setting, const Table& left, const View& x, const Table& right,
         const View& y, const Table& table, const View& products) {
        const EdgeCall at(setting);
        detail::sample_sparse({at.edges(left), at(x)}, {at.edges(right), at(y)},
                              {at.edges(table), at(products)});
      },
      unlocked);
  module.def(
      "attend",
      [](const Setting& setting, const Table& table, const AttentionViews& job, const View& out,
         const View& normalizers) {
        const EdgeCall at(setting);
        attend(at.edges(table), attention_of(at, job), {at(out), at(normalizers)});
      },
      unlocked);
  module.def(
      "summarize",
      [](const Setting& setting, const Table& table, const AttentionViews& job, const View& out,
         const View& normalizers, const View& of_out, const View& summaries) {
        const EdgeCall at(setting);
        summarize(at.edges(table), attention_of(at, job), {at(out), at(normalizers)},
                  {at(of_out), at(summaries)});
      },
      unlocked);
  module.def(
      "differentiate",
      [](const Setting& setting, const Table& table, const Table& transposed,
         const AttentionViews& job, const View& of_out, const View& summaries, const View& q,
         const View& k, const View& v, const MaybeView& bias, const View& pairs) {
        const EdgeCall at(setting);
        differentiate(at.edges(table), at.edges(transposed), attention_of(at, job),
                      {at(of_out), at(summaries)}, {at(q), at(k), at(v), at(bias), at(pairs)});
      },
      unlocked);
}

}  // namespace sparsum::python
