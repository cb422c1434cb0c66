#include "gpu/runtime/program.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "algebra/key.hpp"
#include "core/error.hpp"

namespace sparsum::gpu {
namespace {

/// With a line marker, so that a compiler's messages point into the real file.
std::string file_text(std::string_view name) {
  const auto files = kernel_files();
  const auto file = std::ranges::find(files, name, &KernelFile::name);
  if (file == files.end()) fail(ErrorKind::device, "there is no kernel file {}.cl", name);
  return fmt::format("#line 1 \"{}.cl\"\n{}", name, file->text);
}

}  // namespace

std::string Source::whole() const {
  return fmt::format("#define GROUP_SIZE {}\n#define NVIDIA {}\n{}", group_size, nvidia, text);
}

Program& Program::constant(std::string_view name, int64_t value) {
  settings_.push_back({name, value});
  return *this;
}

Program& Program::type(std::string_view name, DType dtype) {
  settings_.push_back({name, dtype});
  return *this;
}

Program& Program::over(const Algebra& algebra) {
  definitions_.emplace_back(algebra);
  return *this;
}

Program& Program::function(std::string_view name, const Expr& expr, DType operands) {
  definitions_.emplace_back(Function{name, expr, operands});
  return *this;
}

Program& Program::define(KernelText text) {
  definitions_.emplace_back(std::move(text));
  return *this;
}

Program& Program::parameters(std::string_view name, std::string_view text) {
  parameters_.emplace_back(name, text);
  return *this;
}

Program& Program::registers(int count) {
  registers_ = count;
  return *this;
}

std::string Program::key() const {
  if (!key_before_printing_.empty()) return key_before_printing_;
  Key key;
  key.add(registers_, files_.size(), settings_.size(), parameters_.size());
  for (const std::string_view file : files_) key.add(file);
  for (const auto& [name, value] : settings_) {
    key.add(name, static_cast<char>(value.index()));
    std::visit([&](auto number) { key.add(number); }, value);
  }
  for (const auto& [name, list] : parameters_) key.add(name, list);
  for (const auto& definition : definitions_) {
    key.add(static_cast<char>(definition.index()));
    if (const auto* algebra = std::get_if<Algebra>(&definition)) {
      key.add(algebra->key());
    } else if (const auto* function = std::get_if<Function>(&definition)) {
      key.add(function->name, function->operands, function->expr);
    } else {
      const auto& text = std::get<KernelText>(definition);
      key.add(text.definitions, text.parameters, text.types);
    }
  }
  return std::move(key).bytes();
}

KernelText Program::definitions() const {
  KernelText text;
  for (const auto& definition : definitions_) {
    if (const auto* algebra = std::get_if<Algebra>(&definition)) {
      text += algebra->kernel_text();
    } else if (const auto* function = std::get_if<Function>(&definition)) {
      text += print_function(function->name, function->expr, function->operands);
    } else {
      text += std::get<KernelText>(definition);
    }
  }
  return text;
}

Program Program::printed() const {
  Program copy = *this;
  copy.key_before_printing_ = key();
  copy.definitions_ = {definitions()};
  return copy;
}

Source Program::source(const Traits& traits) const {
  const KernelText defined = definitions();
  std::string text = file_text("dialect") + file_text("expr");
  for (int type = 0; defined.types >> type != 0; ++type) {
    if ((defined.types >> type) % 2 == 0) continue;
    text += arithmetic_macros(static_cast<DType>(type)) + file_text("arithmetic");
  }
  for (const auto& [name, value] : settings_) {
    const auto* const dtype = std::get_if<DType>(&value);
    text += dtype != nullptr ? fmt::format("typedef {} {};\n", kernel_type(*dtype), name)
                             : fmt::format("#define {} {}\n", name, std::get<int64_t>(value));
  }
  text += defined.definitions + file_text("memory") + file_text("collectives");
  std::string kernels;
  for (const std::string_view file : files_) kernels += file_text(file);
  // The lists are substituted here and are not macros, since the OpenCL driver reads the kernels'
  // parameters from their text.
  const auto expand = [&](std::string_view name, std::string_view list) {
    for (size_t at = 0; (at = kernels.find(name, at)) != std::string::npos;) {
      kernels.replace(at, name.size(), list);
    }
  };
  expand(" EXPR_PARAMETERS", defined.parameters);
  for (const auto& [name, list] : parameters_) expand(name, list);
  return {fmt::format("{}.cl", files_.back()), text + kernels, traits.group_size, traits.nvidia,
          registers_};
}

}  // namespace sparsum::gpu
