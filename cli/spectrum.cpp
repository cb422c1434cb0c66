#include "spectrum.hpp"

#include <fmt/format.h>

namespace sparsum::cli {
namespace {

/// A matrix counts as Hermitian if each row differs from its column by at most this share.
constexpr double asymmetry_of_rounding = 1e-12;

bool is_hermitian(const SparseMatrix& a) {
  if (a.rows() != a.cols()) return false;
  const SparseMatrix wide = a.astype(is_complex(a) ? DType::complex128 : DType::float64);
  const auto sizes = norm(wide, {.per = Per::row}).to_vector<double>();
  const auto errors =
      norm(add(wide, wide.H(), {.beta = -1}), {.per = Per::row}).to_vector<double>();
  return std::ranges::equal(errors, sizes, [](double error, double size) {
    return !(error > asymmetry_of_rounding * size);
  });
}

/// The report's head, and a row for each value. `notes` has a further text for each row, or is
/// empty.
template <class Result>
Report report_of(const char* command, const SpectrumRun& run, const Result& result,
                 std::string method, const std::vector<std::string>& notes) {
  const auto values = result.values.template to_vector<std::complex<double>>();
  const auto residuals = result.residuals.template to_vector<double>();
  Report report{.json = {{"device", run.device.name()},
                         {"dtype", name_of(run.dtype)},
                         {"method", result.method},
                         {"converged", result.converged},
                         {"iterations", result.iterations},
                         {"values", result.values.template to_vector<double>()},
                         {"residuals", residuals},
                         {"seconds", run.seconds}},
                .rows = {{"matrix", run.matrix},
                         {"method", fmt::format("{} in {}", method, name_of(run.dtype))},
                         {"device", describe(run.device)},
                         {"converged", result.converged ? "yes" : "no"},
                         {"iterations", grouped(result.iterations)},
                         {"time", in_seconds(run.seconds)}}};
  const bool has_two_parts = is_complex(result.values.dtype());
  const int digits = run.dtype == DType::float32 || run.dtype == DType::complex64 ? 6 : 10;
  for (size_t n = 0; n < values.size(); ++n) {
    std::string text = fmt::format("{:< #17.{}g}", values[n].real(), digits);
    if (has_two_parts) {
      report.json["imaginary_parts"].push_back(values[n].imag());
      text += fmt::format(" {:<18}", fmt::format("{:+#.{}g}i", values[n].imag(), digits));
    }
    report.rows.push_back(
        {n == 0 ? "values" : "",
         fmt::format("{}  residual {:.1e}{}", text, residuals[n], notes.empty() ? "" : notes[n])});
  }
  if (result.converged) return report;
  report.json["message"] = result.message;
  report.failure = fmt::format("{} did not converge. {}", command, result.message);
  return report;
}

/// `whole` runs on every process if the output is wanted.
void write_part(Report& report, const char* name, const Output& output,
                const std::function<std::optional<Array>()>& whole) {
  if (!output.is_wanted()) return;
  const std::optional<Array> array = whole();
  if (!array || !keeps_solution(output, report)) return;
  output.write(*array);
  report.rows.push_back({fmt::format("{} written to", name), output.shown()});
}

/// Every process has all the values, so an array without rows serves to find the one that writes.
void write_values(Report& report, const Output& output, const SpectrumRun& run,
                  const Array& values) {
  write_part(report, "values", output, [&] {
    return run.whole(Array::empty({0, 0}, values.dtype())) ? std::optional(values) : std::nullopt;
  });
}

}  // namespace

EigenOptions EigsArguments::options_for(DType type, int64_t rows,
                                        std::pair<int64_t, int64_t> own) const {
  EigenOptions result = options;
  result.dtype = type;
  if (near) result.near = *near;
  if (const auto named = named_preconditioner("eigs", rows, own)) result.preconditioner = *named;
  return result;
}

void reserve_all(const std::vector<const Output*>& outputs) {
  for (size_t n = 0; n < outputs.size(); ++n) {
    outputs[n]->reserve(Form::dense);
    for (size_t earlier = 0; earlier < n; ++earlier)
      outputs[earlier]->require_apart_from(*outputs[n]);
  }
}

Report conclude(const EigsArguments& arguments, const SpectrumRun& run, const EigenResult& result) {
  const bool is_plain = result.preconditioner == "none";
  Report report =
      report_of("eigs", run, result,
                is_plain ? result.method : result.method + " with " + result.preconditioner, {});
  report.json["preconditioner"] = result.preconditioner;
  write_values(report, arguments.values_output, run, result.values);
  write_part(report, "vectors", arguments.output, [&] { return run.whole(result.vectors); });
  return report;
}

Report conclude(const SvdArguments& arguments, const SpectrumRun& run, const SvdResult& result) {
  std::vector<double> ratios;
  std::vector<std::string> notes;
  if (result.explained_variance_ratio)
    ratios = result.explained_variance_ratio->to_vector<double>();
  notes.reserve(ratios.size());
  for (const double ratio : ratios)
    notes.push_back(fmt::format(", {:.3g}% of the variance", 100 * ratio));
  Report report = report_of("svd", run, result, result.method, notes);
  if (result.explained_variance) {
    report.json["explained_variance"] = result.explained_variance->to_vector<double>();
    report.json["explained_variance_ratio"] = ratios;
  }
  write_values(report, arguments.values_output, run, result.values);
  write_part(report, "U", arguments.output, [&] { return run.whole(result.u); });
  write_part(report, "V^H", arguments.vt_output, [&] {
    const std::optional<Array> v = run.whole(result.vt.T());
    return v ? std::optional(v->T()) : std::nullopt;
  });
  write_part(report, "scores", arguments.scores_output,
             [&] { return run.whole(multiply(result.u, result.values.to(run.device))); });
  return report;
}

Report eigenvalues(const EigsArguments& arguments) {
  const Device device = arguments.prepare();
  reserve_all(arguments.outputs());
  const SparseMatrix given = arguments.a.matrix();
  const auto mass =
      arguments.mass.name.empty() ? std::nullopt : std::optional(arguments.mass.matrix());
  SpectrumRun run{describe(given), device,
                  arguments.type_for("eigs", is_complex(given) || (mass && is_complex(*mass)))};
  const bool takes_eigsh = mass || is_hermitian(given);
  if (!takes_eigsh) run.matrix += ", not symmetric";
  if (!takes_eigsh || is_complex(run.dtype)) arguments.output.reserve(Form::complex_dense);
  if (!takes_eigsh) arguments.values_output.reserve(Form::complex_dense);
  const SparseMatrix a = ready_on(device, given, run.dtype);
  EigenOptions options = arguments.options_for(run.dtype, a.rows(), {0, a.rows()});
  if (mass) options.mass = ready_on(device, *mass, run.dtype);

  std::optional<EigenResult> result;
  run.seconds = timed(device, [&] {
    const Activity activity("finding eigenvalues on " + device.name(), device);
    result = takes_eigsh ? eigsh(a, options) : eigs(a, options);
  });
  return conclude(arguments, run, result.value());
}

Report singular_values(const SvdArguments& arguments) {
  const Device device = arguments.prepare();
  reserve_all(arguments.outputs());
  const SparseMatrix given = arguments.a.view(arguments.a.matrix());
  SpectrumRun run{describe(given), device, arguments.type_for("svd", is_complex(given))};
  for (const Output* const output :
       {&arguments.output, &arguments.vt_output, &arguments.scores_output})
    output->reserve(is_complex(run.dtype) ? Form::complex_dense : Form::dense);
  const SparseMatrix a = ready_on(device, given, run.dtype);
  SvdOptions options = arguments.options;
  options.dtype = run.dtype;

  std::optional<SvdResult> result;
  run.seconds = timed(device, [&] {
    const Activity activity("finding singular values on " + device.name(), device);
    result = svds(a, options);
  });
  return conclude(arguments, run, result.value());
}

}  // namespace sparsum::cli
