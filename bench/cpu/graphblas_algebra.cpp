// The jobs of algebra.cpp. GraphBLAS picks its own formats, and every result is finished and
// sorted.
#include "cpu/graphblas.hpp"

namespace bench {
namespace {

using namespace graphblas;  // NOLINT(google-build-using-namespace)
using sparsum::Array;
using sparsum::DType;
using sparsum::SparseVector;

Vector imported_vector(const SparseVector& v, GrB_Type type = GrB_FP64) {
  start();
  Vector vector = new_vector(v.size(), type);
  check(GrB_Vector_build_FP64(vector.get(), pointer<GrB_Index>(v.indices().astype(DType::int64)),
                              pointer<double>(v.values().value().astype(DType::float64)), v.nnz(),
                              nullptr));
  check(GrB_Vector_wait(vector.get(), GrB_MATERIALIZE));
  return vector;
}

Vector imported_vector(const Array& x, GrB_Type type = GrB_FP64) {
  return imported_vector(select(x, "true"), type);
}

SparseVector exported_vector(const Vector& vector, int64_t size) {
  GrB_Index count = 0;
  check(GrB_Vector_nvals(&count, vector.get()));
  const Array indices = Array::empty({static_cast<int64_t>(count)}, DType::int64);
  const Array values = Array::empty({indices.size()}, DType::float64);
  check(GrB_Vector_extractTuples_FP64(pointer<GrB_Index>(indices), pointer<double>(values), &count,
                                      vector.get()));
  return SparseVector::from_coo(size, indices, values);
}

class Entrant {
 public:
  Entrant(int64_t size, const EnterJob& enter) : size_(size), enter_(enter) {}

  void matrix(const char* name, const char* job, GrB_Type type,
              const std::function<GrB_Info(GrB_Matrix)>& work) const {
    const auto c = std::make_shared<Matrix>();
    const auto run = [=, size = size_] {
      GrB_Matrix made = nullptr;
      check(GrB_Matrix_new(&made, type, size, size));
      *c = own(made);
      check(work(made));
      check(GrB_Matrix_wait(made, GrB_MATERIALIZE));
    };
    enter_(name, job, {}, run, [=, size = size_] {
      const Matrix reals = std::exchange(*c, {});
      GrB_Matrix made = nullptr;
      check(GrB_Matrix_new(&made, GrB_FP64, size, size));
      check(GrB_Matrix_apply(made, nullptr, nullptr, GrB_IDENTITY_FP64, reals.get(), nullptr));
      return exported(own(made), {size, size});
    });
  }

  void vector(const char* name, const char* job, const std::function<GrB_Info(GrB_Vector)>& work,
              GrB_Type type = GrB_FP64, bool is_dense = false) const {
    const auto w = std::make_shared<Vector>();
    const auto run = [=, size = size_] {
      *w = new_vector(size, type);
      check(work(w->get()));
      check(GrB_Vector_wait(w->get(), GrB_MATERIALIZE));
    };
    enter_(name, job, {}, run, [=, size = size_]() -> sparsum::Container {
      SparseVector result = exported_vector(*w, size);
      if (is_dense) return to_dense(result);
      return result;
    });
  }

  void total(const std::function<GrB_Info(double*)>& work) const {
    const Array sum = Array::full({1}, 0, DType::float64);
    enter_(
        "graphblas", "reduce", {}, [=] { check(work(pointer<double>(sum))); },
        [=] { return Array(sum); });
  }

