// The text of an expression, cut into names, numbers and signs.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "sparsum/dtype.hpp"

namespace sparsum {

struct Token {
  bool is_name() const;

  std::string_view text;  ///< Within the expression; empty at its end.
  std::optional<Scalar> number{};
};

class Tokens {
 public:
  static constexpr size_t most_characters = 1000;

  explicit Tokens(std::string_view text);

  const std::vector<Token>& all() const { return tokens_; }
  const Token& peek() const { return tokens_[next_]; }
  /// Stays at the end once it is there.
  const Token& take();
  bool take_if(std::string_view text);
  void expect(std::string_view text);

  /// Fails with the text, and a mark under the token.
  [[noreturn]] void refuse(const Token& token, std::string_view cause,
                           ErrorKind kind = ErrorKind::value) const;

 private:
  Token number_at(std::string_view rest) const;

  std::string_view text_;
  std::vector<Token> tokens_;
  size_t next_ = 0;
};

}  // namespace sparsum
