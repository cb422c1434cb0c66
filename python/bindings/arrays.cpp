// Dense arrays, and the exchange of their memory through DLPack.
#include <nanobind/typing.h>

#include <algorithm>
#include <array>

#include "bindings.hpp"

namespace sparsum::python {
namespace {

nb::dlpack::dtype dlpack_type(const detail::TypeInfo& type) {
  using enum nb::dlpack::dtype_code;
  if (type.dtype == DType::bfloat16) return {static_cast<uint8_t>(Bfloat), 16, 1};
  constexpr std::array codes = {Bool, Int, UInt, Float, Complex};
  return {static_cast<uint8_t>(codes.at(std::string_view("biufc").find(type.code))),
          static_cast<uint8_t>(8 * type.size), 1};
}

const std::vector<nb::dlpack::dtype> dlpack_types = [] {
  std::vector<nb::dlpack::dtype> types(detail::stored_types().size());
  std::ranges::transform(detail::stored_types(), types.begin(), dlpack_type);
  return types;
}();

using OnWrite = std::optional<Callback<void()>>;

/// Keeps a loan of an array, or a callback for writes to it, alive while Python holds this object.
struct Hold {
  std::shared_ptr<const void> held;
};

/// Borrows another library's array. Returns nothing if Sparsum does not have the array's type.
template <class Foreign>
MaybeArray borrow(const Foreign& foreign, Device device, const OnWrite& on_write) {
  const auto type = std::ranges::find(dlpack_types, foreign.dtype());
  if (type == dlpack_types.end()) return std::nullopt;
  const auto owner = share_with_library(std::pair(foreign, Hold()));
  Array array =
      Array::borrow(const_cast<void*>(static_cast<const void*>(foreign.data())),
                    {foreign.shape_ptr(), foreign.shape_ptr() + foreign.ndim()},
                    static_cast<DType>(type - dlpack_types.begin()),
                    {.device = device,
                     .strides = {foreign.stride_ptr(), foreign.stride_ptr() + foreign.ndim()},
                     .owner = owner,
                     .read_only = Foreign::ReadOnly});
  if (on_write) owner->second.held = detail::on_write(array, *on_write);
  return array;
}

Array borrow_from_cuda(uintptr_t address, const Shape& shape, DType dtype,
                       const std::vector<int64_t>& strides, bool read_only, nb::object owner) {
  void* const data = std::bit_cast<void*>(address);
  return Array::borrow(data, shape, dtype,
                       {.device = detail::cuda_device_of(data),
                        .strides = strides,
                        .owner = share_with_library(std::move(owner)),
                        .read_only = read_only});
}

/// Records who shares the array. The current stream waits for all users of the array, and any other
/// stream will wait for the current one.
void share(const Array& array, uint32_t libraries, MaybeStream producer, MaybeStream consumer) {
  detail::share(array, {libraries, stream_at(producer), stream_at(consumer)});
  detail::address_of(array);
}

/// Returns a view that keeps the array alive. The current stream waits for the work on the array.
template <class Framework>
nb::any lend(nb::handle owner, bool writable, int device_type, int device_id) {
  const auto& array = nb::cast<const Array&>(owner);
  const Shape shape = array.shape();
  const std::array<size_t, 2> lengths = {static_cast<size_t>(shape.front()),
                                         static_cast<size_t>(shape.back())};
  const auto view = [&]<class... Access>(nb::handle keeper) {
    return nb::borrow<nb::any>(
        nb::ndarray<Framework, Access...>(
            detail::address_of(array), shape.size(), lengths.data(), keeper, array.strides().data(),
            dlpack_types.at(static_cast<size_t>(array.dtype())), device_type, device_id)
            .cast(nb::rv_policy::reference));
  };
  if (array.read_only() && !writable) return view.template operator()<nb::ro>(owner);
  return view.template operator()<>(nb::cast(Hold{detail::lend(array)}));
}

void require_numpy_type(const Array& array) {
  if (array.dtype() == DType::bfloat16)
    throw nb::type_error("NumPy has no bfloat16; use astype for float32, or to_torch");
}

nb::any to_numpy(nb::handle owner, bool writable) {
  require_numpy_type(nb::cast<const Array&>(owner));
  const nb::any view = lend<nb::numpy>(owner, writable, nb::device::cpu::value, 0);
  // An int64 view arrives as NumPy's `longlong`, which equals `int64` but is a different class.
  const bool renames = nb::cast<const Array&>(owner).dtype() == DType::int64;
  return renames ? nb::borrow<nb::any>(nb::object(view.attr("view")("int64"))) : view;
}

/// NumPy's class of scalars for each type. They are never released, like the module itself.
std::vector<nb::handle> scalar_classes;

/// Returns the only element of an array on any device.
nb::any to_numpy_scalar(const Array& array) {
  require_numpy_type(array);
  const Scalar element = [&] {
    const Unlocked while_waiting;
    const char code = detail::stored_types()[static_cast<size_t>(array.dtype())].code;
    const Array own = array.to(Device());
    if (code == 'c') return Scalar(own.item<std::complex<double>>());
    return code == 'f' ? Scalar(own.item<double>()) : Scalar(own.item<int64_t>());
  }();
  return nb::borrow<nb::any>(scalar_classes.at(static_cast<size_t>(array.dtype()))(element));
}

}  // namespace

SparseMatrix borrow_matrix(bool by_columns, MatrixShape shape, const HostArray& offsets,
                           const HostArray& indices, const HostArray& values) {
  const auto view = [](const HostArray& foreign) {
    if (const MaybeArray array = borrow(foreign, {}, {})) return *array;
    throw nb::type_error("this type cannot be borrowed");
  };
  return (by_columns ? SparseMatrix::from_csc : SparseMatrix::from_csr)(
      shape, view(offsets), view(indices), view(values), {.copy = false});
}

void bind_arrays(nb::module_& module) {
  module.def("type_names", [] {
    std::vector<std::string_view> names(detail::stored_types().size());
    std::ranges::transform(detail::stored_types(), names.begin(), &detail::TypeInfo::name);
    return names;
  });
  for (const detail::TypeInfo& type : detail::stored_types()) {
    if (type.dtype == DType::bfloat16) break;
    nb::object scalar = nb::module_::import_("numpy").attr("dtype")(type.name).attr("type");
    scalar_classes.push_back(scalar.release());
  }
  const nb::class_<Hold> hold(module, "Hold");
  nb::class_<Array>(module, "Array")
      .def_static("empty", &Array::empty, unlocked)
      .def_static("full", &Array::full, unlocked)
      .def_static("borrow", borrow<nb::ndarray<>>)
      .def_static("borrow", borrow<nb::ndarray<nb::ro>>)
      .def_static("borrow_from_cuda", borrow_from_cuda)
      .def("share", share, unlocked)
      .def("numpy", to_numpy)
      .def("item", to_numpy_scalar)
      .def("lend",
           [](nb::handle self, Pair device) -> nb::any {
             return lend<nb::array_api>(self, false, static_cast<int>(device.first),
                                        static_cast<int>(device.second));
           })
      .def("loan", [](const Array& array) { return Hold{detail::lend(array)}; })
      .def("on_write",
           [](const Array& array, const Callback<void()>& notify) {
             return Hold{detail::on_write(array, notify)};
           })
      .def(
          "address",
          [](const Array& array) { return std::bit_cast<uintptr_t>(detail::address_of(array)); },
          unlocked)
      .def("strides", &Array::strides)
      .def("on_cpu", [](const Array& array) { return array.device().kind() == DeviceKind::cpu; })
      .def("device", &Array::device)
      .def("dtype", &Array::dtype)
      .def("shape", &Array::shape)
      .def("size", &Array::size)
      .def("read_only", &Array::read_only)
      .def("slice", &Array::slice)
      .def("T", &Array::T)
      .def("reshape", &Array::reshape)
      .def("copy", &Array::copy, unlocked)
      .def("to", &Array::to, unlocked)
      .def("astype", &Array::astype, unlocked);
}

}  // namespace sparsum::python
