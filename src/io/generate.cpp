// Test matrices. Every random number is a hash of its place, so that a specification gives one
// matrix whatever the machine and the thread count.
#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>
#include <ranges>

#include "core/error.hpp"
#include "core/handles.hpp"
#include "core/parallel.hpp"

#include "sparsum/io.hpp"

namespace sparsum {
namespace {

/// The mixing function of SplitMix64.
uint64_t mix(uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

class Random {
 public:
  enum class Use { values, columns, edges, shuffle };

  Random(Use use, int64_t place)
      : state_(mix(4 * static_cast<uint64_t>(place) + static_cast<uint64_t>(use))) {}

  uint64_t bits() { return mix(state_ += 0x9e3779b97f4a7c15U); }
  double unit() { return static_cast<double>(bits() >> 12U) * 0x1p-52; }
  int64_t below(int64_t bound) {
    return static_cast<int64_t>(bits() % static_cast<uint64_t>(bound));
  }

 private:
  uint64_t state_;
};

using Columns = std::vector<int32_t>;
using Sizes = std::array<int64_t, 3>;

/// Refuses at once what memory could never hold.
void check_size(double rows, double entries) {
  if (rows > max_dimension) {
    fail(ErrorKind::value, "{:.0f} rows are past the limit of {}", rows, max_dimension);
  }
  if (const int64_t memory = Device().memory().total; 12 * entries > static_cast<double>(memory)) {
    fail(ErrorKind::memory, "about {:.0f} bytes are needed, and cpu has {}", 12 * entries, memory);
  }
}

/// A square pattern from a function that lists a row's columns in ascending order.
SparseMatrix from_rows(int64_t rows, FunctionRef<void(int64_t, Columns&)> list) {
  std::vector<int64_t> starts(rows + 1);
  const auto for_each_row = [&](const auto& visit) {
    parallel_ranges(rows, 1024, [&](int64_t begin, int64_t end) {
      Columns columns;
      for (int64_t row = begin; row < end; ++row, columns.clear()) {
        list(row, columns);
        visit(row, columns);
      }
    });
  };
  for_each_row([&](int64_t row, const Columns& columns) { starts[row + 1] = std::ssize(columns); });
  std::inclusive_scan(starts.begin(), starts.end(), starts.begin());
  Csr csr = Csr::allocate(unwrap(Device()), rows, rows, starts[rows]);
  csr.host_offsets().set(0, 0);
  for_each_row([&](int64_t row, const Columns& columns) {
    csr.host_offsets().set(row + 1, starts[row + 1]);
    std::ranges::copy(columns, csr.columns.as<int32_t>() + starts[row]);
  });
  return wrap(std::move(csr), std::nullopt);
}

/// A cubic grid whose points meet those that differ by one step in up to `axes` directions, with
/// `unknowns` rows for each point.
SparseMatrix grid(int64_t side, int axes, int64_t unknowns) {
  const double rows = std::pow(static_cast<double>(side), 3) * static_cast<double>(unknowns);
  check_size(rows, rows * static_cast<double>((axes == 1 ? 7 : 27) * unknowns));
  return from_rows(side * side * side * unknowns, [&](int64_t row, Columns& columns) {
    const int64_t point = row / unknowns;
    const Sizes at = {point / side / side, point / side % side, point % side};
    for (int64_t neighbour = 0; neighbour < 27; ++neighbour) {
      const Sizes step = {neighbour / 9 - 1, neighbour / 3 % 3 - 1, neighbour % 3 - 1};
      const auto inside = [&](int axis) {
        return at[axis] + step[axis] >= 0 && at[axis] + step[axis] < side;
      };
      if (3 - std::ranges::count(step, 0) > axes || !inside(0) || !inside(1) || !inside(2)) {
        continue;
      }
      const int64_t other = point + (step[0] * side + step[1]) * side + step[2];
      for (int64_t k = 0; k < unknowns; ++k) {
        columns.push_back(static_cast<int32_t>(other * unknowns + k));
      }
    }
  });
}

/// Rows of `shortest` to `longest` draws within `reach` of the diagonal.
SparseMatrix random_rows(int64_t rows, int64_t shortest, int64_t longest, int64_t reach) {
  check_size(static_cast<double>(rows),
             static_cast<double>(rows) * static_cast<double>(shortest + longest) / 2);
  return from_rows(rows, [&](int64_t row, Columns& columns) {
    Random random(Random::Use::columns, row);
    const int64_t low = std::max<int64_t>(row - reach, 0);
    const int64_t width = std::min(row + reach + 1, rows) - low;
    columns.resize(shortest + random.below(longest - shortest + 1));
    for (int32_t& column : columns) column = static_cast<int32_t>(low + random.below(width));
    std::ranges::sort(columns);
    columns.erase(std::ranges::unique(columns).begin(), columns.end());
  });
}

/// R-MAT (Chakrabarti, Zhan and Faloutsos, 2004) with Graph500's probabilities.
SparseMatrix rmat(int64_t scale) {
  check_size(std::exp2(static_cast<double>(scale)), 32 * std::exp2(static_cast<double>(scale)));
  const int64_t vertices = int64_t{1} << scale;
  Columns ids(vertices);
  std::iota(ids.begin(), ids.end(), 0);
  Random shuffle(Random::Use::shuffle, 0);
  for (int64_t i = 1; i < vertices; ++i) std::swap(ids[i], ids[shuffle.below(i + 1)]);

  const Array sources = Array::empty({16 * vertices}, DType::int32);
  const Array targets = Array::empty({16 * vertices}, DType::int32);
  parallel_ranges(sources.size(), default_grain, [&](int64_t begin, int64_t end) {
    const auto from = sources.span<int32_t>();
    const auto to = targets.span<int32_t>();
    for (int64_t edge = begin; edge < end; ++edge) {
      Random random(Random::Use::edges, edge);
      int64_t row = 0;
      int64_t column = 0;
      for (int64_t level = 0; level < scale; ++level) {
        const double draw = random.unit();
        const int quadrant = int{draw >= 0.57} + int{draw >= 0.76} + int{draw >= 0.95};
        row = 2 * row + quadrant / 2;
        column = 2 * column + quadrant % 2;
      }
      from[edge] = ids[row];
      to[edge] = ids[column];
    }
  });
  return SparseMatrix::from_coo({vertices, vertices}, sources, targets);
}

/// `value(row, column, entry)` on the pattern.
template <class Value>
SparseMatrix with_values(const SparseMatrix& pattern, const Value& value) {
  const Csr& csr = unwrap(pattern).pattern->csr();
  const Array values = Array::empty({csr.nnz}, DType::float64);
  const auto target = values.span<double>();
  const IndexView offsets = csr.host_offsets();
  const auto* const columns = csr.columns.as<const int32_t>();
  parallel_ranges(csr.rows, 4096, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      for (int64_t p = offsets[row]; p < offsets[row + 1]; ++p) {
        target[p] = value(row, columns[p], p);
      }
    }
  });
  return pattern.with_values(values, {.copy = false});
}

SparseMatrix with_random_values(const SparseMatrix& pattern) {
  return with_values(pattern, [](int64_t, int64_t, int64_t entry) {
    return 0.5 + Random(Random::Use::values, entry).unit();
  });
}

struct Generator {
  std::string_view form;
  SparseMatrix (*make)(const Sizes&);

