#include "io/fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace sparsum::io {
namespace {

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Takes the first field, its separator and any blanks off `rest`.
std::string_view cut_field(std::string_view& rest, char separator) {
  const size_t closing = rest.starts_with('"') ? rest.find('"', 1) : 0;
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
  if (error == std::errc::result_out_of_range) fail_field(field, "does not fit in 64 bits");

  // NumPy and pandas write a table in one type, so real weights make real indices.
  double real = 0;
  if (parse(field, real) != std::errc() || real != std::trunc(real) || std::abs(real) > 0x1p53) {
    fail_field(field, "is not a whole number");
  }
  if (field.ends_with(".000") && real != 0) {
    fail_field(field, "is ambiguous, as its point may mark thousands; write digits only");
  }
  return static_cast<int64_t>(real);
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

void Fields::fail_field(std::string_view field, std::string_view fault) const {
  line_.fail(ErrorKind::value, "the {} {} {}", columns_.names[taken_ - 1], excerpt(field), fault);
}

void Fields::fail_range(ErrorKind kind, int64_t number, int64_t lowest, int64_t highest) const {
  line_.fail(kind, "the {} {} is not between {} and {}", columns_.names[taken_ - 1], number, lowest,
             highest);
}

void Fields::fail_count() const {
  const auto& [names, separator, model_line] = columns_;
  line_.fail(ErrorKind::value, "expected {} field{} ({}){}, found {}: {}", names.size(),
             names.size() == 1 ? "" : "s", fmt::join(names, ", "),
             model_line > 0 ? fmt::format(" as on line {}", model_line) : "",
             split(line_, separator).size(), excerpt(line_.text));
}

}  // namespace sparsum::io
