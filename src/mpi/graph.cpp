// Breadth-first search and connected components across ranks. Each rank follows the edges of its
// own rows, and tells the owners of the other vertices what it has found.
#include <numeric>

#include "core/interrupt.hpp"
#include "graph/view.hpp"
#include "mpi/assemble.hpp"
#include "ops/graph/graph_steps.hpp"

namespace sparsum::mpi {
namespace {

using Numbers = std::vector<int64_t>;

/// A number that is proposed for a vertex. The least one wins.
struct Offer {
  auto operator<=>(const Offer&) const = default;

  int64_t vertex;
  int64_t number;
};

template <class Item>
void sort_without_repeats(std::vector<Item>& items) {
  std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
}

Numbers moved(Group& group, const Route& route, const Numbers& items) {
  return mpi::moved(group, route, Array(items)).to_vector<int64_t>();
}

/// Sends the least offer for each vertex to its owner, and returns the offers that arrive.
std::vector<Offer> delivered(const Layout& layout, std::vector<Offer> offers) {
  std::ranges::sort(offers);
  Numbers vertices;
  Numbers numbers;
  for (const Offer& offer : offers) {
    if (!vertices.empty() && vertices.back() == offer.vertex) continue;
    vertices.push_back(offer.vertex);
    numbers.push_back(offer.number);
  }
  Group& group = *layout.group;
  const Route route = Route::to_owners(group, layout.rows, vertices);
  vertices = moved(group, route, vertices);
  numbers = moved(group, route, numbers);
  offers.clear();
  for (size_t n = 0; n < vertices.size(); ++n) offers.push_back({vertices[n], numbers[n]});
  return offers;
}

/// Returns the numbers of any vertices. Each rank gives the numbers of its `own`.
Numbers looked_up(const Layout& layout, const Numbers& own, Numbers vertices) {
  Numbers distinct = vertices;
  sort_without_repeats(distinct);
  Group& group = *layout.group;
  const Route route = Route::to_owners(group, layout.rows, distinct);
  Numbers asked = moved(group, route, distinct);
  for (int64_t& vertex : asked) vertex = own[vertex - layout.rows.own().begin];
  const Numbers answers = moved(group, route.reversed(), asked);
  for (int64_t& vertex : vertices) {
    vertex = answers[std::ranges::lower_bound(distinct, vertex) - distinct.begin()];
  }
  return vertices;
}

/// Levels and parents are held for each local column, so a rank offers each ghost only once.
class Searcher {
 public:
  explicit Searcher(const MatrixPart& part)
      : layout_(*part.layout),
        own_(layout_.columns.own()),
        pattern_(part.local.with_values(std::nullopt).to(Device())),
        levels_(layout_.columns.count(), -1),
        parents_(levels_) {}

  void run(int64_t source) {
    if (holds(layout_.rows.own(), source)) reach(column_of(source), source);
    while (layout_.group->sum(std::ssize(found_)) > 0) {
      Interrupts::poll();
      ++level_;
      for (const int64_t column : std::exchange(found_, {})) push_from(column);
      std::vector<Offer> offers;
      for (const int64_t column : found_) {
        if (!holds(own_, column))
          offers.push_back({layout_.columns.global(column), parents_[column]});
      }
      std::erase_if(found_, [&](int64_t column) { return !holds(own_, column); });
      for (const auto& [vertex, parent] : delivered(layout_, std::move(offers))) {
        reach(column_of(vertex), parent);
      }
    }
  }

  Array levels(Device device) const { return own_part(levels_, device); }
  Array parents(Device device) const { return own_part(parents_, device); }

 private:
  int64_t column_of(int64_t vertex) const { return vertex - layout_.rows.own().begin + own_.begin; }

  Array own_part(const Numbers& numbers, Device device) const {
    return Array(std::span(numbers).subspan(own_.begin, own_.size()), device);
  }

  void push_from(int64_t column) {
    const Csr& edges = unwrap(pattern_).pattern->csr();
    const IndexView offsets = edges.host_offsets();
    const int32_t* const targets = edges.columns.as<const int32_t>();
    const int64_t row = column - own_.begin;
    const int64_t parent = layout_.rows.own().begin + row;
    for (int64_t edge = offsets[row], end = offsets[row + 1]; edge < end; ++edge)
      reach(targets[edge], parent);
  }

  void reach(int64_t column, int64_t parent) {
    if (levels_[column] < 0) {
      levels_[column] = level_;
      parents_[column] = parent;
      found_.push_back(column);
    } else if (levels_[column] == level_) {
      parents_[column] = std::min(parents_[column], parent);
    }
  }

