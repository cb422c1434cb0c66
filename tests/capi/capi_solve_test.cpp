// The solvers through the C interface.
#include <thread>

#include "capi/capi_support.hpp"

namespace sparsum::test {
namespace {

TEST_THROUGH_C(CSolvers);

const Table definite = {{4, 1, 0}, {1, 3, 1}, {0, 1, 2}};
const Reals right_side = {6, 10, 8};

auto is_near(const Reals& expected) {
  return testing::Pointwise(testing::DoubleNear(1e-7), expected);
}

sparsum_linear_operator as_matrix(const sparsum_matrix* a) {
  auto op = sized<sparsum_linear_operator>();
  op.matrix = a;
  return op;
}

sparsum_linear_operator as_function(sparsum_matrix* a) {
  const auto multiply = [](const sparsum_array* x, sparsum_array* y, void* matrix) {
    auto options = sized<sparsum_matmul_options>();
    options.out = y;
    return sparsum_matmul_sparse_dense(static_cast<sparsum_matrix*>(matrix), x, &options, nullptr);
  };
  auto op = sized<sparsum_linear_operator>();
  op.apply = multiply;
  op.context = a;
  return op;
}

TEST_P(CSolvers, EigenvaluesOfAFunction) {
  const CMatrix a = sparse(definite);
  const sparsum_linear_operator op = as_function(a);
  auto options = sized<sparsum_eigen_options>();
  auto info = sized<sparsum_eigen_info>();
  CArray values;
  CArray vectors;
  options.k = 2;
  options.which = SPARSUM_WHICH_SMALLEST;
  EXPECT_STATUS(sparsum_eigsh(&op, &options, &info, values.out(), nullptr), VALUE, "size");
  options.order = 3;
  options.device = here();
  OK(sparsum_eigsh(&op, &options, &info, values.out(), vectors.out()));
  EXPECT_EQ(info.converged, 1);
  EXPECT_LT(info.residuals[1], 1e-12);
  EXPECT_THAT(elements_of(values), is_near({3 - std::sqrt(3.0), 3}));
  EXPECT_EQ(elements_of(vectors).size(), 6);
}

TEST_P(CSolvers, EachMethodAndKindOfOperator) {
  const CMatrix a = sparse(definite);
  CSpmvPlan plan;
  OK(sparsum_spmv_plan_create(a, nullptr, plan.out()));
  auto as_plan = sized<sparsum_linear_operator>();
  as_plan.plan = plan;
  const std::array<sparsum_linear_operator, 3> forms = {as_matrix(a), as_plan, as_function(a)};
  for (const int method : {SPARSUM_METHOD_CG, SPARSUM_METHOD_BICGSTAB, SPARSUM_METHOD_GMRES}) {
    const sparsum_solver_options how{sizeof how, method, nullptr, 0, 0, 0};
    auto info = sized<sparsum_solve_info>();
    CArray x;
    OK(sparsum_solve(&forms[method], dense(right_side), &how, nullptr, &info, x.out()));
    EXPECT_EQ((Integers{info.converged, info.reason}), (Integers{1, SPARSUM_STOP_CONVERGED}));
    EXPECT_LT(info.residual, 1e-6);
    EXPECT_THAT(elements_of(x), is_near({1, 2, 3}));
  }
}

TEST_P(CSolvers, BuildAPreconditionerFromItsSpecification) {
  const CMatrix a = sparse({{0, 1, 0}, {1, 0, 0}, {0, 0, 8}});
  const CArray b = dense(right_side);
  const auto matrix = as_matrix(a);
  auto named = sized<sparsum_linear_operator>();
  const sparsum_solver_options how{sizeof how, SPARSUM_METHOD_GMRES, &named, 0, 0, 0};
  auto info = sized<sparsum_solve_info>();
  CArray x;
  named.specification = "jacobi:block_size=2";
  OK(sparsum_solve(&matrix, b, &how, nullptr, &info, x.out()));
  EXPECT_EQ(info.iterations, 1);
  EXPECT_THAT(elements_of(x), is_near({10, 6, 1}));

  named.specification = "jacobi";
  EXPECT_STATUS(sparsum_solve(&matrix, b, &how, nullptr, &info, x.out()), VALUE, "row 0 has none");
  ASSERT_NE(sparsum_last_error_index(), nullptr);
  EXPECT_EQ(*sparsum_last_error_index(), 0);
  named.specification = "jacobi:block_size=0";
  EXPECT_STATUS(sparsum_solve(&matrix, b, &how, nullptr, &info, x.out()), VALUE, "1 or more");
  EXPECT_STREQ(sparsum_last_error_option(), "block_size");
  EXPECT_EQ(sparsum_last_error_index(), nullptr);
  EXPECT_STATUS(sparsum_solve(&named, b, nullptr, nullptr, &info, x.out()), VALUE, "specification");
}

TEST_P(CSolvers, ExactPreconditionersTakeOneIteration) {
  const CMatrix a = sparse({{2, 0, 0}, {0, 4, 0}, {0, 0, 8}});
  const CMatrix inverse = sparse({{0.5, 0, 0}, {0, 0.25, 0}, {0, 0, 0.125}});
  const CMatrix next = sparse({{1, 0, 0}, {0, 2, 0}, {0, 0, 16}});
  const CArray b = dense(right_side);
  const auto first = as_matrix(a);
  const auto second = as_function(next);
  const auto blocks = as_matrix(next);
  const auto function = as_function(inverse);
  const sparsum_solver_options how{sizeof how, SPARSUM_METHOD_CG, &function, 0, 0, 0};
  Owned<sparsum_solver, sparsum_solver_free> solver;
  auto info = sized<sparsum_solve_info>();
  CArray x;
  OK(sparsum_solver_create(&first, &how, solver.out()));
  OK(sparsum_solver_run(solver, b, nullptr, &info, x.out()));
  EXPECT_EQ(info.iterations, 1);
  EXPECT_THAT(elements_of(x), is_near({3, 2.5, 1}));

  OK(sparsum_solver_update(solver, &second, &blocks, 1));
  auto options = sized<sparsum_solve_options>();
  options.out = x;
  OK(sparsum_solver_run(solver, b, &options, &info, nullptr));
  EXPECT_EQ(info.iterations, 1);
  EXPECT_THAT(elements_of(x), is_near({6, 5, 0.5}));
  options.guess = x;
  OK(sparsum_solver_run(solver, b, &options, &info, nullptr));
  EXPECT_EQ(info.iterations, 0);
  EXPECT_STATUS(sparsum_solver_update(solver, &second, &second, 1), VALUE, "from a matrix");
}

TEST_P(CSolvers, StopWhenTold) {
  const CMatrix a = sparse(definite);
  const CArray b = dense(right_side);
  const auto matrix = as_function(a);
  auto info = sized<sparsum_solve_info>();
  CArray x;
  const auto stop = [&](const sparsum_solve_options& options) {
    EXPECT_OK(sparsum_solve(&matrix, b, nullptr, &options, &info, x.out()));
    return Integers{info.reason, info.iterations};
  };
  auto options = sized<sparsum_solve_options>();
  options.max_iterations = 1;
  EXPECT_EQ(stop(options), (Integers{SPARSUM_STOP_ITERATION_LIMIT, 1}));
  const double half = 0.5;
  options.rtol = &half;
  EXPECT_EQ(stop(options), (Integers{SPARSUM_STOP_CONVERGED, 1}));

  double seen = 0;
  options = sized<sparsum_solve_options>();
  options.context = &seen;
  options.callback = [](int64_t iterations, double residual, void* context) {
    *static_cast<double*>(context) = residual;
    return iterations == 2 ? 1 : 0;
  };
  EXPECT_EQ(stop(options), (Integers{SPARSUM_STOP_CALLBACK, 2}));
  EXPECT_NEAR(seen, info.residual, 1e-12);
}

TEST_P(CSolvers, MultigridTakesItsVectors) {
  const CMatrix a = sparse(definite);
  const CArray b = dense(right_side);
  const auto op = as_matrix(a);
  auto inverse = sized<sparsum_linear_operator>();
  inverse.specification = "multigrid";
  inverse.near_null = b;
  const sparsum_solver_options how{sizeof how, 0, &inverse, 0, 0, 0};
  auto info = sized<sparsum_solve_info>();
  CArray x;
  OK(sparsum_solve(&op, b, &how, nullptr, &info, x.out()));
  EXPECT_EQ(info.converged, 1);
  EXPECT_THAT(info.hierarchy, testing::HasSubstr("operator complexity 1.00"));
  inverse.coordinates = b;
  EXPECT_STATUS(sparsum_solve(&op, b, &how, nullptr, &info, x.out()), VALUE, "not both");
}

TEST_P(CSolvers, FailuresLeaveTheOutputs) {
  const CMatrix a = sparse(definite);
  const CArray b = dense(right_side);
  sparsum_solve_info info{sizeof info, -1, -1, -1, -1, -1, -1, nullptr, nullptr, nullptr, nullptr};
  CArray x;
  auto op = as_function(a);
  op.apply = [](const sparsum_array*, sparsum_array*, void*) { return 42; };
  EXPECT_STATUS(sparsum_solve(&op, b, nullptr, nullptr, &info, x.out()), CALLBACK,
                "operator returned 42");
  op.apply = [](const sparsum_array*, sparsum_array*, void*) -> int32_t {
    throw std::logic_error("thrown");
  };
  EXPECT_STATUS(sparsum_solve(&op, b, nullptr, nullptr, &info, x.out()), INTERNAL, "thrown");
  op.matrix = a;
  EXPECT_STATUS(sparsum_solve(&op, b, nullptr, nullptr, &info, x.out()), VALUE, "just one of");
  op = as_matrix(a);
  const sparsum_solver_options how{sizeof how, 3, nullptr, 0, 0, 0};
  EXPECT_STATUS(sparsum_solve(&op, b, &how, nullptr, &info, x.out()), VALUE, "method is 3");

  op = as_function(a);
  // The check is due only once some time has passed.
  auto slow = sized<sparsum_solve_options>();
  slow.callback = [](int64_t, double, void*) {
    std::this_thread::sleep_for(std::chrono::milliseconds(60));
    return 0;
  };
  sparsum_set_interrupt([](void*) { return 1; }, nullptr);
  EXPECT_STATUS(sparsum_solve(&op, b, nullptr, &slow, &info, x.out()), CALLBACK, "interrupted");
  sparsum_set_interrupt(nullptr, nullptr);
  EXPECT_EQ(info.iterations, -1);
  EXPECT_EQ(x, nullptr);
}

}  // namespace
}  // namespace sparsum::test
