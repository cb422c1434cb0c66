#include "gpu/edges/edges.hpp"

#include "gpu/edges/edge_teams.hpp"

namespace sparsum::gpu {
namespace {

bool holds_narrow(const std::optional<Array>& array) { return array && is_narrow(array->dtype()); }

int32_t width_in(const Array& features, const Edges& edges) {
  return static_cast<int32_t>(width_of(features, edges));
}

/// Sets up one of the two programs of attention.
Program for_scores(Program program, const EdgeTeams& teams, const Attention& job) {
  if (teams.chunks() > 1) program.registers(168);
  program.constant("CHUNKS", teams.chunks())
      .constant("ADDITIVE", job.is_additive ? 1 : 0)
      .constant("HAS_BIAS", job.bias ? 1 : 0)
      .constant("DROPS", Dropout(job).bar > 0 ? 1 : 0)
      .parameters("SCORE_PARAMETERS",
                  "i32 depth, i32 width, Real scale, Real slope, GLOBAL const Real* bias, "
                  "GLOBAL const u64* seed, i64 bar, Real boost");
  return program;
}

/// Runs a kernel that has the SCORE_PARAMETERS, the queries, the keys and the values.
template <class... Args>
void walk_scores(const EdgeTeams& teams, const char* kernel, const Edges& edges,
                 const Attention& job, const Args&... args) {
  const Dropout dropout(job);
  const auto real = [&](double x) { return Element::from(x, widened(job.v.dtype())); };
  teams.walk(kernel, 1, width_in(job.q, edges), width_in(job.v, edges), real(job.scale),
             real(job.slope), buffer_of(job.bias), buffer_of(job.seed), dropout.bar,
             real(dropout.boost), buffer_of(job.q), buffer_of(job.k), buffer_of(job.v), args...);
}

/// Teams with the program of attention's gradient. `features` are the arrays beside the job's.
EdgeTeams gradient_teams(const Edges& edges, const Attention& job,
                         const std::array<const Array*, 3>& features, int64_t slot_size) {
  const bool has_keys = !job.is_additive;
  EdgeTeams teams(edges,
                  {&job.v, has_keys ? &job.q : nullptr, has_keys ? &job.k : nullptr, features[0],
                   features[1], features[2]},
                  slot_size);
  Program program{"narrow", "edge_teams", "scores", "attention_gradient"};
  // These are the least budgets with which NVIDIA's compiler keeps the loop in registers.
  program.registers(job.is_additive ? 64 : 96);
  teams.load(for_scores(std::move(program), teams, job));
  return teams;
}

/// The square roots of a degree by which a term is divided, at one `end` of its edge.
int roots_at(Degrees::Of end, const std::optional<Degrees>& degrees) {
  if (!degrees) return 0;
  return degrees->of == end ? 2 : static_cast<int>(degrees->of == Degrees::Of::both);
}

}  // namespace

void aggregate(const Edges& edges, const Aggregation& job) {
  const bool maximizes = job.by != Aggregation::By::sum;
  const int32_t sign = job.by == Aggregation::By::min ? -1 : 1;
  const int64_t pitch = unwrap_any(job.y).shape[1];
  const Array* const operand = job.only ? &job.only->x : nullptr;
  const Array* const extremes = job.only ? &job.only->y : nullptr;
  EdgeTeams teams(edges, {&job.x, &job.y, operand, extremes}, maximizes ? 2 * pitch : pitch);
  teams.load(Program{"narrow", "edge_teams", "aggregate"}
                 .type("Weight", job.weights ? job.weights->dtype() : widened(job.x.dtype()))
                 .constant("HAS_WEIGHTS", job.weights ? 1 : 0)
                 .constant("ROW_ROOTS", roots_at(Degrees::Of::row, job.degrees))
                 .constant("COLUMN_ROOTS", roots_at(Degrees::Of::column, job.degrees))
                 .constant("MAXIMIZES", maximizes ? 1 : 0)
                 .constant("SELECTS", job.only ? 1 : 0));
  teams.walk("aggregate", teams.chunks(), buffer_of(job.weights),
             job.degrees ? buffer_of(job.degrees->offsets) : Buffer{}, buffer_of(job.x),
             width_in(job.x, edges), buffer_of(job.y), sign, buffer_of(job.ties),
             job.only ? buffer_of(*operand) : Buffer{}, job.only ? buffer_of(*extremes) : Buffer{});
  if (!maximizes) return teams.join_sums(0, job.y);
  teams.join("join_extremes", pitch, static_cast<int32_t>(pitch), buffer_of(job.y), sign,
             buffer_of(job.ties));
}

void sample(const Edges& edges, const Sampling& job) {
  const Array* const extremes = job.only ? &job.only->y : nullptr;
  EdgeTeams teams(edges, {&job.left, &job.right, extremes}, 0);
  teams.load(Program{"narrow", "edge_teams", "sample"}.constant("SELECTS", job.only ? 1 : 0));
  teams.walk("sample", 1, buffer_of(job.left), buffer_of(job.right), width_in(job.left, edges),
             buffer_of(job.products), holds_narrow(job.products),
             job.only ? buffer_of(*extremes) : Buffer{}, buffer_of(job.weights),
             holds_narrow(job.weights));
}

void sample_sparse(const WeightedEdges& left, const WeightedEdges& right,
                   const WeightedEdges& products) {
  const auto arrays = [](const WeightedEdges& a) {
    return std::tuple(buffer_of(a.edges.offsets), buffer_of(a.edges.columns),
                      buffer_of(a.edges.order), buffer_of(a.values));
  };
  const Edges& edges = products.edges;
  Module& module = device_of(buffer_of(edges.offsets))
                       .load(Program{"sample_sparse"}
                                 .type("Offset", edges.offsets.dtype())
                                 .type("Real", products.values.dtype()));
  std::apply(
      [&](const auto&... all) {
        module.launch("sample_sparse", threads(edges.columns.size()), all...,
                      static_cast<int32_t>(edges.offsets.size() - 1));
      },
      std::tuple_cat(arrays(left), arrays(right), arrays(products)));
}

void attend(const Edges& edges, const Attention& job, const Attended& result) {
  const bool has_keys = !job.is_additive;
  const int64_t pitch = unwrap_any(job.v).shape[1];
  EdgeTeams teams(edges,
                  {&job.v, &result.out, has_keys ? &job.q : nullptr, has_keys ? &job.k : nullptr},
                  pitch + 2 * edges.heads);
  teams.load(for_scores({"narrow", "edge_teams", "scores", "attention"}, teams, job));
  walk_scores(teams, "attend", edges, job, buffer_of(result.out), buffer_of(result.normalizers));
  teams.join("join_attention", pitch, width_in(job.v, edges), buffer_of(result.out),
             buffer_of(result.normalizers));
}

void summarize(const Edges& edges, const Attention& job, const Attended& result, const Pull& pull) {
  gradient_teams(edges, job, {&result.out, &pull.of_out}, 0)
      .skim("summarize", width_in(job.v, edges), buffer_of(job.q), buffer_of(result.out),
            buffer_of(pull.of_out), buffer_of(result.normalizers), buffer_of(pull.summaries));
}

void differentiate(const Edges& edges, const Edges& transposed, const Attention& job,
                   const Pull& pull, const AttentionGradients& gradients) {
  const int64_t key_size = unwrap_any(job.k).shape[1];
  const EdgeTeams columns = gradient_teams(
      transposed, job, {&pull.of_out, &gradients.v, job.is_additive ? nullptr : &gradients.k},
      key_size + unwrap_any(job.v).shape[1]);
  walk_scores(columns, "differentiate", edges, job, buffer_of(pull.of_out),
              buffer_of(pull.summaries), buffer_of(gradients.k), buffer_of(gradients.v),
              buffer_of(gradients.pairs), buffer_of(gradients.bias), gradients.bias.has_value());
  columns.join_sums(0, gradients.k);
  columns.join_sums(key_size, gradients.v);
  if (!job.is_additive) return;
  const EdgeTeams rows = columns.on(edges);
  rows.skim("sum_pairs", buffer_of(gradients.pairs), buffer_of(gradients.q));
  rows.join_sums(0, gradients.q);
}

}  // namespace sparsum::gpu
