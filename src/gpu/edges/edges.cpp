#include "gpu/edges/edges.hpp"

#include "gpu/edges/edge_teams.hpp"

namespace sparsum::gpu {
namespace {

bool holds_narrow(const std::optional<Array>& array) { return array && is_narrow(array->dtype()); }

int32_t width_in(const Array& features, const Edges& edges) {
  return static_cast<int32_t>(width_of(features, edges));
}

/// Loads one of the two programs of attention, and runs its kernel on each piece.
template <class... Args>
void walk_scores(EdgeTeams& teams, Program program, const char* kernel, const Edges& edges,
                 const Attention& job, const Args&... args) {
  const Dropout dropout(job);
  if (teams.chunks() > 1) program.registers(168);
  teams.load(program.constant("CHUNKS", teams.chunks())
                 .constant("ADDITIVE", job.is_additive ? 1 : 0)
                 .constant("HAS_BIAS", job.bias ? 1 : 0)
                 .constant("DROPS", dropout.bar > 0 ? 1 : 0)
                 .parameters("SCORE_PARAMETERS",
                             "i32 depth, i32 width, Real scale, Real slope, GLOBAL const Real* "
                             "bias, GLOBAL const u64* seed, i64 bar, Real boost"));
  const auto real = [&](double x) { return Element::from(x, widened(job.v.dtype())); };
  teams.walk(kernel, 1, width_in(job.q, edges), width_in(job.v, edges), real(job.scale),
             real(job.slope), buffer_of(job.bias), buffer_of(job.seed), dropout.bar,
             real(dropout.boost), args...);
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
                 .constant("MAXIMIZES", maximizes ? 1 : 0)
                 .constant("SELECTS", job.only ? 1 : 0));
  teams.walk("aggregate", teams.chunks(), buffer_of(job.weights), buffer_of(job.x),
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

void attend(const Edges& edges, const Attention& job) {
  const bool has_keys = !job.is_additive;
  const int64_t pitch = unwrap_any(job.v).shape[1];
  EdgeTeams teams(edges,
                  {&job.v, &job.out, has_keys ? &job.q : nullptr, has_keys ? &job.k : nullptr},
                  pitch + 2 * edges.heads);
  walk_scores(teams, Program{"narrow", "edge_teams", "scores", "attention"}, "attend", edges, job,
              buffer_of(job.q), buffer_of(job.k), buffer_of(job.v), buffer_of(job.out),
              buffer_of(job.normalizers));
  teams.join("join_attention", pitch, width_in(job.v, edges), buffer_of(job.out),
             buffer_of(job.normalizers));
}

void differentiate(const Edges& edges, const AttentionPass& pass) {
  const Attention& job = pass.job;
  const auto keys = [&](const Array& array) { return job.is_additive ? nullptr : &array; };
  const Array* const of_values = pass.is_by_columns ? &*pass.further_gradient : nullptr;
  const int64_t scoring_size = unwrap_any(job.q).shape[1];
  EdgeTeams teams(edges,
                  {&pass.own_carried, &pass.other_carried, &job.out, of_values, keys(job.q),
                   keys(job.k), keys(pass.scoring_gradient)},
                  scoring_size + (pass.is_by_columns ? unwrap_any(job.v).shape[1] : 0));
  Program program{"narrow", "edge_teams", "scores", "attention_gradient"};
  program.constant("BY_COLUMNS", pass.is_by_columns ? 1 : 0);
  // These are the least budgets with which NVIDIA's compiler keeps the loop in registers.
  if (pass.is_by_columns) program.registers(job.is_additive ? 80 : 96);
  walk_scores(teams, program, "differentiate", edges, job, buffer_of(pass.own_scoring),
              buffer_of(pass.own_carried), buffer_of(pass.other_scoring),
              buffer_of(pass.other_carried), buffer_of(job.out), buffer_of(job.normalizers),
              buffer_of(pass.deltas), buffer_of(pass.scoring_gradient),
              buffer_of(pass.further_gradient), pass.further_gradient.has_value());
  teams.join_sums(0, pass.scoring_gradient);
  if (pass.is_by_columns) teams.join_sums(scoring_size, *of_values);
}

}  // namespace sparsum::gpu
