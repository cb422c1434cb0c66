// The kernels of sparsum/detail/edges.hpp, against plain loops in float64.
#include "sparsum/detail/edges.hpp"

#include <numeric>

#include "support/support.hpp"

namespace sparsum::test {
namespace {

using detail::Aggregation;
using Numbers = std::vector<double>;

TEST_ON(EdgeKernels, test_devices());

struct Edge {
  int32_t row;
  int32_t column;
};

/// Edges in no order, with repeats, empty rows and columns, and a hub in a row and in a column.
struct EdgeList {
  static constexpr int32_t rows = 23;
  static constexpr int32_t cols = 19;

  EdgeList() {
    std::mt19937 random(1);
    const auto below = [&](int32_t bound) { return static_cast<int32_t>(random() % bound); };
    for (int n = 0; n < 260; ++n)
      edges.push_back({n % 3 == 0 ? 7 : 1 + below(rows - 2), n % 3 == 1 ? 4 : below(cols - 1)});
  }

  detail::Edges on(Device device, int64_t heads, bool transposed = false) const {
    const auto key = [&](int32_t n) {
      return transposed ? std::pair(edges[n].column, edges[n].row)
                        : std::pair(edges[n].row, edges[n].column);
    };
    std::vector<int32_t> order(edges.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, key);
    std::vector<int32_t> offsets((transposed ? cols : rows) + 1);
    std::vector<int32_t> columns;
    for (const int32_t n : order) {
      ++offsets[key(n).first + 1];
      columns.push_back(key(n).second);
    }
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    return {Array(offsets, device), Array(columns, device), Array(order, device), heads};
  }

  int64_t size() const { return std::ssize(edges); }

  std::vector<Edge> edges;
};

/// Arrays of small multiples of a quarter, which every type holds exactly, and which often tie.
struct Arrays {
  Numbers draw(int64_t count) {
    Numbers numbers(count);
    for (double& x : numbers) x = static_cast<double>(random() % 9) / 4 - 1;
    return numbers;
  }

  Array upload(const Numbers& numbers, int64_t rows, DType type) const {
    return Array(numbers).reshape({rows, std::ssize(numbers) / rows}).astype(type).to(device);
  }
  Array features(const Numbers& numbers, int64_t rows) const {
    return upload(numbers, rows, dtype);
  }
  DType sums() const { return dtype == DType::float64 ? dtype : DType::float32; }
  Array poisoned(int64_t rows, int64_t cols, DType type) const {
    return upload(Numbers(rows * cols, NAN), rows, type);
  }

  void expect(const Array& found, const Numbers& wanted, const char* what) const {
    const double coarse = dtype == DType::float32 ? 2e-5 : 2e-2;
    const double tolerance = dtype == DType::float64 ? 1e-12 : coarse;
    const auto numbers = found.to({}).astype(DType::float64).to_vector<double>();
    ASSERT_EQ(numbers.size(), wanted.size()) << what;
    for (size_t n = 0; n < wanted.size(); ++n)
      ASSERT_NEAR(numbers[n], wanted[n], tolerance * (1 + std::abs(wanted[n])))
          << what << " at " << n << " in " << dtype;
  }

