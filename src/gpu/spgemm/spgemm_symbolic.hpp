#pragma once

#include "gpu/spgemm/spgemm_bins.hpp"

namespace sparsum::gpu {

/// Finds the length of each row of a · b. `bins` comes from `survey.by_products()`.
void count_columns(const Csr& a, const Csr& b, const RowSurvey& survey, const Bins& bins);

/// The same for a blind survey, whose bins are not yet known.
void count_blindly(const Csr& a, const Csr& b, const RowSurvey& survey);

/// Writes the columns of `c`, whose offsets are in place, for all but the short rows.
void list_columns(const Csr& a, const Csr& b, const RowSurvey& survey, const Bins& bins,
                  const Csr& c);

}  // namespace sparsum::gpu
