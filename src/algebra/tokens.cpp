#include "algebra/tokens.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace sparsum {
namespace {

constexpr std::string_view spaces = " \t\r\n";
constexpr std::string_view short_signs = "+-*/%&|^~!<>()[],?:";
constexpr std::array<std::string_view, 10> long_signs = {
    "**", "//", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
bool is_in_word(char c) { return is_letter(c) || is_digit(c); }

}  // namespace

bool Token::is_name() const { return !text.empty() && is_letter(text[0]); }

Tokens::Tokens(std::string_view text) : text_(text) {
  if (text.size() > most_characters) {
    fail(ErrorKind::value, "the expression has {} characters, and the limit is {}", text.size(),
         most_characters);
  }
  for (std::string_view rest = text;; rest.remove_prefix(tokens_.back().text.size())) {
    rest.remove_prefix(std::min(rest.find_first_not_of(spaces), rest.size()));
    if (rest.empty()) {
      tokens_.push_back({rest});
      return;
    }
    if (is_letter(rest[0])) {
      tokens_.push_back({{rest.begin(), std::ranges::find_if_not(rest, is_in_word)}});
    } else if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]))) {
      tokens_.push_back(number_at(rest));
    } else if (std::ranges::count(long_signs, rest.substr(0, 2)) > 0) {
      tokens_.push_back({rest.substr(0, 2)});
    } else if (short_signs.find(rest[0]) != std::string_view::npos) {
      tokens_.push_back({rest.substr(0, 1)});
    } else {
      refuse({rest}, rest[0] == '=' ? "equality is written ==" : "this character has no meaning");
    }
  }
}

Token Tokens::number_at(std::string_view rest) const {
  const char* const begin = rest.data();
  const char* const end = begin + rest.size();
  int64_t whole = 0;
  double real = 0;
  const bool is_hex = rest.starts_with("0x");
  const auto as_whole = std::from_chars(begin + (is_hex ? 2 : 0), end, whole, is_hex ? 16 : 10);
  const auto as_real = std::from_chars(begin, end, real);
  const bool is_whole = is_hex || as_whole.ptr == as_real.ptr;
  const auto [stop, error] = is_whole ? as_whole : as_real;
  if (error == std::errc::result_out_of_range) refuse({rest}, "this number is out of range");
  if (error != std::errc() || whole < 0 || (stop != end && (is_in_word(*stop) || *stop == '.'))) {
    refuse({rest}, "this is no number");
  }
  return {{begin, stop}, is_whole ? Scalar(whole) : Scalar(real)};
}

const Token& Tokens::take() {
  const Token& token = peek();
  next_ = std::min(next_ + 1, tokens_.size() - 1);
  return token;
}

bool Tokens::take_if(std::string_view text) {
  if (peek().text != text) return false;
  take();
  return true;
}

void Tokens::expect(std::string_view text) {
  if (take_if(text)) return;
  refuse(peek(), text.empty() ? "an operator is expected" : fmt::format("'{}' is expected", text));
}

void Tokens::refuse(const Token& token, std::string_view cause, ErrorKind kind) const {
  const size_t column = token.text.data() - text_.data();
  std::string shown(text_);
  for (char& c : shown) {
    if (c < ' ' || c > '~') c = spaces.find(c) == std::string_view::npos ? '?' : ' ';
  }
  fail(kind, "at character {} of the expression, {}\n  {}\n  {:>{}}", column + 1, cause, shown, '^',
       column + 1);
}

}  // namespace sparsum