  Device device;
  DType dtype;
  std::mt19937 random{2};
};

struct Form {
  DType dtype;
  int64_t heads;
  int64_t width;
};

/// Each form is a program of its own, so a GPU takes only the first few unless the run is thorough.
std::vector<Form> forms_for(Device device, size_t few) {
  std::vector<Form> forms = {{DType::float32, 3, 8},    {DType::float16, 1, 37},
                             {DType::bfloat16, 2, 132}, {DType::float64, 4, 1},
                             {DType::float32, 1, 128},  {DType::float64, 2, 12}};
  if (device != Device() && !is_thorough()) forms.resize(few);
  return forms;
}

/// Calls `visit` with the places of each edge's weight, and of each feature of its row and column.
void for_each_term(const EdgeList& list, int64_t heads, int64_t width,
                   const std::function<void(int64_t, int64_t, int64_t)>& visit) {
  for (int64_t e = 0; e < list.size(); ++e) {
    for (int64_t n = 0; n < heads * width; ++n)
      visit(e * heads + n / width, list.edges[e].row * heads * width + n,
            list.edges[e].column * heads * width + n);
  }
}

std::optional<std::vector<int32_t>> arranged(Device device, const std::vector<int64_t>& indices,
                                             int64_t rows, int64_t cols,
                                             std::optional<int64_t> loops = {}) {
  const int64_t size = rows + cols + 2 + 2 * std::ssize(indices) + 4 * loops.value_or(0);
  const Array table = Array::full({size}, -1, DType::int32, device);
  if (!detail::arrange({Array(indices, device), rows, cols, loops, table})) return std::nullopt;
  return table.to_vector<int32_t>();
}

TEST_P(EdgeKernels, Arrange) {
  const EdgeList list;
  std::vector<int64_t> indices;
  indices.reserve(2 * list.size());
  for (const Edge edge : list.edges) indices.push_back(edge.row);
  for (const Edge edge : list.edges) indices.push_back(edge.column);
  std::vector<int32_t> wanted;
  for (const bool transposed : {false, true}) {
    const detail::Edges half = list.on({}, 1, transposed);
    for (const Array& part : {half.offsets, half.columns, half.order.value()})
      std::ranges::copy(part.to_vector<int32_t>(), std::back_inserter(wanted));
  }
  EXPECT_EQ(arranged(device(), indices, list.rows, list.cols), wanted);
  EXPECT_EQ(arranged(device(), {}, 1, 0), std::vector<int32_t>(3));

  // Empty rows make the offsets span several work-groups.
  wanted.insert(wanted.begin() + list.rows, 5000, wanted[list.rows]);
  EXPECT_EQ(arranged(device(), indices, list.rows + 5000, list.cols), wanted);

  // Of the edges (1, 0) and (1, 1), the second gives way to two new loops.
  EXPECT_EQ(arranged(device(), {1, 1, 0, 1}, 2, 2, 2),
            (std::vector<int32_t>{0, 1, 3, 0, 0, 1, 0, 2, 0, 3, 0,  //
                                  0, 2, 3, 0, 1, 1, 0, 2, 0, 3, 0}));
  for (const int64_t wrong : {int64_t{-1}, int64_t{2}, int64_t{1} << 32}) {
    EXPECT_FALSE(arranged(device(), {wrong, 0}, 2, 2));
    EXPECT_FALSE(arranged(device(), {0, wrong}, 2, 2));
  }
}

TEST_P(EdgeKernels, SumAndSample) {
  const EdgeList list;
  for (const auto [dtype, heads, width] : forms_for(device(), 3)) {
    Arrays make{device(), dtype};
    const int64_t pitch = heads * width;
    const Numbers w = make.draw(list.size() * heads);
    const Numbers x = make.draw(list.cols * pitch);
    const Numbers g = make.draw(list.rows * pitch);
    Numbers sums(g.size());
    Numbers products(w.size());
    for_each_term(list, heads, width, [&](int64_t e, int64_t i, int64_t j) {
      sums[i] += w[e] * x[j];
      products[e] += g[i] * x[j];
    });
    for (const DType type : {dtype, make.sums()}) {
      const Array y = make.poisoned(list.rows, pitch, dtype);
      aggregate(list.on(device(), heads), {Aggregation::By::sum, make.upload(w, list.size(), type),
                                           make.features(x, list.cols), y});
      make.expect(y, sums, "the sums");
      const Array found = make.poisoned(list.size(), heads, type);
      sample(list.on(device(), heads),
             {make.features(g, list.rows), make.features(x, list.cols), found});
      make.expect(found, products, "the products");
    }
  }
}

TEST_P(EdgeKernels, DivideByDegrees) {
  using Of = detail::Degrees::Of;
  const EdgeList list;
  std::vector<int32_t> offsets{0};
  for (int32_t node = 0; node < list.rows; ++node) offsets.push_back(offsets.back() + node % 5);
  const Form form = forms_for(device(), 3).front();
  const int64_t pitch = form.heads * form.width;
  for (const auto& [of, power] : {std::pair(Of::row, 1.0), {Of::column, 0.0}, {Of::both, 0.5}}) {
    Arrays make{device(), form.dtype};
    const Numbers x = make.draw(list.cols * pitch);
    Numbers sums(list.rows * pitch);
    for_each_term(list, form.heads, form.width, [&, p = power](int64_t, int64_t i, int64_t j) {
      const double divisor = std::pow(i / pitch % 5, p) * std::pow(j / pitch % 5, 1 - p);
      sums[i] += divisor == 0 ? 0 : x[j] / divisor;
    });
    const Array y = make.poisoned(list.rows, pitch, form.dtype);
    aggregate(list.on(device(), form.heads), {.by = Aggregation::By::sum,
                                              .weights = {},
                                              .x = make.features(x, list.cols),
                                              .y = y,
                                              .degrees = {{of, Array(offsets, device())}}});
    make.expect(y, sums, "the sums");
  }
}

TEST_P(EdgeKernels, FindExtremesAndTheirGradients) {
  const EdgeList list;
  for (const auto [dtype, heads, width] : forms_for(device(), 1)) {
    for (const double sign : {1, -1}) {
      Arrays make{device(), dtype};
      const int64_t pitch = heads * width;
      const Numbers w = make.draw(list.size() * heads);
      const Numbers x = make.draw(list.cols * pitch);
      const Numbers g = make.draw(list.rows * pitch);
      Numbers best(g.size(), -sign * INFINITY);
      for_each_term(list, heads, width, [&](int64_t e, int64_t i, int64_t j) {
        best[i] = sign * std::max(sign * best[i], sign * w[e] * x[j]);
      });
      std::ranges::replace(best, -sign * INFINITY, 0);
      Numbers ties(g.size());
      Numbers of_x(x.size());
      Numbers of_w(w.size());
      for_each_term(list, heads, width, [&](int64_t e, int64_t i, int64_t j) {
        if (w[e] * x[j] != best[i]) return;
        ++ties[i];
        of_x[j] += w[e] * g[i];
        of_w[e] += g[i] * x[j];
      });

      const Aggregation job{sign > 0 ? Aggregation::By::max : Aggregation::By::min,
                            make.features(w, list.size()), make.features(x, list.cols),
                            make.poisoned(list.rows, pitch, dtype),
                            make.poisoned(list.rows, pitch, make.sums())};
      aggregate(list.on(device(), heads), job);
      make.expect(job.y, best, "the extremes");
      make.expect(*job.ties, ties, "the ties");
      const detail::Extremes only{job.x, job.y};
      const Array back = make.poisoned(list.cols, pitch, dtype);
      aggregate(list.on(device(), heads, true),
                {Aggregation::By::sum, job.weights, make.features(g, list.rows), back, {}, only});
      make.expect(back, of_x, "the gradient of x");
      const Array sampled = make.poisoned(list.size(), heads, dtype);
      sample(list.on(device(), heads),
             {make.features(g, list.rows), job.x, sampled, only, job.weights});
      make.expect(sampled, of_w, "the gradient of the weights");
    }
  }
}

/// Attention and its gradients, with a stored weight for each edge.
struct PlainAttention {
  static constexpr double scale = 0.25;
  static constexpr double slope = 0.5;

