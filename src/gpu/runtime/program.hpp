#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "algebra/semiring.hpp"
#include "gpu/runtime/driver.hpp"

namespace sparsum::gpu {

/// A .cl file under src/gpu, embedded by the build.
struct KernelFile {
  std::string_view name;  ///< Without ".cl".
  std::string_view text;
};

std::span<const KernelFile> kernel_files();

/// A program as a compiler takes it.
struct Source {
  /// The text, after the macros that the dialect asks for.
  std::string whole() const;

  std::string name;  ///< Of its last file.
  std::string text;
  int group_size = 0;
  int nvidia = 0;  ///< As in `Traits`.
  int registers = 0;

  auto operator<=>(const Source&) const = default;
};

/// The recipe for a program: the dialect, the arithmetic of some types, some definitions, and
/// kernel files in order. Every call makes its recipes anew, so a recipe holds no source text. The
/// text is printed only if no module has the recipe's `key`. All names must be string literals.
class Program {
 public:
  Program(std::initializer_list<std::string_view> files) : files_(files) { settings_.reserve(16); }

  Program& constant(std::string_view name, int64_t value);
  Program& type(std::string_view name, DType dtype);
  /// Defines `Value` and its arithmetic.
  Program& over(const Algebra& algebra);
  /// Defines `name(x, y)`. What the expression reads becomes the kernels' EXPR_PARAMETERS, so only
  /// one expression of a program may read anything, and each launch passes that expression.
  Program& function(std::string_view name, const Expr& expr, DType operands = DType::int64);
  /// Like `function`, but for kernel text that has been generated already.
  Program& define(KernelText text);

  /// Names some parameters that kernels share. The text must be a string literal too.
  Program& parameters(std::string_view name, std::string_view text);

  /// Sets the register budget of a thread. Without a budget, NVIDIA's compiler saves registers by
  /// waiting for each load in turn, which can halve the speed of a kernel that streams. With a
  /// budget, it spends the registers on loads in flight.
  Program& registers(int count);

  /// Bytes that are equal for two programs only if their sources are.
  std::string key() const;
  /// Returns the same program with its expressions as text, so that it keeps no array alive. It
  /// has the same key, and must not be changed.
  Program printed() const;
  Source source(const Traits& traits) const;

  const std::vector<std::string_view>& files() const { return files_; }

 private:
  struct Setting {
    std::string_view name;
    std::variant<int64_t, DType> value;
  };

  struct Function {
    std::string_view name;
    Expr expr;
    DType operands;
  };

  KernelText definitions() const;

  std::vector<std::string_view> files_;
  std::vector<Setting> settings_;
  std::vector<std::variant<Algebra, Function, KernelText>> definitions_;
  std::vector<std::pair<std::string_view, std::string_view>> parameters_;
  int registers_ = 64;
  std::string key_before_printing_;
};

}  // namespace sparsum::gpu
