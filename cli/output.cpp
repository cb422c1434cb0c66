#include "output.hpp"

#include <iostream>

#include "sparsum/detail/files.hpp"
#include "sparsum/error.hpp"
#include "sparsum/structure.hpp"
#include "watch.hpp"
#include "wording.hpp"

namespace sparsum::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* standard_output = "/dev/stdout";

bool is_standard_output_taken = false;

/// Whether the path is a pipe or a device, which is written without a temporary file.
bool is_stream(const fs::path& path) {
  std::error_code unknown;
  return fs::is_other(path, unknown);
}

/// A sink that is used outside a library operation gives its errors no operation, so this function
/// names one.
Error reworded(const Error& error, const Output& output) {
  const Wording wording{.option =
                            [](const std::string& name) {
                              return flag_for(name == "vector" ? name : "output_" + name);
                            },
                        .path = [&](const std::string& /*path*/) { return output.shown(); }};
  return wording.applied_to(error, "write");
}

void write_with(const Output& output, const std::function<void(const fs::path&)>& writer) {
  const fs::path path = output.path();
  Activity::Kind kind = output.is_standard() ? Activity::Kind::plain : Activity::Kind::drafting;
  if (is_stream(path)) kind = Activity::Kind::silent;
  const Activity activity("writing " + output.shown(), kind);
  try {
    writer(path);
  } catch (const Error& error) {
    throw reworded(error, output);
  }
}

/// Returns the error, if any, for writing this form. Only the library knows what its formats
/// accept, so it is asked to write a single zero to /dev/null. A zero has every symmetry.
std::optional<Error> refusal(const Output& output, Form form) {
  const fs::path nowhere = "/dev/null";
  const std::string name = output.path().filename();
  WriteOptions options = output.options;
  if (const size_t dot = name.find('.', 1); !options.format && dot != std::string::npos) {
    options.format = name.substr(dot + 1);
  }
  try {
    const Array zero =
        Array::full({1}, 0, form == Form::complex_dense ? DType::complex64 : DType::float32);
    form == Form::sparse ? write(nowhere, from_diagonal(zero), options)
                         : write(nowhere, zero, options);
  } catch (const Error& error) {
    return reworded(error, output);
  }
  return std::nullopt;
}

}  // namespace

fs::path Output::path() const { return is_standard() ? standard_output : name.value(); }

bool Output::is_standard() const { return name == "-" || name == standard_output; }

std::string Output::shown() const {
  return is_standard() ? "standard output" : printable(name.value());
}

void Output::reserve() const {
  is_standard_output_taken |= is_standard();
  if (!is_wanted() || is_standard() || is_stream(*name)) return;
  if (name->empty()) throw Error(ErrorKind::file, "the name of the file to write is empty");
  write_with(*this, [](const fs::path& path) { const detail::Sink dropped(path); });
}

void Output::reserve(Form form) const {
  if (!is_wanted()) return;
  if (const std::optional<Error> error = refusal(*this, form)) throw Error(*error);
  reserve();
}

bool Output::would_replace() const {
  std::error_code unknown;
  return is_wanted() && !is_standard() && fs::is_regular_file(*name, unknown);
}

void Output::require_apart_from(const std::string& input) const {
  std::error_code unknown;
  if (!would_replace() || !fs::equivalent(*name, input == "-" ? "/dev/stdin" : input, unknown))
    return;
  throw Error(ErrorKind::value,
              "write: " + shown() + " is an input of this command; choose another name");
}

void Output::require_apart_from(const Output& other) const {
  if (!is_wanted() || !other.is_wanted() || is_stream(path())) return;
  const auto place = [](const Output& output) {
    std::error_code unknown;
    return fs::weakly_canonical(fs::absolute(output.path(), unknown), unknown);
  };
  if (place(*this) != place(other)) return;
  throw Error(ErrorKind::value, "write: " + shown() + " is given for two outputs");
}

char Output::table_separator() const {
  const std::string extension = detail::extension_of(path(), options.format);
  if (extension == ".tsv") return '\t';
  if (extension == ".csv" || extension == ".txt" || extension.empty()) return ',';
  throw Error(ErrorKind::value, "write: " + shown() +
                                    ": a table of vertices is written as .csv or .tsv; choose such "
                                    "a name, or give --output-format");
}

bool Output::holds(Form form) const { return !refusal(*this, form); }

void Output::write(const SparseMatrix& a) const {
  write_with(*this, [&](const fs::path& path) { sparsum::write(path, a, options); });
}

void Output::write(const Array& x) const {
  write_with(*this, [&](const fs::path& path) { sparsum::write(path, x, options); });
}

void Output::write(const std::function<void(detail::Sink&)>& fill) const {
  write_with(*this, [&](const fs::path& path) {
    detail::Sink sink(path, options.format);
    fill(sink);
    sink.commit();
  });
}

std::ostream& report_stream() { return is_standard_output_taken ? std::cerr : std::cout; }

}  // namespace sparsum::cli