  PlainAttention(const EdgeList& list, Arrays& make, Form form, int64_t depth, bool is_additive)
      : q(make.draw(list.rows * form.heads * depth)),
        k(make.draw(list.cols * form.heads * depth)),
        v(make.draw(list.cols * form.heads * form.width)),
        g(make.draw(list.rows * form.heads * form.width)),
        bias(make.draw(list.size() * form.heads)) {
    const int64_t heads = form.heads;
    bias[5] = -INFINITY;
    Numbers scores = bias;
    for_each_term(list, heads, depth, [&](int64_t e, int64_t i, int64_t j) {
      scores[e] += scale * (is_additive ? q[i] + k[j] : q[i] * k[j]);
    });
    const auto steepness = [&](int64_t e) { return scores[e] > 0 ? 1 : slope; };
    Numbers weights(scores.size());
    Numbers totals(list.rows * heads);
    for_each_term(list, heads, 1, [&](int64_t e, int64_t i, int64_t) {
      totals[i] += weights[e] = std::exp(scores[e] * steepness(e));
    });
    for_each_term(list, heads, 1, [&](int64_t e, int64_t i, int64_t) { weights[e] /= totals[i]; });
    Numbers pulls(scores.size());
    for_each_term(list, heads, form.width, [&](int64_t e, int64_t i, int64_t j) {
      out[i] += weights[e] * v[j];
      of_v[j] += weights[e] * g[i];
      pulls[e] += g[i] * v[j];
    });
    Numbers means(totals.size());
    for_each_term(list, heads, 1,
                  [&](int64_t e, int64_t i, int64_t) { means[i] += weights[e] * pulls[e]; });
    for_each_term(list, heads, 1, [&](int64_t e, int64_t i, int64_t) {
      of_bias[e] = weights[e] * (pulls[e] - means[i]) * steepness(e);
    });
    for_each_term(list, heads, depth, [&](int64_t e, int64_t i, int64_t j) {
      of_q[i] += scale * of_bias[e] * (is_additive ? 1 : k[j]);
      of_k[j] += scale * of_bias[e] * (is_additive ? 1 : q[i]);
    });
  }

