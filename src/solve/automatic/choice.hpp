// Chooses among the approaches and the direct solver. Each has an estimated cost, and the cheapest
// runs. It is given up when it has cost a fair part of the next cheapest, and its own progress says
// that finishing would cost more than that one. Its estimate then rises, and the cheapest runs
// again.
#pragma once

#include "solve/automatic/approaches.hpp"
#include "solve/columns.hpp"
#include "solve/direct/direct.hpp"

namespace sparsum::krylov {

/// What is known of the ways to solve with one matrix. It lasts from one solve to the next. If the
/// system is spread over processes, every call is collective and the direct solver is left out.
class Choice {
 public:
  /// An index into `approaches`, or `direct_option`.
  using Option = size_t;
  static constexpr Option direct_option = SIZE_MAX;

  Choice(System system, SparseMatrix source, std::shared_ptr<Analyses> analyses);

  const System& system() const { return system_; }
  const SparseMatrix& source() const { return source_; }
  const Scale& scale() const { return scale_; }
  const Traits& traits();
  /// Whether the matrix is so small that the direct solver costs next to nothing.
  bool is_tiny();

  /// Returns the option to try next on so many columns, if one is left.
  std::optional<Option> cheapest(int64_t width);
  /// Builds the option's engine, unless it was the last to be built. If the preconditioner cannot
  /// be built, drops the option and returns null.
  ColumnEngine* engine_for(Option option);
  /// The system with complete factors that are shifted, which suit a singular matrix.
  std::optional<System> with_shifted_factors();

  /// Decides whether a running approach is worth continuing, and raises its estimate if it is not.
  bool is_worth_continuing(Option option, int64_t width, std::span<const double> history,
                           double goal);
  void drop(Option option, StopReason reason);
  /// Begins a solve. Options that failed on another b become the last resort.
  void reopen();
  /// Forgets what the attempts so far have shown, and the analysis that they may have left
  /// unfinished.
  void start_afresh();

  /// Sentences that say why options could not be built.
  const std::string& refusals() const { return record_.refusals; }

 private:
  struct Record {
    /// The iterations that CG with Jacobi would need, as a multiple of the cube root of the order.
    double hardness = usual_hardness;
    /// The estimated iterations of each approach that has run. Infinity stands for a failure.
    std::map<Option, double> iterations;
    bool cg_has_failed = false;
    std::string refusals;
  };

  double cost_of(Option option, double width, double hardness);
  /// The cheapest option but one, if its cost is below `bound`.
  std::optional<Option> cheapest_below(double bound, std::optional<Option> except, double width,
                                       double hardness);
  /// Runs a step that may refuse the matrix. If it does, drops the option and returns false.
  bool tries(Option option, FunctionRef<void()> step);
  void analyse_direct();

  System system_;
  SparseMatrix source_;
  std::shared_ptr<Analyses> analyses_;
  Scale scale_;
  std::optional<Traits> traits_;
  std::optional<Direct> direct_;
  Record record_;
  std::optional<Option> built_;
  std::optional<ColumnEngine> engine_;
};

}  // namespace sparsum::krylov
