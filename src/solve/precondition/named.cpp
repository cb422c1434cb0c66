// The table of named preconditioners, and the parser of their specifications.
#include "solve/precondition/named.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/error.hpp"
#include "ops/structure/compressed.hpp"
#include "solve/multigrid/multigrid.hpp"
#include "sparsum/detail/tables.hpp"

namespace sparsum {
namespace krylov {
namespace {

/// A parameter takes one of its `words`, of which the first is the default. Without words, it takes
/// a number.
struct Parameter {
  Setting by_default() const { return words.empty() ? Setting{usual} : Setting{0, words.front()}; }

  std::string_view name;
  std::vector<std::string_view> words{};
  double usual = 0;
  double least = 0;
  double most = 0x1p62;
  bool is_whole = false;
};

Parameter count(std::string_view name, double usual, double least, double most = 0x1p62) {
  return {name, {}, usual, least, most, true};
}

struct PreconditionerRow {
  std::string_view name;
  std::vector<Parameter> parameters;
  BuildInverse* build;
};

const std::vector<PreconditionerRow>& preconditioner_table() {
  static const auto* const table = new std::vector<PreconditionerRow>{
      {"jacobi", {count("block_size", 1, 1)}, jacobi},
      {"incomplete_lu",
       {{"drop_tolerance"},
        {"fill"},
        {"ordering", {"auto", "natural", "rcm", "amd", "color"}},
        {"matching", {"auto", "yes", "no"}}},
       incomplete_lu},
      {"incomplete_cholesky",
       {{"shift"}, {"ordering", {"natural", "rcm", "amd", "color"}}},
       incomplete_cholesky},
      {"fsai", {count("power", 1, 1, 8)}, fsai},
      {"chebyshev", {count("degree", 4, 1, 1000)}, chebyshev},
      {"multigrid",
       {{"coarsening", {"auto", "aggregation", "classical"}},
        count("block_size", 0, 0, 32),
        {.name = "strength", .most = 0.99},
        {"smoother", {"auto", "chebyshev", "jacobi"}},
        count("sweeps", 0, 0, 6),
        count("max_coarse", 0, 0, 2048),
        {"precision", {"auto", "full"}}},
       amg::build},
      {"complete_lu", {{"shift"}, count("memory_limit", 0, 0)}, complete_lu},
  };
  return *table;
}

/// Lists the parameters that `values` has.
std::string text_of(const PreconditionerRow& row, const Settings& values) {
  std::string text(row.name);
  for (const Parameter& parameter : row.parameters) {
    const auto found = values.find(parameter.name);
    if (found == values.end()) continue;
    const auto [number, word] = found->second;
    text += fmt::format("{}{}=", text == row.name ? ':' : ',', parameter.name);
    const std::string digits =
        parameter.is_whole ? fmt::to_string(found->second.whole()) : fmt::to_string(number);
    text += word.empty() ? digits : word;
  }
  return text;
}

Settings with_defaults(const PreconditionerRow& row, Settings values = {}) {
  for (const Parameter& parameter : row.parameters) {
    values.emplace(parameter.name, parameter.by_default());
  }
  return values;
}

/// Removes and returns the text before the first `separator`, and removes the separator too.
std::string_view take_until(char separator, std::string_view& text) {
  const std::string_view front = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(front.size() + 1, text.size()));
  return front;
}

template <class T>
std::optional<double> number_from(std::string_view text) {
  T value = 0;
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), value);
  if (fault != std::errc() || end != text.end() || !std::isfinite(value)) return std::nullopt;
  return static_cast<double>(value);
}

Setting value_of(const Parameter& parameter, std::string_view text) {
  const Message name = mention::option(std::string(parameter.name), std::string(parameter.name));
  const std::string quoted = fmt::format("{:?}", text);
  if (!parameter.words.empty()) {
    const auto word = std::ranges::find(parameter.words, text);
    if (word != parameter.words.end()) return {0, *word};
    fail(ErrorKind::value, "{} is one of {}, not {}", name, fmt::join(parameter.words, ", "),
         quoted);
  }
  const auto value = parameter.is_whole ? number_from<int64_t>(text) : number_from<double>(text);
  if (!value) {
    fail(ErrorKind::value, "{} must be a {} number, not {}", name,
         parameter.is_whole ? "whole" : "finite", quoted);
  }
  if (*value < parameter.least) {
    fail(ErrorKind::value, "{} must be {} or more, not {}", name, parameter.least, text);
  }
  if (*value > parameter.most && parameter.most < Parameter().most) {
    fail(ErrorKind::value, "{} must be at most {}, not {}", name, parameter.most, text);
  }
  return {std::min(*value, parameter.most)};
}

