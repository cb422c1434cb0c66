#include "solve/dense_reference.hpp"

namespace sparsum::test {
namespace {

TEST_ON(Preconditioners, test_devices());
TEST_ON(LargePreconditioners, test_devices());

std::vector<NamedPreconditioner> all_descriptions() {
  return {Jacobi(),
          Jacobi{3},
          IncompleteLu(),
          IncompleteLu{.fill = 3},
          IncompleteLu{.ordering = "color", .matching = "yes"},
          IncompleteCholesky{.ordering = "rcm"},
          Fsai{2},
          Chebyshev(),
          CompleteLu()};
}

/// Gᴴ D⁻¹ G r, where each row of G solves its block of A for the last unit vector.
Numbers fsai_applied(const Rows& a, const Numbers& r) {
  Numbers z(r.size());
  for (size_t i = 0; i < a.size(); ++i) {
    std::vector<size_t> picks;
    for (size_t j = 0; j <= i; ++j) {
      if (a[i][j] != Number()) picks.push_back(j);
    }
    Rows block(picks.size());
    for (size_t p = 0; p < picks.size(); ++p) {
      for (const size_t j : picks) block[p].push_back(a[picks[p]][j]);
    }
    Numbers unit(picks.size());
    unit.back() = 1;
    const Numbers g = eliminated(block, unit);
    Number share;
    for (size_t p = 0; p < picks.size(); ++p) share += conj(g[p]) * r[picks[p]] / g.back();
    for (size_t p = 0; p < picks.size(); ++p) z[picks[p]] += g[p] * share;
  }
  return z;
}

TEST_P(Preconditioners, AreWhatTheTextbookSays) {
  for (const DType dtype : solver_types(device())) {
    SCOPED_TRACE(name_of(dtype));
    const Rows general = dominant_rows(120, dtype, 1);
    const Rows hermitian = dominant_rows(30, dtype, 2, true);
    const auto expect = [&](const NamedPreconditioner& description, const Rows& rows,
                            const auto& reference) {
      const Numbers r = whole_numbers(std::ssize(rows), dtype, 3);
      const BuiltPreconditioner built(description, matrix_of(rows, dtype, device()));
      EXPECT_TRUE(
          is_close(built(to_array(r, dtype, device())), reference(rows, r), tolerance_for(dtype)))
          << description.specification;
    };
    const auto without_fill = [](const Rows& rows, const Numbers& r) {
      return eliminated(rows, r, false);
    };
    const auto exact = [](const Rows& rows, const Numbers& r) { return eliminated(rows, r); };
    expect(IncompleteLu(), general, without_fill);
    expect(IncompleteCholesky(), hermitian, without_fill);
    expect(Fsai(), hermitian, fsai_applied);
    expect(IncompleteLu{.drop_tolerance = 1e-30, .fill = 100}, general, exact);
    expect(CompleteLu(), general, exact);
    expect(CompleteLu(), hermitian, exact);
  }
}

TEST_P(Preconditioners, SaveIterationsOnADefiniteMatrixOfEitherSign) {
  for (const int sign : {1, -1}) {
    const SparseMatrix a = multiply(generate("poisson:9"), sign).to(device());
    const Array b = to_array(fractions(a.rows(), 1), DType::float64, device());
    const int64_t plain = solve(a, b, {SolverMethod::cg}).iterations;
    for (const auto& [description, share] :
         std::vector<std::pair<NamedPreconditioner, double>>{{IncompleteCholesky(), 0.5},
                                                             {Fsai(), 0.8},
                                                             {Fsai{3}, 0.5},
                                                             {Chebyshev(), 0.5},
                                                             {Chebyshev{12}, 0.25}}) {
      const SolveResult result = solve(a, b, {SolverMethod::cg, description});
      EXPECT_LE(norm(add(matmul(a, result.x), b, {.beta = -1})).item<double>(),
                1e-8 * norm(b).item<double>());
      EXPECT_LE(result.iterations, share * static_cast<double>(plain)) << description.specification;
    }
  }
}

TEST_P(Preconditioners, UpdateTakeColumnsAndWorkInPlace) {
  const SparseMatrix a =
      matrix_of(dominant_rows(30, DType::float64, 4, true), DType::float64, device());
  const SparseMatrix other = apply(a, "i == j ? 3 * x : x");
  const Array r = to_array(fractions(90, 5), DType::float64, device()).reshape({30, 3});
  for (const NamedPreconditioner& description : all_descriptions()) {
    SCOPED_TRACE(description.specification);
    BuiltPreconditioner built(description, a);
    built.update(other);
    const Array z = r.copy();
    built(z, z);
    const BuiltPreconditioner fresh(description, other);
    EXPECT_TRUE(holds(z, to_numbers(fresh(r))));
    EXPECT_TRUE(is_close(fresh(column_of(r, 1)), to_numbers(column_of(z, 1)), 1e-13));
    EXPECT_ERROR(built.update(tril(a)), value, "another pattern");
    const SolveResult result = solve(other, r, {.preconditioner = built});
    EXPECT_TRUE(result);
    EXPECT_EQ(result.preconditioner, built.specification());
  }
}

TEST_P(Preconditioners, CholeskyShiftsWhenItMustAndSaysSo) {
  // Kershaw's matrix is definite, but its last incomplete pivot is −5.
  Rows rows = {{3, -2, 0, 2}, {-2, 3, -2, 0}, {0, -2, 3, -2}, {2, 0, -2, 3}};
  const SparseMatrix a = matrix_of(rows, DType::float64, device());
  const BuiltPreconditioner built = IncompleteCholesky().build(a);
  EXPECT_EQ(built.shift(), 0.256);
  for (size_t i = 0; i < 4; ++i) rows[i][i] *= 1.256;
  const Array b = array<double>({1, 2, 3, 4});
  EXPECT_TRUE(is_close(built(b), eliminated(rows, {1, 2, 3, 4}, false), 1e-12));
  EXPECT_EQ(solve(a, b, {.preconditioner = IncompleteCholesky()}).preconditioner,
            "incomplete_cholesky:shift=0.256");
}

TEST_P(Preconditioners, LuCopesWithZerosOnTheDiagonal) {
  const SparseMatrix swap = matrix_of({{0, 2, 0}, {0, 0, 4}, {8, 0, 0}}, DType::float64, device());
  const Array b = array<double>({4, 12, 8});
  EXPECT_TRUE(holds(IncompleteLu().build(swap)(b), {1, 2, 3}));
  const BuiltPreconditioner unmatched = IncompleteLu{.matching = "no"}.build(swap);
  EXPECT_EQ(unmatched.replaced_pivots(), 3);
  EXPECT_TRUE(is_close(solve(swap, b, {.preconditioner = unmatched}).x, {1, 2, 3}, 1e-12));
}

TEST(PreconditionerLimits, Hold) {
  const SparseMatrix a = generate("poisson:12");
  const BuiltPreconditioner capped = IncompleteLu{.drop_tolerance = 1e-12, .fill = 2.5}.build(a);
  EXPECT_LE(2 * capped.nnz(), 5 * a.nnz());
  EXPECT_GT(capped.nnz(), 2 * a.nnz());
  EXPECT_ERROR(CompleteLu{.memory_limit = 100'000}.build(a), memory, "would have about",
               "1e+05 bytes");
  EXPECT_ERROR(IncompleteLu{.fill = 0.5}.build(a), value, "fill must be 1 or more");
  EXPECT_ERROR(IncompleteLu{.ordering = "best"}.build(a), value, "ordering is one of");
  EXPECT_ERROR(IncompleteLu().build(apply(a, "i == 7 ? x / 0 : x")), value, "row 7", "not finite");
  const SparseMatrix mixed = apply(a, "i == 5 && j == 5 ? -x : x");
  for (const NamedPreconditioner& description :
       std::vector<NamedPreconditioner>{IncompleteCholesky(), Fsai(), Chebyshev()}) {
    EXPECT_ERROR(BuiltPreconditioner(description, mixed), value, "definite", "row 5");
  }
}

TEST_P(LargePreconditioners, HaveTheSameBitsOnAnyThreads) {
  if (takes_a_sample(device())) GTEST_SKIP() << "only the CPU has a thread count";
  const SparseMatrix a =
      apply(generate("poisson:" + std::to_string(sized(24, 8))), "i == j ? x + i % 7 / 7.0 : x")
          .to(device());
  const Array r = to_array(fractions(a.rows(), 1), DType::float64, device());
  for (const NamedPreconditioner& description : all_descriptions()) {
    const Numbers first = to_numbers(BuiltPreconditioner(description, a)(r));
    set_thread_count(5);
    EXPECT_TRUE(holds(BuiltPreconditioner(description, a)(r), first)) << description.specification;
    set_thread_count(0);
  }
}

}  // namespace
}  // namespace sparsum::test
