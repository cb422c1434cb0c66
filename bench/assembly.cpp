#include "assembly.hpp"

#include <bit>
#include <cmath>

namespace bench {
namespace {

using sparsum::Array;
using sparsum::DType;
using sparsum::SparseMatrix;

/// A one-to-one scramble of the numbers of `bits` bits.
uint64_t scramble(uint64_t number, int bits) {
  for (int round = 0; round < 3; ++round) {
    number = (number * 0x9e3779b97f4a7c15U + 1) & (~uint64_t{0} >> (64 - bits));
    number ^= number >> ((bits + 1) / 2);
  }
  return number;
}

/// NaN if a row is not strictly ascending.
double weighted_sum(const SparseMatrix& matrix, bool transposed) {
  const SparseMatrix host = matrix.to({});
  const auto offsets = host.offsets().span<const int32_t>();
  const auto columns = host.indices().span<const int32_t>();
  const auto values = host.values().value().span<const double>();
  const int64_t rows = host.rows();
  long double sum = 0;
#pragma omp parallel for reduction(+ : sum) schedule(dynamic, 4096)
  for (int64_t row = 0; row < rows; ++row) {
    double row_sum = 0;
    for (int32_t p = offsets[row]; p < offsets[row + 1]; ++p) {
      const int64_t column = columns[p];
      const uint64_t position = transposed ? column << 32 | row : row << 32 | column;
      row_sum += values[p] * static_cast<double>(512 + scramble(position, 64) % 1024);
      if (p > offsets[row] && column <= columns[p - 1]) row_sum = NAN;
    }
    sum += row_sum;
  }
  return static_cast<double>(sum);
}

}  // namespace

SparseMatrix host_matrix(sparsum::MatrixShape shape, const int* offsets, const int* columns,
                         const double* values) {
  const size_t nnz = offsets[shape.rows];
  return SparseMatrix::from_csr(shape, Array::borrow(std::span(offsets, shape.rows + 1)),
                                Array::borrow(std::span(columns, nnz)),
                                Array::borrow(std::span(values, nnz)),
                                {.copy = false, .validate = false});
}

Operands::Operands(const Problem& problem, sparsum::Device device)
    : a(problem.a.to(device)),
      transposed(transpose(a)),
      rows(Array::empty({a.nnz()}, DType::int32)),
      columns(Array::empty({a.nnz()}, DType::int32)),
      values(Array::empty({a.nnz()}, DType::float64)),
      weighted_sum_(weighted_sum(problem.a, false)),
      transposed_weighted_sum_(weighted_sum(problem.a, true)) {
  const auto count = static_cast<uint64_t>(a.nnz());
  const auto bits = static_cast<int>(std::bit_width(count));
  auto* const row_of = pointer<int32_t>(rows);
  auto* const column_of = pointer<int32_t>(columns);
  auto* const value_of = pointer<double>(values);
#pragma omp parallel for schedule(dynamic, 4096)
  for (int32_t row = 0; row < problem.rows; ++row) {
    for (int32_t p = problem.offsets[row]; p < problem.offsets[row + 1]; ++p) {
      uint64_t place = scramble(p, bits);
      while (place >= count) place = scramble(place, bits);
      row_of[place] = row;
      column_of[place] = problem.columns[p];
      value_of[place] = problem.values[p];
    }
  }
  for (Array* array : {&rows, &columns, &values}) *array = array->to(device);
}

Contender Operands::contender(const std::string& who, const std::string& job,
                              std::function<void()> run,
                              const std::function<SparseMatrix()>& result) const {
  const double expected = (job == "transpose" ? 0 : weighted_sum_) +
                          (job == "transpose" || job == "add" ? transposed_weighted_sum_ : 0);
  // The operands are kept, since peers hold bare pointers into them.
  return {who + " " + job, std::move(run), a.device(), [=, kept = *this] {
            return std::abs(weighted_sum(result(), false) - expected) <= 1e-13 * expected;
          }};
}

void enter_sparsum(const Operands& operands, Field& field, Json& notes) {
  const auto enter = [&](const char* job, const std::function<SparseMatrix()>& work) {
    const auto result = std::make_shared<std::optional<SparseMatrix>>();
    const auto run = [=] {
      result->reset();
      *result = work();
    };
    notes[std::string(job) + " cold_seconds"] = seconds_of(operands.a.device(), run);
    field.push_back(operands.contender("sparsum", job, run, [=] { return result->value(); }));
  };
  enter("assemble", [o = operands] {
    return SparseMatrix::from_coo(o.a.shape(), o.rows, o.columns, o.values);
  });
  const sparsum::AssemblyPlan plan(operands.a.shape(), operands.rows, operands.columns);
  const SparseMatrix out = plan.pattern().astype(DType::float64);
  enter("refill", [=, values = operands.values] { return plan(values, {.out = out}); });
  enter("transpose", [a = operands.a] { return transpose(a); });
  if (operands.can_add()) enter("add", [o = operands] { return add(o.a, o.transposed); });
}

std::vector<Figure> assembly_figures() {
  std::vector<Figure> figures;
  for (const std::string job : {"assemble", "refill", "transpose", "add"}) {
    figures.push_back(milliseconds(job, "sparsum " + job));
  }
  return figures;
}

std::vector<Comparison> assembly_comparisons(const std::string& peers) {
  return {{"assemble", "sparsum assemble", peers + " assemble"},
          {"refill", "sparsum refill", "sparsum assemble"},
          {"transpose", "sparsum transpose", peers + " transpose"},
          {"add", "sparsum add", peers + " add"}};
}

}  // namespace bench