/// Returns only the parameters that are given.
std::pair<const PreconditionerRow&, Settings> parse(std::string_view specification) {
  const std::vector<PreconditionerRow>& table = preconditioner_table();
  const std::string_view name = take_until(':', specification);
  const auto row = std::ranges::find(table, name, &PreconditionerRow::name);
  if (row == table.end()) {
    std::vector<std::string_view> names(table.size());
    std::ranges::transform(table, names.begin(), &PreconditionerRow::name);
    fail(ErrorKind::value, "{} is one of {}, not {}",
         mention::option("preconditioner", "the preconditioner"), fmt::join(names, ", "),
         fmt::format("{:?}", name));
  }
  Settings values;
  while (!specification.empty()) {
    std::string_view setting = take_until(',', specification);
    const std::string_view key = take_until('=', setting);
    const auto parameter = std::ranges::find(row->parameters, key, &Parameter::name);
    if (parameter == row->parameters.end()) {
      fail(ErrorKind::value, "{} has no parameter {}; its form is {}", name,
           mention::option(std::string(key), fmt::format("{:?}", key)),
           text_of(*row, with_defaults(*row)));
    }
    if (!values.emplace(parameter->name, value_of(*parameter, setting)).second) {
      fail(ErrorKind::value, "{} is given twice", key);
    }
  }
  return {*row, values};
}

}  // namespace

Inverse build(const NamedPreconditioner& named, const SparseMatrix& a, DType dtype,
              Analyses& analyses, const std::function<Rows()>& spread) {
  const auto [row, given] = parse(named.specification);
  Parameters parameters{with_defaults(row, given), named.near_null, named.coordinates, {}};
  if (row.build != amg::build && (named.near_null || named.coordinates)) {
    fail(ErrorKind::value, "only multigrid takes near_null or coordinates");
  }
  if (row.build == amg::build && spread) parameters.spread = spread();
  Inverse inverse{[](const Array& /*x*/, const Array& /*y*/) {}};
  if ((parameters.spread ? parameters.spread->whole.rows : a.rows()) > 0) {
    inverse = row.build(arranged(unwrap(a), false, dtype), parameters, analyses);
  }
  inverse.specification = as_built(named.specification, inverse.shift);
  return inverse;
}

std::string_view name_in(std::string_view specification) { return take_until(':', specification); }

std::string as_built(std::string_view specification, double shift) {
  auto [row, values] = parse(specification);
  values["shift"] = {shift};
  for (const Parameter& parameter : row.parameters) {
    const auto found = values.find(parameter.name);
    if (found != values.end() && found->second == parameter.by_default()) values.erase(found);
  }
  return text_of(row, values);
}

}  // namespace krylov

std::vector<std::string> detail::preconditioner_defaults() {
  std::vector<std::string> forms;
  for (const auto& row : krylov::preconditioner_table()) {
    forms.push_back(text_of(row, with_defaults(row)));
  }
  return forms;
}

void detail::check_preconditioner(std::string_view specification) {
  if (!krylov::is_keyword(specification)) krylov::parse(specification);
}

Jacobi::operator NamedPreconditioner() const {
  return {fmt::format("jacobi:block_size={}", block_size), matrix};
}

IncompleteLu::operator NamedPreconditioner() const {
  return {fmt::format("incomplete_lu:drop_tolerance={},fill={},ordering={},matching={}",
                      drop_tolerance, fill, ordering, matching),
          matrix};
}

IncompleteCholesky::operator NamedPreconditioner() const {
  return {fmt::format("incomplete_cholesky:shift={},ordering={}", shift, ordering), matrix};
}

Fsai::operator NamedPreconditioner() const { return {fmt::format("fsai:power={}", power), matrix}; }

Chebyshev::operator NamedPreconditioner() const {
  return {fmt::format("chebyshev:degree={}", degree), matrix};
}

Multigrid::operator NamedPreconditioner() const {
  return {fmt::format("multigrid:coarsening={},block_size={},strength={},smoother={},sweeps={},"
                      "max_coarse={},precision={}",
                      coarsening, block_size, strength, smoother, sweeps, max_coarse, precision),
          matrix, near_null, coordinates};
}

CompleteLu::operator NamedPreconditioner() const {
  return {fmt::format("complete_lu:shift={},memory_limit={}", shift, memory_limit), matrix};
}

}  // namespace sparsum