  std::string_view name() const { return form.substr(0, form.find(':')); }
};

constexpr std::array<Generator, 7> generators = {{
    {"stencil7:S", [](const Sizes& n) { return with_random_values(grid(n[0], 1, 1)); }},
    {"stencil27:S", [](const Sizes& n) { return with_random_values(grid(n[0], 3, 1)); }},
    {"fem3:S", [](const Sizes& n) { return with_random_values(grid(n[0], 3, 3)); }},
    {"band:N:L:W",
     [](const Sizes& n) {
       return with_random_values(random_rows(n[0], std::min<int64_t>(n[1], 1), n[1], n[2]));
     }},
    {"uniform:N:D",
     [](const Sizes& n) { return with_random_values(random_rows(n[0], n[1], n[1], n[0])); }},
    {"rmat:S", [](const Sizes& n) { return with_random_values(rmat(n[0])); }},
    {"poisson:S",
     [](const Sizes& n) {
       return with_values(grid(n[0], 1, 1), [](int64_t row, int64_t column, int64_t) {
         return row == column ? 6.0 : -1.0;
       });
     }},
}};

Sizes parse_sizes(const Generator& generator, std::string_view specification) {
  Sizes sizes{};
  const char* at = specification.begin() + generator.name().size();
  bool sound = true;
  for (int64_t& size : std::span(sizes).first(std::ranges::count(generator.form, ':'))) {
    sound = sound && at != specification.end() && *at == ':';
    if (!sound) break;
    const auto [end, error] = std::from_chars(at + 1, specification.end(), size);
    sound = error == std::errc() && size >= 0;
    if (size > max_dimension) {
      fail(ErrorKind::value, "{} is past the limit of {}", size, max_dimension);
    }
    at = end;
  }
  if (!sound || at != specification.end()) {
    fail(ErrorKind::value, "'{}' is not of the form {}, with whole numbers", specification,
         generator.form);
  }
  return sizes;
}

}  // namespace

SparseMatrix generate(std::string_view specification) {
  const Operation operation("generate");
  std::string forms;
  for (const Generator& generator : generators) {
    if (generator.name() == specification.substr(0, specification.find(':'))) {
      return generator.make(parse_sizes(generator, specification));
    }
    forms += fmt::format("{}{}", forms.empty() ? "" : ", ", generator.form);
  }
  fail(ErrorKind::value, "unknown generator '{}'; there are {}", specification, forms);
}

}  // namespace sparsum
