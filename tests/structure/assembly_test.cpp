#include <algorithm>
#include <cmath>

#include "support/entry_map.hpp"

namespace sparsum::test {
namespace {

using testing::ElementsAre;

TEST_ON(Assembly, test_devices());

/// A pattern's positions, shuffled; with `repeats`, some come several times and a few very often.
struct Shuffled {
  Shuffled(const HostPattern& pattern, bool repeats) : shape{pattern.rows(), pattern.cols} {
    std::minstd_rand random(1);
    std::vector<Position> positions;
    for (const auto& [position, value] : entry_map(pattern, Numbers(pattern.nnz()))) {
      const size_t copies = positions.size() == 1 ? 777 : 1 + random() % 8 / 6 * (random() % 6);
      positions.insert(positions.end(), repeats && !positions.empty() ? copies : 1, position);
    }
    std::ranges::shuffle(positions, random);
    for (const auto& [row, column] : positions) {
      rows.push_back(static_cast<int32_t>(row));
      columns.push_back(static_cast<int32_t>(column));
    }
  }

  /// Neighbours in pairs, then the pairs in pairs.
  EntryMap combined(const Numbers& values,
                    const std::function<Number(Number, Number)>& combine) const {
    std::map<Position, Numbers> gathered;
    for (size_t i = 0; i < rows.size(); ++i) gathered[{rows[i], columns[i]}].push_back(values[i]);
    EntryMap entries;
    for (auto& [position, terms] : gathered) {
      for (size_t step = 1; step < terms.size(); step *= 2) {
        for (size_t i = 0; i + step < terms.size(); i += 2 * step) {
          terms[i] = combine(terms[i], terms[i + step]);
        }
      }
      entries[position] = terms[0];
    }
    return entries;
  }

