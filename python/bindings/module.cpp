// The module itself, its errors, and devices.
#include "bindings.hpp"

namespace sparsum::python {
namespace {

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    // A message may quote a file's bytes, and neither they nor a path need be text.
    const auto bytes = [](std::string_view text) { return nb::bytes(text.data(), text.size()); };
    const std::optional<std::string> path = error.path();
    const nb::object exception =
        nb::module_::import_("sparsum._errors")
            .attr("exception")(static_cast<int>(error.kind()), bytes(error.what()),
                               bytes(error.operation()), error.option(),
                               path ? std::optional(bytes(*path)) : std::nullopt, error.index());
    PyErr_SetObject(exception.type().ptr(), exception.ptr());
  }
}

/// `allocate` returns the memory as an array, which is kept alive while the memory is in use.
void set_allocator(Device device, const std::optional<Callback<MaybeArray(int64_t)>>& allocate) {
  if (!allocate) {
    device.set_allocator({});
    return;
  }
  device.set_allocator([allocate = *allocate](int64_t bytes, void*) -> std::shared_ptr<void> {
    const MaybeArray array = allocate(bytes);
    if (!array) return nullptr;
    return {std::make_shared<Array>(*array), detail::address_of(*array)};
  });
}

}  // namespace

void bind_devices(nb::module_& module) {
  nb::enum_<DeviceKind>(module, "DeviceKind")
      .value("cpu", DeviceKind::cpu)
      .value("cuda", DeviceKind::cuda)
      .value("opencl", DeviceKind::opencl);
  nb::class_<Device>(module, "Device")
      .def(nb::init<std::string_view>())
      .def_static("best", &Device::best, unlocked)
      .def("name", &Device::name)
      .def("model", &Device::model)
      .def("memory",
           [](Device device) {
             const MemoryUse use = device.memory();
             return std::tuple(use.total, use.in_use, use.cached, use.peak);
           })
      .def("reset_peak", &Device::reset_peak)
      .def("synchronize", &Device::synchronize, unlocked)
      .def("trim", &Device::trim, unlocked)
      .def("set_allocator", set_allocator, nb::arg("allocate").none());
  module.def("devices", devices, unlocked);
  module.def(
      "unusable_devices",
      [] {
        std::vector<std::pair<std::string, std::string>> pairs;
        for (const auto& [name, reason] : unusable_devices()) pairs.emplace_back(name, reason);
        return pairs;
      },
      unlocked);
  module.def("why_missing", why_missing, unlocked);
  module.def("thread_count", thread_count);
  module.def("set_thread_count", set_thread_count);
}

}  // namespace sparsum::python

NB_MODULE(_core, module) {
  namespace ours = sparsum::python;
  // Work that is still queued at exit keeps its borrowed objects, which would look like leaks.
  nanobind::set_leak_warnings(false);
  module.attr("version") = sparsum::version();
  nanobind::register_exception_translator(ours::translate_error);
  ours::prepare_for_exit();
  ours::bind_devices(module);
  ours::bind_streams(module);
  ours::bind_arrays(module);
  ours::bind_matrices(module);
  ours::bind_entrywise(module);
  ours::bind_statistics(module);
  ours::bind_verbs(module);
  ours::bind_edges(module);
  ours::bind_foreign(module);
  ours::bind_files(module);
  ours::bind_graph(module);
  ours::bind_solver_parts(module);
  ours::bind_solve(module);
  ours::bind_eigen(module);
  ours::bind_distributed(module);
}
