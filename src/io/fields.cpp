#include "io/fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace sparsum::io {
namespace {

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Where the quote that opens `text` is closed. Two in a row stand for one inside.
size_t closing_quote(std::string_view text) {
  size_t at = text.find('"', 1);
  while (at != std::string_view::npos && text.substr(at + 1).starts_with('"')) {
    at = text.find('"', at + 2);
  }
  return at;
}

/// Takes the first field, its separator and any blanks off `rest`.
std::string_view cut_field(std::string_view& rest, char separator) {
  const size_t closing = rest.starts_with('"') ? closing_quote(rest) : 0;
  const size_t end = std::min(rest.size(), separator == ' ' ? rest.find_first_of(" \t", closing)
                                                            : rest.find(separator, closing));
  const std::string_view field = trimmed(rest.substr(0, end));
  rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(" \t", end + 1)));
  const bool quoted =
      closing > 0 && closing != std::string_view::npos && closing + 1 == field.size();
  return quoted ? trimmed(field.substr(1, closing - 1)) : field;
}

/// `from_chars` on a whole field, which may also have a plus sign, or Fortran's D for E.
template <class T>
std::errc parse(std::string_view field, T& number) {
  if (field.starts_with('+') && !field.starts_with("+-")) field.remove_prefix(1);
  std::string text = lowered(field);
  std::ranges::replace(text, 'd', 'e');
  const char* const end = text.c_str() + text.size();
  const auto [stop, error] = std::from_chars(text.c_str(), end, number);
  return stop == end ? error : std::errc::invalid_argument;
}

/// NumPy and pandas write a table in one type, so real weights make real indices.
std::optional<int64_t> whole_real(std::string_view field) {
  double real = 0;
  if (parse(field, real) != std::errc() || real != std::trunc(real) || std::abs(real) > 0x1p53) {
    return std::nullopt;
  }
  return static_cast<int64_t>(real);
}

bool may_mark_thousands(std::string_view field, int64_t number) {
  return field.ends_with(".000") && number != 0;
}

}  // namespace

std::vector<std::string_view> split(const Line& line, char separator) {
  std::vector<std::string_view> fields;
  const char* const last = line.text.begin() + (line.text.find_last_not_of(" \t,;") + 1);
  for (std::string_view rest(line.text.begin(), last); !rest.empty();) {
    fields.push_back(cut_field(rest, separator));
  }
  return fields;
}

bool is_number(std::string_view field) {
  double number = 0;
  return parse(field, number) != std::errc::invalid_argument;
}

std::string_view Fields::take_field() {
  std::string_view text = rest();
  if (is_vacant(text)) fail_count();
  const std::string_view field = cut_field(text, columns_.separator);
  at_ = text.begin();
  ++taken_;
  if (field.empty()) line_.fail(ErrorKind::value, "the {} is missing", columns_.names[taken_ - 1]);
  return field;
}

int64_t Fields::take_whole() {
  const std::string_view field = take_field();
  int64_t number = 0;
  const std::errc error = parse(field, number);
  if (error == std::errc()) return number;
  if (error == std::errc::result_out_of_range) {
    fail_field(field, "does not fit in 64 bits", columns_.advice);
  }
  const std::optional<int64_t> real = whole_real(field);
  if (!real) fail_field(field, "is not a whole number", columns_.advice);
  if (may_mark_thousands(field, *real)) {
    fail_field(field, "is ambiguous, as its point may mark thousands; write digits only");
  }
  return *real;
}

template <class T>
bool Fields::take_id(T& number) {
  const std::string_view field = take_field();
  if (has_prefix(field.begin())) return false;
  if (parse(field, number) == std::errc()) return true;
  // From 2^53 on, the parser may have rounded two ids to one.
  const std::optional<int64_t> real = whole_real(field);
  if (!real || !std::in_range<T>(*real) || std::abs(*real) == int64_t{1} << 53) return false;
  number = static_cast<T>(*real);
  return !may_mark_thousands(field, *real);
}

template bool Fields::take_id(int64_t&);
template bool Fields::take_id(uint64_t&);

Fields::Name Fields::name() {
  const char* const start = at_;
  const std::string_view field = take_field();
  if (is_failed_cell(field)) fail_field(field, "is a spreadsheet's failed formula");
  if (*start != '"') return {field, false};
  if (field.begin() == start) {
    fail_field(field, "does not end with its closing quote; a name must be on one line");
  }
  return {field, field.find('"') != std::string_view::npos};
}

void Fields::take_value(int64_t& number) {
  const std::string_view field = take_field();
  const std::errc error = parse(field, number);
  if (error == std::errc::invalid_argument) throw RealValue();
  if (error != std::errc()) fail_field(field, "does not fit in int64, the widest integer type");
}

void Fields::take_value(double& number) {
  const std::string_view field = take_field();
  const std::errc error = parse(field, number);
  if (error == std::errc::invalid_argument) {
    const bool has_comma = field.find(',') != std::string_view::npos;
    fail_field(field, has_comma ? "is not a number; write a decimal point, and no commas"
                                : "is not a number");
  }
  if (error == std::errc()) return;

  // `from_chars` refuses what is too small as well as what is too large. The first is a zero.
  long double wide = 0;
  if (parse(field, wide) != std::errc() || std::abs(wide) > 1) {
    fail_field(field, "does not fit in float64");
  }
  number = static_cast<double>(wide);
}

void Fields::fail_field(std::string_view field, std::string_view fault,
                        std::string_view advice) const {
  line_.fail(ErrorKind::value, "the {} {} {}{}", columns_.names[taken_ - 1], excerpt(field), fault,
             advice);
}

void Fields::fail_range(ErrorKind kind, int64_t number, int64_t lowest, int64_t highest) const {
  line_.fail(kind, "the {} {} is not between {} and {}{}", columns_.names[taken_ - 1], number,
             lowest, highest, columns_.advice);
}

void Fields::fail_count() const {
  const auto& [names, separator, model_line, advice] = columns_;
  line_.fail(ErrorKind::value, "expected {} field{} ({}){}, found {}: {}", names.size(),
             names.size() == 1 ? "" : "s", fmt::join(names, ", "),
             model_line > 0 ? fmt::format(" as on line {}", model_line) : "",
             split(line_, separator).size(), excerpt(line_.text));
}

}  // namespace sparsum::io