 private:
  int64_t size_;
  const EnterJob& enter_;
};

constexpr const char* plain = "graphblas";

void enter_graph_jobs(const AlgebraOperands& operands, const Entrant& jobs) {
  const Matrix a = imported(std::get<sparsum::SparseMatrix>(operands.a));
  const Matrix b = imported(std::get<sparsum::SparseMatrix>(operands.b));
  jobs.matrix(plain, "add", GrB_FP64, [=](GrB_Matrix c) {
    return GrB_Matrix_eWiseAdd_BinaryOp(c, nullptr, nullptr, GrB_PLUS_FP64, a.get(), b.get(),
                                        nullptr);
  });
  jobs.matrix(plain, "multiply", GrB_FP64, [=](GrB_Matrix c) {
    return GrB_Matrix_eWiseMult_BinaryOp(c, nullptr, nullptr, GrB_TIMES_FP64, a.get(), b.get(),
                                         nullptr);
  });
  jobs.matrix(plain, "apply", GrB_FP64, [=](GrB_Matrix c) {
    return GrB_Matrix_apply(c, nullptr, nullptr, GrB_AINV_FP64, a.get(), nullptr);
  });
  jobs.matrix(plain, "select", GrB_FP64, [=](GrB_Matrix c) {
    return GrB_Matrix_select_FP64(c, nullptr, nullptr, GrB_VALUEGT_FP64, a.get(), 128, nullptr);
  });
  jobs.total([=](double* sum) {
    return GrB_Matrix_reduce_FP64(sum, nullptr, GrB_PLUS_MONOID_FP64, a.get(), nullptr);
  });
  jobs.vector(
      plain, "by row",
      [=](GrB_Vector w) {
        return GrB_Matrix_reduce_Monoid(w, nullptr, nullptr, GrB_PLUS_MONOID_FP64, a.get(),
                                        nullptr);
      },
      GrB_FP64, true);

  // The graph is symmetric, so GraphBLAS may take either A · Aᵀ by dots or A · A by rows.
  for (const auto& [name, way] :
       {std::pair{"graphblas dots:", GrB_DESC_ST1}, {"graphblas rows:", GrB_DESC_S}}) {
    jobs.matrix(name, "pair", GrB_INT64, [a, way = way](GrB_Matrix c) {
      return GrB_mxm(c, a.get(), nullptr, GxB_PLUS_PAIR_INT64, a.get(), a.get(), way);
    });
    jobs.matrix(name, "times", GrB_FP64, [a, way = way](GrB_Matrix c) {
      return GrB_mxm(c, a.get(), nullptr, GrB_PLUS_TIMES_SEMIRING_FP64, a.get(), a.get(), way);
    });
  }
  const Vector mask = imported_vector(operands.allowed, GrB_BOOL);
  const auto step = [&](const char* job, int front, GrB_Semiring semiring, GrB_Type type) {
    const Vector v = imported_vector(operands.fronts[front]);
    jobs.vector(
        "graphblas push:", job,
        [=](GrB_Vector w) {
          return GrB_vxm(w, mask.get(), nullptr, semiring, v.get(), a.get(), nullptr);
        },
        type);
    jobs.vector(
        "graphblas pull:", job,
        [=](GrB_Vector w) {
          return GrB_mxv(w, mask.get(), nullptr, semiring, a.get(), v.get(), nullptr);
        },
        type);
  };
  step("push", 1, GrB_MIN_PLUS_SEMIRING_FP64, GrB_FP64);
  step("pull", 2, GxB_ANY_PAIR_BOOL, GrB_BOOL);
}

void enter_vector_jobs(const AlgebraOperands& operands, const Entrant& jobs,
                       const EnterJob& enter) {
  const auto& first = std::get<SparseVector>(operands.a);
  const Vector a = imported_vector(first);
  const Vector b = imported_vector(std::get<SparseVector>(operands.b));
  jobs.vector(plain, "add", [=](GrB_Vector w) {
    return GrB_Vector_eWiseAdd_BinaryOp(w, nullptr, nullptr, GrB_PLUS_FP64, a.get(), b.get(),
                                        nullptr);
  });
  jobs.vector(plain, "multiply", [=](GrB_Vector w) {
    return GrB_Vector_eWiseMult_BinaryOp(w, nullptr, nullptr, GrB_TIMES_FP64, a.get(), b.get(),
                                         nullptr);
  });
  jobs.vector(plain, "apply", [=](GrB_Vector w) {
    return GrB_Vector_apply(w, nullptr, nullptr, GrB_AINV_FP64, a.get(), nullptr);
  });
  jobs.vector(plain, "select", [=](GrB_Vector w) {
    return GrB_Vector_select_FP64(w, nullptr, nullptr, GrB_VALUEGT_FP64, a.get(), 128, nullptr);
  });
  jobs.total([=](double* sum) {
    return GrB_Vector_reduce_FP64(sum, nullptr, GrB_PLUS_MONOID_FP64, a.get(), nullptr);
  });
  const Vector y = imported_vector(operands.dense);
  const auto assign = [=, size = first.size()] {
    check(GrB_Vector_assign_FP64(y.get(), a.get(), nullptr, 7, GrB_ALL, size, GrB_DESC_S));
    check(GrB_Vector_wait(y.get(), GrB_MATERIALIZE));
  };
  enter(plain, "assign", {}, assign, [=] { return to_dense(exported_vector(y, first.size())); });
}

}  // namespace

void enter_graphblas(const AlgebraOperands& operands, const EnterJob& enter) {
  const Entrant jobs(operands.dense.size(), enter);
  operands.fronts.empty() ? enter_vector_jobs(operands, jobs, enter)
                          : enter_graph_jobs(operands, jobs);
}

}  // namespace bench