  const Layout& layout_;
  const Range own_;
  const SparseMatrix pattern_;
  Numbers levels_;
  Numbers parents_;
  Numbers found_;  ///< The columns of the current level.
  int64_t level_ = 0;
};

/// A piece is a component of one rank's edges. Returns the name of each local column's piece, which
/// is the first of the rank's own vertices in it. A ghost without edges has the name -1.
Numbers piece_names(const MatrixPart& part) {
  const Csr& rows = part.csr();
  const Columns& columns = part.layout->columns;
  const Range own = columns.own();
  if (columns.count() == 0) return {};
  const Expr row = call(
      "min", {call("max", {position() - Expr::scalar(own.begin), 0}), Expr::scalar(own.size())});
  const Dense offsets =
      evaluated(rows.runtime(), columns.count() + 1, at(rows.offset_array(), row));
  Numbers pieces = wrap(component_labels(csr_of(columns.count(), offsets, rows.column_array())))
                       .to_vector<int64_t>();
  Numbers names(pieces.size(), -1);
  for (int64_t column = own.end; column-- > own.begin;)
    names[pieces[column]] = columns.global(column);
  for (int64_t& piece : pieces) piece = names[piece];
  return pieces;
}

/// Joins linked vertices by hooking and shortcutting (Zhang, Azad and Hu, 2020), which takes a
/// logarithmic number of rounds. `ends` holds the two ends of each link. Returns, for each of the
/// rank's own vertices, the smallest vertex that links lead to.
Numbers smallest_linked(const Layout& layout, const Numbers& ends) {
  const Range own = layout.rows.own();
  Numbers own_parents(own.size());
  std::iota(own_parents.begin(), own_parents.end(), own.begin);
  while (true) {
    Interrupts::poll();
    const Numbers parents = looked_up(layout, own_parents, ends);
    const Numbers grandparents = looked_up(layout, own_parents, parents);
    std::vector<Offer> offers;
    for (size_t end = 0; end < ends.size(); ++end) {
      const int64_t least = std::min(grandparents[end], grandparents[end ^ 1]);
      if (least < parents[end])
        offers.insert(offers.end(), {{ends[end], least}, {parents[end], least}});
    }
    if (layout.group->sum(std::ssize(offers)) == 0) return own_parents;
    for (const auto& [vertex, parent] : delivered(layout, std::move(offers))) {
      own_parents[vertex - own.begin] = std::min(own_parents[vertex - own.begin], parent);
    }
  }
}

Numbers own_labels(const MatrixPart& part) {
  const Layout& layout = *part.layout;
  const Range own = layout.columns.own();
  const Numbers names = piece_names(part);
  Numbers labels(names.begin() + own.begin, names.begin() + own.end);

  // A ghost links its piece on this rank to its piece on its owner.
  const Numbers at_owners = looked_up(layout, labels, layout.columns.ghosts());
  std::vector<std::pair<int64_t, int64_t>> links;
  for (int64_t ghost = 0; ghost < std::ssize(at_owners); ++ghost) {
    const int64_t name = names[ghost < own.begin ? ghost : ghost + own.size()];
    if (name >= 0) links.emplace_back(name, at_owners[ghost]);
  }
  sort_without_repeats(links);
  Numbers ends;
  for (const auto& [here, there] : links) ends.insert(ends.end(), {here, there});

  const Numbers smallest = smallest_linked(layout, ends);
  for (int64_t& label : labels) label = smallest[label - layout.rows.own().begin];
  return labels;
}

}  // namespace

BfsResult bfs(const DistributedMatrix& a, int64_t source, const graph::BfsOptions& options) {
  Group& group = group_of(a);
  return group.together("bfs", [&] {
    group.insist_on(source, options.parents);
    const MatrixView matrix = square(unwrap(a), "a graph");
    graph::require_vertex(source, a.rows());
    Searcher search(*matrix.part);
    search.run(source);
    BfsResult result{wrap(group, matrix.rows(), search.levels(a.device())), std::nullopt};
    if (options.parents) result.parents = wrap(group, matrix.rows(), search.parents(a.device()));
    return result;
  });
}

DistributedVector components(const DistributedMatrix& a) {
  Group& group = group_of(a);
  return group.together("components", [&] {
    const MatrixView matrix = square(unwrap(a), "a graph");
    return wrap(group, matrix.rows(), Array(own_labels(*matrix.part), a.device()));
  });
}

}  // namespace sparsum::mpi
