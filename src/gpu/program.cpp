#include "gpu/program.hpp"

#include <fmt/format.h>

#include <algorithm>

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

Program& Program::constant(std::string_view name, int64_t value) {
  fmt::format_to(std::back_inserter(definitions_), "#define {} {}\n", name, value);
  return *this;
}

Program& Program::type(std::string_view name, DType dtype) {
  fmt::format_to(std::back_inserter(definitions_), "typedef {} {};\n", kernel_type(dtype), name);
  return *this;
}

Program& Program::over(const Algebra& algebra) {
  definitions_ += kernel_source(algebra);
  return *this;
}

Program& Program::function(std::string_view name, Operator op) {
  definitions_ += kernel_function(name, op);
  return *this;
}

Program& Program::registers(int count) {
  registers_ = count;
  return *this;
}

std::string Program::source(const Traits& traits) const {
  std::string text =
      fmt::format("#define GROUP_SIZE {}\n#define NVIDIA {:d}\n", traits.group_size, traits.nvidia);
  text += file_text("dialect") + definitions_ + file_text("memory") + file_text("collectives");
  for (const std::string_view file : files_) text += file_text(file);
  return text;
}

}  // namespace sparsum::gpu