  Numbers q, k, v, g, bias;
  Numbers out = Numbers(g.size());
  Numbers of_q = Numbers(q.size());
  Numbers of_k = Numbers(k.size());
  Numbers of_v = Numbers(v.size());
  Numbers of_bias = Numbers(bias.size());
};

TEST_P(EdgeKernels, Attend) {
  const EdgeList list;
  for (const bool is_additive : {false, true}) {
    for (const Form form : forms_for(device(), is_additive ? 1 : 2)) {
      Arrays make{device(), form.dtype};
      const int64_t heads = form.heads;
      const int64_t depth = is_additive ? 1 : 4 + form.width % 8;
      const DType key = is_additive ? make.sums() : form.dtype;
      const PlainAttention plain(list, make, form, depth, is_additive);
      const detail::Attention job{is_additive,
                                  make.upload(plain.q, list.rows, key),
                                  make.upload(plain.k, list.cols, key),
                                  make.features(plain.v, list.cols),
                                  plain.scale,
                                  plain.slope,
                                  make.upload(plain.bias, list.size(), make.sums())};
      const detail::Attended result{make.poisoned(list.rows, heads * form.width, form.dtype),
                                    make.poisoned(list.rows, 2 * heads, make.sums())};
      attend(list.on(device(), heads), job, result);
      make.expect(result.out, plain.out, "the output");
      const detail::Pull pull{make.features(plain.g, list.rows),
                              make.poisoned(list.rows, 4 * heads, make.sums())};
      summarize(list.on(device(), heads), job, result, pull);
      // PyTorch's operator returns the summaries, so even those of empty rows must be written.
      EXPECT_THAT(pull.summaries.to({}).astype(DType::float64).to_vector<double>(),
                  testing::Each(testing::Not(testing::IsNan())))
          << form.dtype;
      const detail::AttentionGradients of{make.poisoned(list.rows, heads * depth, key),
                                          make.poisoned(list.cols, heads * depth, key),
                                          make.poisoned(list.cols, heads * form.width, form.dtype),
                                          make.poisoned(list.size(), heads, make.sums()),
                                          make.poisoned(list.size(), heads, make.sums())};
      differentiate(list.on(device(), heads), list.on(device(), heads, true), job, pull, of);
      make.expect(of.q, plain.of_q, "the gradient of q");
      make.expect(of.k, plain.of_k, "the gradient of k");
      make.expect(of.v, plain.of_v, "the gradient of v");
      make.expect(*of.bias, plain.of_bias, "the gradient of the bias");
    }
  }
}

TEST_P(EdgeKernels, DropTheWeightsThatTheCpuDrops) {
  const EdgeList list;
  const auto attended = [&](Device place) {
    Arrays make{place, DType::float32};
    const auto drawn = [&](int64_t rows, int64_t cols) {
      return make.features(make.draw(rows * cols), rows);
    };
    const detail::Attention job{.is_additive = true,
                                .q = drawn(list.rows, 3),
                                .k = drawn(list.cols, 3),
                                .v = drawn(list.cols, 24),
                                .dropout = 0.4,
                                .seed = Array::full({1}, 12345, DType::int64, place)};
    const detail::Attended result{drawn(list.rows, 24), drawn(list.rows, 6)};
    attend(list.on(place, 3), job, result);
    return result.out;
  };
  Arrays{device(), DType::float32}.expect(attended(device()), attended({}).to_vector<double>(),
                                          "the output");
}

TEST_P(EdgeKernels, SampleSparseRows) {
  const EdgeList list;
  Arrays make{device(), DType::float32};
  const Numbers values = make.draw(list.size());
  // The rows are those of the transpose, so each edge's two ends are among them.
  EdgeList places = list;
  for (Edge& edge : places.edges) edge.row %= list.cols;
  Numbers wanted;
  for (const auto [i, j] : places.edges) {
    double sum = 0;
    for (int64_t x = 0; x < list.size(); ++x) {
      for (int64_t y = 0; list.edges[x].column == i && y < list.size(); ++y)
        sum += list.edges[y].column == j && list.edges[y].row == list.edges[x].row
                   ? values[x] * values[y]
                   : 0;
    }
    wanted.push_back(sum);
  }
  detail::Edges pattern = places.on(device(), 1);
  pattern.offsets = pattern.offsets.slice(0, list.cols + 1);
  const detail::WeightedEdges columns{list.on(device(), 1, true),
                                      make.features(values, list.size())};
  const Array found = make.poisoned(list.size(), 1, DType::float32);
  sample_sparse(columns, columns, {pattern, found});
  make.expect(found, wanted, "the products");
}

}  // namespace
}  // namespace sparsum::test
