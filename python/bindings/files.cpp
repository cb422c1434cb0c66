#include <nanobind/stl/filesystem.h>

#include "bindings.hpp"

namespace sparsum::python {
namespace {

using Path = const std::filesystem::path&;
using MaybeText = const std::optional<std::string>&;

/// Numbers become a NumPy array. Names become a list of bytes, as they need not be UTF-8.
template <class Id>
nb::object to_python(std::vector<Id>& ids) {
  if constexpr (std::integral<Id>) {
    return nb::ndarray<nb::numpy, Id>(ids.data(), {ids.size()}).cast(nb::rv_policy::copy);
  } else {
    nb::list names;
    for (const Id& name : ids) names.append(nb::bytes(name.data(), name.size()));
    return names;
  }
}

std::pair<SparseMatrix, nb::object> graph_and_ids(Path path, bool undirected, bool relabel,
                                                  Combine combine, const ReadOptions& file) {
  auto [matrix, ids] = [&] {
    const Unlocked while_reading;
    return read_graph(path, {undirected, relabel, combine, file});
  }();
  return {matrix, ids ? std::visit([](auto& list) { return to_python(list); }, *ids) : nb::none()};
}

template <class Content>
void write_as(Path path, const Content& content, MaybeText format, Symmetry symmetry,
              MaybeText layout) {
  write(path, content, {format, symmetry, layout});
}

}  // namespace

void bind_files(nb::module_& module) {
  nb::class_<ReadOptions>(module, "ReadOptions")
      .def(nb::init<MaybeText, MaybeText, MaybeText, MaybeBytes, std::optional<char>>());
  nb::enum_<Symmetry>(module, "Symmetry")
      .value("general", Symmetry::general)
      .value("symmetric", Symmetry::symmetric)
      .value("skew", Symmetry::skew)
      .value("hermitian", Symmetry::hermitian);
  module.def("read", sparsum::read, unlocked);
  module.def("read_array", read_array, unlocked);
  module.def("read_graph", graph_and_ids);
  module.def("write", write_as<SparseMatrix>, unlocked);
  module.def("write", write_as<Array>, unlocked);
  module.def("generate", generate, unlocked);
}

}  // namespace sparsum::python
