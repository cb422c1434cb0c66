#include "sparsum/eigen.hpp"

#include "operators.hpp"

namespace sparsum::capi {
namespace {

static_assert(static_cast<int>(Which::smallest) == SPARSUM_WHICH_SMALLEST);
static_assert(static_cast<int>(SvdMethod::randomized) == SPARSUM_SVD_RANDOMIZED);

/// Fills in the fields that both kinds of options have.
template <class Options, class Given>
Options with_shared_fields(Options options, const Given& given) {
  options.k = unless_zero(given.k).value_or(options.k);
  if (given.rtol) options.rtol = *given.rtol;
  options.max_iterations = unless_zero(given.max_iterations);
  options.seed = given.seed;
  options.dtype = optional_dtype(given.dtype);
  return options;
}

EigenOptions eigen_options(const sparsum_eigen_options* options) {
  const auto given = widened(options);
  EigenOptions result{.which = enumerator(given.which, 0, Which::smallest, "which"),
                      .near = scalar_from(given.near, "near"),
                      .size = unless_zero(given.order),
                      .device = if_given(given.device).value_or(Device())};
  if (given.mass) result.mass = operator_from(given.mass, "the mass matrix");
  result.preconditioner =
      preconditioner_from(given.preconditioner, 0).value_or(result.preconditioner);
  return with_shared_fields(result, given);
}

/// What the pointers of a `sparsum_eigen_info` refer to.
struct Kept {
  sparsum_eigen_info info(bool converged, int64_t iterations) const {
    const auto or_null = [](const std::vector<double>& x) {
      return x.empty() ? nullptr : x.data();
    };
    return {0,
            converged ? 1 : 0,
            iterations,
            residuals.data(),
            method.c_str(),
            preconditioner.c_str(),
            message.c_str(),
            or_null(variance),
            or_null(ratio)};
  }

  std::vector<double> residuals;
  std::string method;
  std::string preconditioner;
  std::string message;
  std::vector<double> variance{};
  std::vector<double> ratio{};
};

/// Creates all the handles that are wanted, or none of them.
void hand_over(std::initializer_list<std::pair<sparsum_array**, std::optional<Array>>> outputs) {
  std::vector<std::unique_ptr<sparsum_array>> handles;
  for (const auto& [place, array] : outputs)
    handles.push_back(place && array ? std::make_unique<sparsum_array>(*array) : nullptr);
  for (auto handle = handles.begin(); const auto& [place, array] : outputs) {
    if (place) *place = handle->release();
    ++handle;
  }
}

thread_local Kept kept;

void find_pairs(decltype(eigsh)* find, const sparsum_linear_operator* a,
                const sparsum_eigen_options* options, sparsum_eigen_info* info,
                sparsum_array** values, sparsum_array** vectors) {
  const Info outcome(info);
  required(values, "values");
  const EigenResult result = find(operator_from(a, "the operator"), eigen_options(options));
  kept = {result.residuals.to_vector<double>(), result.method, result.preconditioner,
          result.message};
  hand_over({{values, result.values}, {vectors, result.vectors}});
  outcome.set(kept.info(result.converged, result.iterations));
}

}  // namespace

extern "C" {

SPARSUM_API sparsum_status sparsum_eigsh(const sparsum_linear_operator* a,
                                         const sparsum_eigen_options* options,
                                         sparsum_eigen_info* info, sparsum_array** values,
                                         sparsum_array** vectors) {
  return guarded(__func__, [&] { find_pairs(eigsh, a, options, info, values, vectors); });
}

SPARSUM_API sparsum_status sparsum_eigs(const sparsum_linear_operator* a,
                                        const sparsum_eigen_options* options,
                                        sparsum_eigen_info* info, sparsum_array** values,
                                        sparsum_array** vectors) {
  return guarded(__func__, [&] { find_pairs(eigs, a, options, info, values, vectors); });
}

SPARSUM_API sparsum_status sparsum_svds(const sparsum_matrix* a, const sparsum_svd_options* options,
                                        sparsum_eigen_info* info, sparsum_array** u,
                                        sparsum_array** values, sparsum_array** vt) {
  return guarded(__func__, [&] {
    const auto given = widened(options);
    const Info outcome(info);
    required(values, "values");
    const SvdOptions own{.center = given.center != 0,
                         .scale = given.scale != 0,
                         .method = enumerator(given.method, 0, SvdMethod::randomized, "method")};
    const SvdResult result = svds(behind(a, "a"), with_shared_fields(own, given));
    kept = {result.residuals.to_vector<double>(), result.method, "none", result.message};
    if (result.explained_variance) {
      kept.variance = result.explained_variance->to_vector<double>();
      kept.ratio = result.explained_variance_ratio.value().to_vector<double>();
    }
    hand_over({{u, result.u},
               {values, result.values},
               {vt, result.vt},
               {given.means, result.mean},
               {given.scales, result.scale}});
    outcome.set(kept.info(result.converged, result.iterations));
  });
}

}  // extern "C"
}  // namespace sparsum::capi
