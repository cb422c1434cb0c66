// Making matrices, and moving them.
#include <fmt/core.h>

#include "ranks.hpp"

namespace sparsum::test {
namespace {

using Ids = std::vector<int64_t>;
using Reals = std::vector<double>;

TEST_ON(Blocks, test_devices());

TEST_P(Blocks, AssemblyTransposeAndAdd) {
  for (const SparseMatrix& whole : awkward_matrices()) {
    SCOPED_TRACE(fmt::format("{} x {}", whole.rows(), whole.cols()));
    const DistributedMatrix a = spread(whole, GetParam());
    EXPECT_EQ(a.device(), GetParam());
    EXPECT_TRUE(is_part_of(a, whole));
    EXPECT_TRUE(is_part_of(transpose(a), transpose(whole)));
    EXPECT_TRUE(is_part_of(balance(transpose(a)), transpose(whole)));
    const SparseMatrix other = whole.rows() == whole.cols() ? whole.T() : triu(whole);
    const DistributedMatrix b = whole.rows() == whole.cols() ? a.T() : spread(other, GetParam());
    EXPECT_TRUE(is_part_of(add(a, b, {2, -1}), add(whole, other, {.alpha = 2, .beta = -1})));
  }
}

TEST(Ranks, RepeatsCombineRankByRank) {
  const int64_t rank = world().rank();
  const auto combined = [&](std::optional<Combine> combine) {
    const Array at(Ids{2, 2});
    const Array values(Ids{10 * rank + 1, 10 * rank + 2});
    const auto a = DistributedMatrix::from_coo(world(), {2, 2}, at, at, values, {1, combine});
    return dot(matmul(a, spread(Array(Reals{0, 1}), a.local_columns())),
               spread(Array(Reals{0, 1}), a.local_rows()))
        .real();
  };
  const int size = world().size();
  EXPECT_EQ(combined({}), 10 * size * (size - 1) + 3 * size);
  EXPECT_EQ(combined(Combine::first), 1);
  EXPECT_EQ(combined(Combine::last), 10 * size - 8);
}

TEST(Ranks, BlocksAreBalancedByEntriesWhereverTheTripletsLie) {
  const SparseMatrix whole = tril(generate("uniform:2000:200"));
  // One rank has them all, and gives the first tenth five times.
  const Coo all = to_coo(whole);
  Ids rows;
  Ids columns;
  for (int turn = 0; is_last() && turn < 5; ++turn) {
    const int64_t count = turn == 0 ? whole.nnz() : whole.nnz() / 10;
    std::ranges::copy(all.rows.slice(0, count).to_vector<int64_t>(), std::back_inserter(rows));
    std::ranges::copy(all.columns.slice(0, count).to_vector<int64_t>(),
                      std::back_inserter(columns));
  }
  const auto a = DistributedMatrix::from_coo(world(), whole.shape(), Array(rows), Array(columns));
  EXPECT_TRUE(is_part_of(a, whole.with_values({})));
  EXPECT_NEAR(static_cast<double>(a.local_nnz() * world().size()) / static_cast<double>(a.nnz()), 1,
              0.03);
}

TEST(Ranks, OwnRowsStayWhereTheyAre) {
  // Rank 0 has no rows, unless it is alone. A row is unsorted and has a repeat.
  const bool has_row = world().rank() > 0 || is_last();
  const auto a =
      DistributedMatrix::from_csr(world(), 9, Array(has_row ? Ids{0, 3} : Ids{0}),
                                  Array(Ids{8, world().rank(), 8}), Array(Reals{1, 2, 4}));
  EXPECT_EQ(a.rows(), std::max(world().size() - 1, 1));
  EXPECT_EQ(a.local_entries().columns.to_vector<int64_t>(),
            (has_row ? Ids{world().rank(), 8} : Ids{}));
  EXPECT_EQ(a.local_values()->to_vector<double>(), (has_row ? Reals{2, 5} : Reals{}));
  const SparseMatrix gathered = gather(a.T());
  EXPECT_EQ(gathered.nnz(), world().rank() == 0 ? a.nnz() : 0);
  EXPECT_EQ(gathered.rows(), world().rank() == 0 ? 9 : 0);
}

TEST(Ranks, ColumnsPassTwoToThe31) {
  const int64_t cols = int64_t{2'000'000'000} * world().size();
  const int64_t rank = world().rank();
  const auto wide = [&](int64_t last) {
    return DistributedMatrix::from_coo(world(), {world().size(), cols}, Array(Ids{rank, rank}),
                                       Array(Ids{rank, last - rank}), Array(Reals{1, 2}));
  };
  const DistributedMatrix sum = add(wide(cols - 1), wide(cols - 100));
  const DistributedMatrix product = matmul(spread(identity(world().size())), sum);
  const SharedFolder folder;
  mpi::write(folder.path("wide.mtx"), product);
  const DistributedMatrix again = mpi::read(world(), folder.path("wide.mtx"));
  EXPECT_EQ(again.local_entries().columns.to_vector<int64_t>(),
            (Ids{rank, cols - 100 - rank, cols - 1 - rank}));
  EXPECT_EQ(again.local_values()->to_vector<double>(), (Reals{2, 2, 2}));
  EXPECT_ERROR(DistributedMatrix::from_coo(world(), {1, 2 * cols}, Array(Ids{}), Array(Ids{})),
               value, "limit of 2147483647");
}

TEST(Ranks, RowsPassTwoToThe31) {
  if (world().size() == 1 || !wants_big())
    GTEST_SKIP() << "needs two ranks, and SPARSUM_TEST_BIG=1";
  const int64_t rows = (int64_t{1} << 31) + 1000;
  const Ids own = world().rank() == 0 ? Ids{rows - 1, 0} : Ids{};
  const auto a = DistributedMatrix::from_coo(world(), {rows, 1}, Array(own), Array(Ids(own.size())),
                                             Array(Reals(own.size(), 3)));
  const Coo all = transpose(a).local_entries();
  if (all.columns.size() > 0) {
    EXPECT_EQ(all.columns.to_vector<int64_t>(), (Ids{0, rows - 1}));
  }
  EXPECT_EQ(a.nnz(), 2);
  EXPECT_TRUE(is_part_of(matmul(a.T(), a), multiply(identity(1), 18.0)));
}

TEST(Ranks, GeneratorsGiveTheSameMatrix) {
  for (const char* const specification :
       {"stencil7:1", "stencil27:5", "fem3:3", "poisson:6", "band:500:9:20", "uniform:400:5",
        "uniform:0:0", "rmat:0", "rmat:9"}) {
    EXPECT_TRUE(is_part_of(mpi::generate(world(), specification), generate(specification)))
        << specification;
  }
}

}  // namespace
}  // namespace sparsum::test
