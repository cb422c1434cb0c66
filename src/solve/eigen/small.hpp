// Small dense matrices on the host, and their decompositions by Eigen. They are complex for every
// type of problem, so the methods need no templates. A matrix whose imaginary parts are all zero is
// multiplied and decomposed in real arithmetic, and gives real results.
#pragma once

#include <Eigen/Core>
#include <complex>
#include <optional>

namespace sparsum::spectral {

using Complex = std::complex<double>;
using Small = Eigen::MatrixXcd;
using Numbers = Eigen::VectorXcd;
using Reals = Eigen::VectorXd;

inline bool is_real(const Small& a) { return (a.imag().array() == 0).all(); }

Small product(const Small& a, const Small& b);
/// Returns x with a · x = b, for a nonsingular `a`.
Small solved(const Small& a, const Small& b);
/// Returns the inverse of the Cholesky factor L of a Hermitian matrix, if that is positive
/// definite.
std::optional<Small> inverse_cholesky_factor(const Small& a);
/// Returns the first `count` columns of the unitary factor in the QR decomposition.
Small unitary_factor(const Small& a, int64_t count);

struct SmallPairs {
  Numbers values;
  Small vectors;  ///< Each has length one.
};
/// Decomposes the Hermitian part of `a`. The values rise.
SmallPairs hermitian_pairs(const Small& a);
/// For a Hermitian matrix that is nearly diagonal, of which only the upper triangle is read. Small
/// values keep their digits beside huge ones. The values are in no order.
SmallPairs nearly_diagonal_pairs(const Small& a);
SmallPairs general_pairs(const Small& a);

/// a = q t qᴴ, with a unitary q. t is upper triangular, but for a real `a` it has a 2 × 2 block for
/// each pair of complex eigenvalues.
struct Schur {
  Small q;
  Small t;
};
Schur schur_of(const Small& a);

/// a = u diag(values) vᴴ for a square `a`. The values fall. The decomposition is quick only if `a`
/// is nearly diagonal.
struct SmallSvd {
  Small u;
  Reals values;
  Small v;
};
SmallSvd svd_of(const Small& a);

}  // namespace sparsum::spectral
