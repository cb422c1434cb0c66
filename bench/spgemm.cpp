#include "spgemm.hpp"

namespace bench {
namespace {

using sparsum::SparseMatrix;

bool is_canonical(const SparseMatrix& c) try {
  SparseMatrix::from_csr(c.shape(), c.offsets(), c.indices(), {}, {.copy = false});
  return true;
} catch (const sparsum::Error&) {
  return false;
}

}  // namespace

Square::Square(const Problem& problem, sparsum::Device device)
    : a(problem.a.to(device)),
      nnz(sparsum::SpgemmPlan::count(a, a)),
      x_(problem.x.slice(0, problem.cols)),
      expected_(std::make_shared<std::vector<double>>(problem.rows)) {
#pragma omp parallel for schedule(dynamic, 4096)
  for (int32_t row = 0; row < problem.rows; ++row) {
    for (int32_t p = problem.offsets[row]; p < problem.offsets[row + 1]; ++p) {
      (*expected_)[row] += problem.values[p] * problem.product[problem.columns[p]];
    }
  }
}

Contender Square::contender(const std::string& who, const std::string& job,
                            std::function<void()> run,
                            const std::function<SparseMatrix()>& result) const {
  // The operand is kept, since peers hold bare pointers into it.
  return {who + " " + job, std::move(run), a.device(), [result, kept = *this] {
            const SparseMatrix c = result();
            return c.nnz() == kept.nnz && is_canonical(c) &&
                   matches(matmul(c, kept.x_.to(c.device())), *kept.expected_);
          }};
}

void enter_sparsum(const std::string& name, const Square& square, Field& field, Json& notes) {
  const SparseMatrix a = square.a;
  const sparsum::Device device = a.device();

  const auto c = std::make_shared<std::optional<SparseMatrix>>();
  const auto whole = [=] {
    c->reset();
    *c = matmul(a, a);
  };

  notes["result_nnz"] = square.nnz;
  device.reset_peak();
  notes[name]["cold_seconds"] = seconds_of(device, whole);
  notes[name]["scratch_bytes"] = device.memory().peak - device.memory().in_use;
  field.push_back(square.contender(name, "whole", whole, [=] { return c->value(); }));

  const sparsum::SpgemmPlan plan(a, a);
  notes[name]["plan_bytes"] = plan.bytes();
  const SparseMatrix out = plan.pattern().astype(sparsum::DType::float64);
  field.push_back(square.contender(
      name, "reuse", [=] { plan(a, a, {.out = out}); }, [=] { return SparseMatrix(out); }));
}

std::vector<Figure> spgemm_figures() {
  const auto megabytes = [](const char* key) {
    return [key](const Json& m) { return m["sparsum"][key].get<double>() / 1e6; };
  };
  return {{"result MB", [](const Json& m) { return 12 * m["result_nnz"].get<double>() / 1e6; }},
          milliseconds("whole", "sparsum whole"),
          {"scratch MB", megabytes("scratch_bytes")},
          milliseconds("reuse", "sparsum reuse"),
          {"plan MB", megabytes("plan_bytes")}};
}

}  // namespace bench
