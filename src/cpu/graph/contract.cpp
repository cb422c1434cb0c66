// Each task writes the rows of some groups to a place that has room for all their members' edges.
// The rows are then moved together.
#include <numeric>

#include "core/rows.hpp"
#include "cpu/graph/graph.hpp"
#include "cpu/graph/label_weights.hpp"
#include "cpu/graph/traversal.hpp"
#include "cpu/primitives/values.hpp"

namespace sparsum::cpu {
namespace {

class Contractor {
 public:
  explicit Contractor(const Contraction& job)
      : job_(job),
        out_(job.edges),
        members_(job.members),
        places_(job.members.rows + 1),
        ends_(job.members.rows + 1),
        targets_(job.edges.runtime().allocate<int32_t>(job.edges.nnz)),
        weights_(job.edges.runtime().allocate<int64_t>(job.edges.nnz)) {}

  Compressed run() {
    const int64_t count = job_.members.rows;
    parallel_ranges(count, default_grain / 16, [&](int64_t begin, int64_t end) {
      for (int64_t group = begin; group < end; ++group) {
        for (const int32_t vertex : members_[group]) places_[group + 1] += out_.degree(vertex);
      }
    });
    std::partial_sum(places_.begin(), places_.end(), places_.begin());
    for_each_task([&](int64_t begin, int64_t end) {
      job_.weights ? write_rows(begin, end, job_.weights.as<const int64_t>())
                   : write_rows(begin, end, Ones<int64_t>());
    });
    std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());

    Runtime& runtime = job_.edges.runtime();
    Compressed result{Csr::allocate(runtime, count, count, ends_.back()),
                      Dense::allocate(runtime, {ends_.back()}, DType::int64)};
    const IndexView offsets = result.csr.host_offsets();
    offsets.set(0, 0);
    for_each_task([&](int64_t begin, int64_t end) {
      for (int64_t group = begin; group < end; ++group) offsets.set(group + 1, ends_[group + 1]);
      const int64_t length = ends_[end] - ends_[begin];
      std::copy_n(targets_.as<int32_t>() + places_[begin], length,
                  result.csr.columns.as<int32_t>() + ends_[begin]);
      std::copy_n(weights_.as<int64_t>() + places_[begin], length,
                  result.values->buffer.as<int64_t>() + ends_[begin]);
    });
    return result;
  }

 private:
  /// Calls `visit(begin, end)` for ranges of groups with about equal numbers of edges.
  void for_each_task(FunctionRef<void(int64_t, int64_t)> visit) const {
    const int64_t count = job_.members.rows;
    const auto group_at = [&](int64_t work) {
      return partition_point(count, [&](int64_t group) { return places_[group] + group < work; });
    };
    parallel_ranges(places_.back() + count, default_grain / 2,
                    [&](int64_t begin, int64_t end) { visit(group_at(begin), group_at(end)); });
  }

  template <class Weights>
  void write_rows(int64_t begin, int64_t end, Weights weights) {
    const Adjacency out = out_;
    const int32_t* const groups = job_.groups.as<const int32_t>();
    const std::span<const int32_t> vertices(members_.targets(), members_.first_edge(end));
    LabelWeights& table = LabelWeights::of_this_thread();
    int64_t place = places_[begin];
    for (int64_t group = begin; group < end; ++group) {
      const int64_t most = std::min(places_[group + 1] - places_[group], job_.members.rows);
      const auto sums = table.sums_of(most, [&](const auto& add) {
        for (int64_t n = members_.first_edge(group); n < members_.first_edge(group + 1); ++n) {
          out.fetch_after(vertices, n);
          const int64_t stop = out.first_edge(vertices[n] + 1);
          for (int64_t edge = out.first_edge(vertices[n]); edge < stop; ++edge)
            add(groups[out.targets()[edge]], weights[edge]);
        }
      });
      for (const auto& [weight, target] : sums) {
        if (target == group) continue;
        targets_.as<int32_t>()[place] = target;
        weights_.as<int64_t>()[place++] = weight;
        ++ends_[group + 1];
      }
    }
  }

  const Contraction& job_;
  const Adjacency out_;
  const Adjacency members_;
  std::vector<int64_t> places_;  ///< For each group, the edges of the members of earlier groups.
  std::vector<int64_t> ends_;    ///< The offsets of the result.
  const Buffer targets_;
  const Buffer weights_;
};

}  // namespace

Compressed contract(const Contraction& job) { return Contractor(job).run(); }

}  // namespace sparsum::cpu
