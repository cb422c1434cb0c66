// The commands `eigs` and `svd`, and the parts of them that sparsum-mpi shares.
#pragma once

#include "commands.hpp"

namespace sparsum::cli {

struct SpectrumArguments : ResultArguments {
  MatrixArgument a;
  Output values_output;
};

struct EigsArguments : SpectrumArguments, PreconditionerArguments {
  std::vector<const Output*> outputs() const { return {&output, &values_output}; }
  /// The options without the mass matrix.
  EigenOptions options_for(DType type, int64_t rows, std::pair<int64_t, int64_t> own) const;

  Input mass;
  std::optional<double> near;
  EigenOptions options;
};

struct SvdArguments : SpectrumArguments {
  std::vector<const Output*> outputs() const {
    return {&output, &values_output, &vt_output, &scores_output};
  }

  Output vt_output;
  Output scores_output;
  SvdOptions options;
};

/// Fails unless each output can be written, and all are different files.
void reserve_all(const std::vector<const Output*>& outputs);

/// What a report says beside the result.
struct SpectrumRun {
  std::string matrix;
  Device device;
  DType dtype;
  double seconds = 0;
  /// Given this process's rows of an array, it returns the whole one, or nothing if another process
  /// does the writing.
  std::function<std::optional<Array>(const Array&)> whole = [](const Array& x) { return x; };
};

/// Both write the outputs, and return the report.
Report conclude(const EigsArguments& arguments, const SpectrumRun& run, const EigenResult& result);
Report conclude(const SvdArguments& arguments, const SpectrumRun& run, const SvdResult& result);

Report eigenvalues(const EigsArguments& arguments);
Report singular_values(const SvdArguments& arguments);

}  // namespace sparsum::cli