  MatrixShape shape;
  std::vector<int32_t> rows;
  std::vector<int32_t> columns;
};

void check_assembly(const HostPattern& pattern, bool repeats, DType dtype, Device device) {
  SCOPED_TRACE(testing::Message() << pattern.name << ", " << dtype << (repeats ? ", repeats" : ""));
  const Shuffled given(pattern, repeats);
  const int64_t count = std::ssize(given.rows);
  // Fractions show any other order of sums.
  const Numbers values =
      dtype == DType::float64 ? fractions(count, 1) : whole_numbers(count, dtype, 1);
  const EntryMap expected = given.combined(values, std::plus());
  const Array rows(given.rows, device);
  const Array columns(given.columns, device);
  const Array array = to_array(values, dtype, device);
  EXPECT_TRUE(is_csr_of(SparseMatrix::from_coo(given.shape, rows, columns, array), expected));
  EXPECT_TRUE(is_csr_of(SparseMatrix::from_coo(given.shape, rows, columns), expected));

  const AssemblyPlan plan(given.shape, rows, columns);
  EXPECT_TRUE(is_csr_of(plan(array), expected));
  const auto entries = plan.entries().to_vector<int64_t>();
  for (int64_t i = 0; i < count; ++i) {
    ASSERT_EQ(pattern.columns.at(entries[i]), given.columns[i]);
    ASSERT_TRUE(entries[i] >= pattern.offsets[given.rows[i]] &&
                entries[i] < pattern.offsets[given.rows[i] + 1]);
  }
}

TEST_P(Assembly, AwkwardPatterns) {
  for (const HostPattern& pattern : awkward_patterns()) {
    check_assembly(pattern, true, DType::float64, device());
  }
  check_assembly(pattern_named("band"), false, DType::float64, device());
}

TEST_P(Assembly, LargePatterns) {
  for (const char* name :
       {"giant rows", "million empty rows", "large stencil", "large power law"}) {
    check_assembly(pattern_named(name), true, DType::float64, device());
  }
}

TEST(CpuAssembly, SortsColumnsOfEveryRange) {
  // The number and the width of the sort's digits follow from the count and the ranges.
  std::minstd_rand random(1);
  for (const int32_t rows : {1, 3, 300, 9000}) {
    for (const int32_t span : {1, 256, 257, 8192, 8193, 1 << 26, INT32_MAX - 5}) {
      const int32_t length = rows == 9000 ? 1 : 3000 / rows;
      HostPattern pattern{std::to_string(rows) + " by " + std::to_string(span), span + 5};
      for (int32_t row = 0; row < rows; ++row) {
        std::vector<int32_t> columns(length, span + 4);
        for (int32_t n = row == 0 ? 1 : 0; n < length; ++n)
          columns[n] = static_cast<int32_t>(5 + random() % span);
        pattern.add_row(columns);
      }
      check_assembly(pattern, span % 2 == 1, DType::float64, Device());
    }
  }
}

TEST_P(Assembly, OtherTypesAndWideOffsets) {
  for (const DType dtype : {DType::boolean, DType::int32, DType::complex128}) {
    check_assembly(pattern_named("band"), true, dtype, device());
  }
  const WideOffsets wide;
  check_assembly(pattern_named("band"), true, DType::float64, device());
}

TEST_P(Assembly, RepeatsCombineAsAsked) {
  const auto with = [](std::optional<Combine> combine) {
    return SparseMatrix::from_coo(
        {2, 2}, array<int64_t>({2, 2, 1, 2, 2, 2}), array<int32_t>({2, 2, 2, 2, 2, 2}),
        array<double>({4, 1, 0, 9, 6, 5}), {.base = 1, .combine = combine});
  };
  for (const auto& [combine, value] : {std::pair{Combine::plus, 25},
                                       {Combine::min, 1},
                                       {Combine::max, 9},
                                       {Combine::first, 4},
                                       {Combine::last, 5}}) {
    EXPECT_TRUE(is_csr_of(with(combine), {{{0, 1}, 0}, {{1, 1}, Number(value)}}));
  }
  const Array zeros = array<int32_t>({0, 0, 0});
  EXPECT_TRUE(is_csr_of(SparseMatrix::from_coo({1, 1}, zeros, zeros, array<double>({NAN, 2, NAN}),
                                               {.combine = Combine::min}),
                        {{{0, 0}, 2}}));
  EXPECT_EQ(SparseMatrix::from_coo({1, 1}, zeros, zeros).dtype(), std::nullopt);
  EXPECT_THAT(SparseMatrix::from_coo({1, 1}, zeros, zeros, {}, {.combine = Combine::plus})
                  .values()
                  .value()
                  .to_vector<int>(),
              ElementsAre(3));
}

TEST_P(Assembly, LargeSumOfOnesStaysExact) {
  const int32_t count = sized(20'000'000, 500'000);
  const Array zeros = Array::full({count}, 0, DType::int32, device());
  const Array ones = Array::full({count}, 1, DType::float32, device());
  EXPECT_TRUE(
      is_csr_of(SparseMatrix::from_coo({1, 1}, zeros, zeros, ones), {{{0, 0}, 1.0 * count}}));
}

TEST_P(Assembly, LargeCrowdsOfTriplets) {
  // A third at one position and a third in a small corner, in a shape that is far larger.
  Shuffled given(pattern_named("large stencil"), false);
  given.shape = {1 << 20, 1 << 30};
  for (size_t i = 0; i < given.rows.size(); ++i) {
    if (i % 3 == 0) given.rows[i] = given.columns[i] = 7;
    if (i % 3 == 1) given.rows[i] %= 2;
  }
  const Numbers values = fractions(std::ssize(given.rows), 1);
  const EntryMap expected = given.combined(values, std::plus());
  const Array data = to_array(values, DType::float64, device());
  const AssemblyPlan plan(given.shape, array(given.rows), array(given.columns));
  EXPECT_TRUE(is_csr_of(plan(data), expected));
  EXPECT_TRUE(
      is_csr_of(SparseMatrix::from_coo(given.shape, array(given.rows), array(given.columns), data),
                expected));
  const auto columns = plan.pattern().indices().to_vector<int32_t>();
  const auto entries = plan.entries().to_vector<int64_t>();
  for (size_t i = 0; i < entries.size(); ++i) ASSERT_EQ(columns.at(entries[i]), given.columns[i]);
}

TEST_P(Assembly, LargeInputsNeedAtMostTwiceTheirBytes) {
  const SparseMatrix pattern = generate("uniform:" + std::to_string(sized(131'072, 32'768)) + ":16")
                                   .to(device())
                                   .with_values({});
  const auto triplets = to_coo(pattern);
  // The pool rounds sizes up by as much as a sixteenth.
  const auto bound = [](int64_t input) { return 2 * input * 17 / 16; };
  EXPECT_LE(
      scratch_of(device(),
                 [&] { return AssemblyPlan(pattern.shape(), triplets.rows, triplets.columns); }),
      bound(8 * pattern.nnz()));
  for (const auto dtype : std::vector<std::optional<DType>>{
           {}, DType::boolean, DType::float32, DType::float64, DType::complex128}) {
    const SparseMatrix a = dtype ? pattern.astype(*dtype) : pattern;
    SCOPED_TRACE(dtype ? name_of(*dtype) : "pattern");
    EXPECT_LE(scratch_of(device(),
                         [&] {
                           return SparseMatrix::from_coo(a.shape(), triplets.columns, triplets.rows,
                                                         a.values());
                         }),
              bound(a.nnz() * (8 + (dtype ? size_of(*dtype) : 0))));
    EXPECT_LE(scratch_of(device(), [&] { return transpose(a, {.conjugate = true}); }),
              bound(bytes_of(a)));
  }
}

TEST_P(Assembly, BadInputNamesTheTriplet) {
  std::vector<int32_t> indices(1000);
  const Array zeros = array(indices);
  indices[700] = -1;
  indices[300] = 3;
  EXPECT_ERROR(SparseMatrix::from_coo({2, 3}, zeros, array(indices)), index,
               "from_coo: triplet 300 is at (0, 3)", "2 x 3");
  EXPECT_ERROR(AssemblyPlan({4, 3}, array(indices), zeros), index,
               "AssemblyPlan: triplet 700 is at (-1, 0)");
  EXPECT_ERROR(SparseMatrix::from_coo({2, 3}, zeros, zeros, {}, {.base = 1}), index, "triplet 0",
               "counts from 1");
  EXPECT_ERROR(SparseMatrix::from_coo({0, 0}, zeros, zeros), index, "triplet 0");
  EXPECT_ERROR(
      SparseMatrix::from_coo({2, 3}, array<int64_t>({int64_t{1} << 32}), zeros.slice(0, 1)), index,
      "4294967296");
  EXPECT_ERROR(SparseMatrix::from_coo({2, 3}, zeros, zeros.slice(0, 5)), value, "1000 triplets",
               "5 columns");
  EXPECT_ERROR(SparseMatrix::from_coo({2, 3}, zeros, zeros, array<double>({1})), value, "1 values");
  EXPECT_ERROR(SparseMatrix::from_coo({2, 3}, zeros, zeros, {}, {.base = 2}), value, "base");
  EXPECT_ERROR(SparseMatrix::from_coo({2, 3}, array<double>({0}), zeros.slice(0, 1)), type,
               "float64");
  EXPECT_ERROR(
      SparseMatrix::from_coo({2, 3}, zeros, zeros, array(Numbers(1000)), {.combine = Combine::max}),
      type, "no order");
}

TEST_P(Assembly, PlanRefillsInPlaceWithoutAllocating) {
  const AssemblyPlan plan({2, 2}, array<int32_t>({1, 0, 1}), array<int32_t>({1, 0, 1}));
  const SparseMatrix a = plan(array<double>({0, 0, 0}));
  const SpmvPlan times_a(a);
  const Array values = array<double>({4, 1, 6});
  device().set_allocator([](int64_t, void*) { return nullptr; });
  EXPECT_NO_THROW(plan(values, {.out = a}));
  device().set_allocator({});
  EXPECT_TRUE(is_csr_of(a, {{{0, 0}, 1}, {{1, 1}, 10}}));
  EXPECT_ERROR(times_a(array<double>({1, 1})), value, "call update");

  const SparseMatrix other =
      to_matrix({"other", 2, {0, 1, 2}, {1, 0}}, {1, 1}, DType::float64, device());
  EXPECT_ERROR(plan(values, {.out = other}), value, "another pattern");
  EXPECT_ERROR(plan(values, {.out = plan.pattern()}), type, "no values");
  EXPECT_ERROR(plan(values, {.out = a.with_values(values.slice(0, 2), {.copy = false})}), value,
               "overlaps");
}

}  // namespace
}  // namespace sparsum::test
