#include "cpu/spgemm.hpp"

#include "core/error.hpp"

namespace sparsum::cpu {

int64_t count_product(const Factors&) { fail(ErrorKind::device, "not written"); }
std::pair<Csr, Buffer> spgemm(const Factors&, const FactorValues&) {
  fail(ErrorKind::device, "not written");
}
std::unique_ptr<SpgemmLayout> plan_spgemm(const Factors&, const Algebra&) {
  fail(ErrorKind::device, "not written");
}

}  // namespace sparsum::cpu
