// What fails on one rank is the same error on all, after which they can go on.
#include <fmt/core.h>

#include "mpi/group.hpp"
#include "ranks.hpp"

namespace sparsum::test {
namespace {

using Ids = std::vector<int64_t>;
using testing::HasSubstr;

/// The kind and the message of what `work` throws, which must be the same on all ranks.
std::string verdict(const std::function<void()>& work) {
  std::string said;
  try {
    work();
  } catch (const Error& error) {
    said = fmt::format("{} {}", static_cast<int>(error.kind()), error.what());
  }
  EXPECT_EQ(said, from_first(said));
  return said;
}

struct Own : std::runtime_error {
  using runtime_error::runtime_error;
};

/// The last rank gets its own exception back, and the others get an error that quotes it.
void expect_own(const char* message, const std::function<void()>& work) {
  if (is_last()) {
    EXPECT_THAT(work, testing::ThrowsMessage<Own>(testing::StrEq(message)));
  } else {
    EXPECT_ERROR(work(), value, message, fmt::format("(on rank {})", world().size() - 1));
  }
}

TEST(Failures, BadInputOnOneRank) {
  const auto make = [](MatrixShape shape, const Ids& rows, const Ids& columns) {
    return verdict(
        [&] { DistributedMatrix::from_coo(world(), shape, Array(rows), Array(columns)); });
  };
  const std::string where =
      world().size() > 1 ? fmt::format("(on rank {})", world().size() - 1) : "";
  EXPECT_THAT(make({3, 3}, {is_last() ? 3 : 0}, {0}),
              testing::AllOf(HasSubstr("from_coo: "), HasSubstr(where)));
  EXPECT_THAT(make({3, 3}, {0}, Ids(is_last() ? 2 : 1)), HasSubstr("2 columns"));
  EXPECT_THAT(make({3, is_last() ? -1 : 3}, {}, {}), HasSubstr("dimension of -1"));

  const DistributedMatrix a = mpi::generate(world(), "poisson:4");
  const DistributedVector b = spread(ramp(64), a.local_rows());
  EXPECT_THAT(verdict([&] { matmul(a, spread(ramp(5), {0, is_last() ? 5 : 0})); }),
              HasSubstr("length 64, not 5"));
  EXPECT_THAT(verdict([&] { a.with_values(ramp(a.local_nnz() + int{is_last()})); }),
              HasSubstr("with_values"));
  EXPECT_THAT(verdict([&] {
                mpi::solve(spread(tril(generate("poisson:4"), {-1})), b,
                           {.preconditioner = Jacobi()});
              }),
              HasSubstr("row 0"));
  const auto throws = [&](int64_t iterations, double) {
    if (is_last() && iterations == 2) throw Own("enough");
    return true;
  };
  expect_own("enough", [&] { mpi::solve(a, b, {}, {.callback = throws}); });
  const Array weights = ramp(a.local_nnz());
  EXPECT_THAT(
      verdict([&] {
        mpi::pagerank(a.with_values(multiply(weights, is_last() ? -1 : 1)), {.weighted = true});
      }),
      HasSubstr(fmt::format("from vertex {} to", 64 * (world().size() - 1) / world().size())));
  EXPECT_TRUE(mpi::solve(a, b).converged);
}

TEST(Failures, RanksThatDisagreeOnAShape) {
  if (world().size() == 1) GTEST_SKIP() << "needs two ranks";
  const Array none(Ids{});
  EXPECT_THAT(
      verdict([&] { DistributedMatrix::from_coo(world(), {3, is_last() ? 4 : 3}, none, none); }),
      HasSubstr("differ in the shape"));
}

TEST(Failures, RanksThatDisagreeCanGoOn) {
  if (world().size() == 1) GTEST_SKIP() << "needs two ranks";
  const int apart = is_last() ? 2 : 1;
  DistributedMatrix a = mpi::generate(world(), "poisson:4");
  const DistributedVector b = spread(ramp(64), a.local_rows());
  EXPECT_THAT(verdict([&] { mpi::solve(a, b, {}, {.max_iterations = apart + 1}); }),
              HasSubstr("the same calls"));
  const DistributedMatrix other = a.astype(DType::float64);
  const std::complex<double> i(0, 1);
  for (const std::function<void()>& work : std::vector<std::function<void()>>{
           [&] { is_last() ? void(transpose(a)) : void(norm(b)); },
           [&] { matmul(is_last() ? a.T() : a, b); },
           [&] { matmul(a, b, {.alpha = is_last() ? Scalar(i) : Scalar(1)}); },
           [&] { matmul(a, b, {.alpha = apart}); }, [&] { matmul(a, a, {.top_k = apart}); },
           [&] { add(a, a, {.beta = apart}); }, [&] { transpose(is_last() ? a : other); },
           [&] {
             mpi::solve(a, b, {}, {.guess = is_last() ? std::optional(b.local()) : std::nullopt});
           }}) {
    // Before the matrix has plans, and with them.
    a = a.astype(DType::float64);
    for (int turn = 0; turn < 2; ++turn) {
      EXPECT_THAT(verdict(work), HasSubstr("the same calls"));
      EXPECT_EQ(norm(matmul(a, b)), norm(matmul(a, b, {.alpha = -1})));
      matmul(a.T(), b);
    }
  }
}

TEST(Failures, OfAPlanLeaveItsResultWhole) {
  const SparseMatrix whole = generate("poisson:4");
  const DistributedMatrix a = spread(whole);
  const mpi::SpgemmPlan plan(a, a);
  const DistributedMatrix c = plan(a, a);
  const DistributedVector x = spread(ramp(64), c.local_columns());
  matmul(c, x);
  EXPECT_THAT(verdict([&] { plan(a, is_last() ? c : a, {.out = c}); }),
              HasSubstr("another pattern"));
  EXPECT_TRUE(is_part_of(matmul(c, x), matmul(matmul(whole, whole), ramp(64)), 1e-9));
}

TEST(Failures, WithinASeriesLeaveNoRankWaiting) {
  mpi::Group& group = mpi::unwrap(world());
  const auto pass_around = [&](int failing_step) {
    int token = group.rank;
    group.in_series([&] {
      for (int step = 0; step < group.size; ++step) {
        int sent = -1;
        group.attempt([&] {
          if (is_last() && step == failing_step) throw Own("no token");
          sent = token;
        });
        const std::array<detail::Transport::Message, 2> messages{
            {{(group.rank + group.size - 1) % group.size, &token, sizeof token},
             {(group.rank + 1) % group.size, &sent, sizeof sent}}};
        group.exchange({messages.data(), 1}, {&messages[1], 1}, [] {});
      }
    });
    return token;
  };
  expect_own("no token", [&] { world().together([&] { pass_around(0); }); });
  world().together([&] { EXPECT_EQ(pass_around(-1), group.rank); });
}

TEST(Ranks, OneRanksCallbackSetsThePaceOfAll) {
  const DistributedMatrix a = mpi::generate(world(), "poisson:6");
  SolveOptions options;
  if (is_last())
    options = {.callback = [](int64_t, double) { return false; }, .callback_interval = 4};
  EXPECT_EQ(mpi::solve(a, spread(ramp(216), a.local_rows()), {}, options).iterations, 4);
}

TEST(Failures, OfTheProgramsOwnCode) {
  const DistributedMatrix a = mpi::generate(world(), "poisson:3");
  const auto work = [&] {
    if (is_last()) throw Own("no input");
    // Catching the error does not bring the last rank back.
    EXPECT_ERROR(transpose(a), value, "no input");
    transpose(a);
  };
  expect_own("no input", [&] { world().together(work); });
  EXPECT_EQ(transpose(a).nnz(), a.nnz());
}

TEST(Failures, AFileNamesItsLine) {
  const SharedFolder folder;
  std::string body;
  for (int n = 1; n <= 40; ++n) body += fmt::format("{0} {0} 1\n\n", n);
  const auto reading = [&](int promised, const char* last) {
    const auto path = folder.write(
        "a.mtx", fmt::format("%%MatrixMarket matrix coordinate real general\n40 40 {}\n{}{}",
                             promised, body, last));
    return verdict([&] { mpi::read(world(), path); });
  };
  EXPECT_THAT(reading(41, "41 1 1\n"), HasSubstr("line 83"));
  EXPECT_THAT(reading(41, ""), HasSubstr("promises 41 entries, and the file holds 40"));
  EXPECT_THAT(reading(30, ""), HasSubstr("line 63: the size line promises 30"));
  EXPECT_THAT(verdict([&] { mpi::read(world(), folder.path("none.mtx")); }),
              HasSubstr("No such file"));
  EXPECT_THAT(verdict([&] { mpi::write(folder.path("no/a.mtx"), spread(identity(3))); }),
              HasSubstr("no/a.mtx"));
}

/// Each of the last rank's allocations fails in turn, until the work gets through.
TEST(Failures, OfEachAllocation) {
  const SharedFolder folder;
  const auto path = folder.path("a.mtx");
  const SparseMatrix whole = generate("poisson:3");
  const DistributedMatrix stored = spread(whole);
  const DistributedVector x = spread(ramp(27), stored.local_rows());
  mpi::write(path, stored);
  const std::vector<std::function<void(const DistributedMatrix&)>> jobs = {
      [&](const auto&) { mpi::read(world(), path); },
      [&](const auto&) { mpi::generate(world(), "rmat:4"); },
      [&](const auto& a) { add(a, a.T()); },
      [&](const auto& a) { mpi::SpgemmPlan(a, a)(a, a); },
      [&](const auto& a) { mpi::solve(a, x, {.preconditioner = Jacobi()}, {.max_iterations = 2}); },
      [&](const auto& a) {
        mpi::solve(a, x, {.preconditioner = Multigrid{.max_coarse = 2}}, {.max_iterations = 1});
      },
      [&](const auto& a) { mpi::eigsh(a, {.k = 1, .max_iterations = 1}); },
      [&](const auto& a) { mpi::svds(a, {.k = 1, .center = true, .max_iterations = 1}); },
      [&](const auto& a) { mpi::pagerank(a, {.iterations = 2}); },
      [&](const auto& a) { mpi::bfs(a, 0, {.parents = true}); },
      [&](const auto& a) { mpi::components(a); },
  };
  for (const auto& job : jobs) {
    int failures = 0;
    for (std::string said = "?"; !said.empty(); failures += int{!said.empty()}) {
      const DistributedMatrix a = spread(whole);
      int left = failures;
      const auto scarce = [&](int64_t bytes, void*) {
        return left-- > 0 ? std::shared_ptr<void>(std::malloc(bytes + 64), std::free) : nullptr;
      };
      if (is_last()) Device().set_allocator(scarce);
      said = verdict([&] { job(a); });
      Device().set_allocator({});
      EXPECT_THAT(said, testing::AnyOf("", HasSubstr("out of memory")));
      EXPECT_TRUE(is_part_of(matmul(a, x), matmul(whole, ramp(27)), 1e-9));
    }
    EXPECT_GT(failures, 5);
  }
}

}  // namespace
}  // namespace sparsum::test
