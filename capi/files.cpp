#include "sparsum/io.hpp"
#include "values.hpp"

namespace sparsum::capi {
namespace {

static_assert(static_cast<int>(Symmetry::hermitian) == SPARSUM_SYMMETRY_HERMITIAN);

ReadOptions read_options(const sparsum_read_options* options) {
  const auto given = widened(options);
  if (given.decimal != 0 && given.decimal != '.' && given.decimal != ',') {
    refuse("decimal is '.' or ',', not character {}", given.decimal);
  }
  return {named<std::string>(given.format), named<std::string>(given.member),
          named<std::string>(given.layout), unless_zero(given.size_limit),
          given.decimal != 0 ? std::optional(static_cast<char>(given.decimal)) : std::nullopt};
}

WriteOptions write_options(const sparsum_write_options* options) {
  const auto given = widened(options);
  return {named<std::string>(given.format),
          enumerator(given.symmetry, SPARSUM_SYMMETRY_GENERAL, Symmetry::hermitian, "symmetry"),
          named<std::string>(given.layout)};
}

}  // namespace

extern "C" {

SPARSUM_API sparsum_status sparsum_read_matrix(const char* path,
                                               const sparsum_read_options* options,
                                               sparsum_matrix** a) {
  return guarded(__func__,
                 [&] { Result(a, "a").set(read(required(path, "path"), read_options(options))); });
}

SPARSUM_API sparsum_status sparsum_read_array(const char* path, const sparsum_read_options* options,
                                              sparsum_array** x) {
  return guarded(__func__, [&] {
    Result(x, "x").set(read_array(required(path, "path"), read_options(options)));
  });
}

SPARSUM_API sparsum_status sparsum_write_matrix(const char* path, const sparsum_matrix* a,
                                                const sparsum_write_options* options) {
  return guarded(__func__,
                 [&] { write(required(path, "path"), behind(a, "a"), write_options(options)); });
}

SPARSUM_API sparsum_status sparsum_write_array(const char* path, const sparsum_array* x,
                                               const sparsum_write_options* options) {
  return guarded(__func__,
                 [&] { write(required(path, "path"), behind(x, "x"), write_options(options)); });
}

SPARSUM_API sparsum_status sparsum_generate(const char* specification, sparsum_matrix** a) {
  return guarded(__func__,
                 [&] { Result(a, "a").set(generate(required(specification, "specification"))); });
}

}  // extern "C"
}  // namespace sparsum::capi
