#include "sparsum/update.hpp"
#include "values.hpp"

namespace sparsum::capi {
namespace {

Shape shape_from(int32_t ndim, const int64_t* shape) {
  if (ndim != 1 && ndim != 2) refuse("an array has one or two dimensions, not {}", ndim);
  required(shape, "shape");
  return {shape, shape + ndim};
}

}  // namespace

extern "C" {

SPARSUM_API sparsum_status sparsum_array_empty(const sparsum_device* device, int32_t dtype,
                                               int32_t ndim, const int64_t* shape,
                                               sparsum_array** array) {
  return guarded(__func__, [&] {
    Result(array, "array")
        .set(Array::empty(shape_from(ndim, shape), dtype_from(dtype), behind(device, "device")));
  });
}

SPARSUM_API sparsum_status sparsum_array_from_host(const sparsum_device* device, int32_t dtype,
                                                   int32_t ndim, const int64_t* shape,
                                                   const void* elements, sparsum_array** array) {
  return guarded(__func__, [&] {
    const Result result(array, "array");
    const Device& home = behind(device, "device");
    const Array host =
        Array::borrow(const_cast<void*>(elements), shape_from(ndim, shape), dtype_from(dtype));
    result.set(home == host.device() ? host.copy() : host.to(home));
  });
}

SPARSUM_API sparsum_status sparsum_array_borrow(const sparsum_device* device, int32_t dtype,
                                                int32_t ndim, const int64_t* shape, void* data,
                                                const sparsum_borrow_options* options,
                                                sparsum_array** array) {
  return guarded(__func__, [&] {
    const Result result(array, "array");
    const Shape lengths = shape_from(ndim, shape);
    const auto given = widened(options);
    const auto loan = std::make_shared<Loan>();
    result.set(Array::borrow(data, lengths, dtype_from(dtype),
                             {.device = behind(device, "device"),
                              .strides = given.strides ? shape_from(ndim, given.strides) : Shape(),
                              .byte_offset = given.byte_offset,
                              .owner = loan,
                              .read_only = given.read_only != 0}));
    loan->end_with(given.release, given.context);
  });
}

SPARSUM_API sparsum_status sparsum_array_to_host(const sparsum_array* array, int32_t dtype,
                                                 int64_t count, void* elements) {
  return guarded(__func__, [&] {
    const Array& source = behind(array, "array");
    if (count != source.size()) refuse("the array has {} elements, not {}", source.size(), count);
    const Array target = Array::borrow(elements, source.shape(), dtype_from(dtype));
    assign(target, source.to(Device()).astype(target.dtype()));
  });
}

SPARSUM_API sparsum_status sparsum_array_assign(sparsum_array* target,
                                                const sparsum_array* source) {
  return guarded(__func__, [&] {
    const Array& to = behind(target, "target");
    assign(to, behind(source, "source").to(to.device()));
  });
}

SPARSUM_API sparsum_status sparsum_array_describe(const sparsum_array* array,
                                                  sparsum_array_info* info) {
  return guarded(__func__, [&] {
    const Array& self = behind(array, "array");
    Shape shape = self.shape();
    Shape strides = self.strides();
    const int64_t ndim = std::ssize(shape);
    shape.resize(2, 1);
    strides.resize(2, 1);
    Info(info).set({0,
                    handle_of(self.device()),
                    code_of(self.dtype()),
                    ndim,
                    {shape[0], shape[1]},
                    {strides[0], strides[1]},
                    self.read_only() ? 1 : 0});
  });
}

SPARSUM_API sparsum_status sparsum_array_data(const sparsum_array* array, void** data,
                                              int64_t* byte_offset) {
  return guarded(__func__, [&] {
    const Array& self = behind(array, "array");
    if (self.device().kind() == DeviceKind::opencl) required(byte_offset, "byte_offset");
    *required(data, "data") = self.data();
    if (byte_offset) *byte_offset = self.byte_offset();
  });
}

SPARSUM_API void sparsum_array_free(sparsum_array* array) { delete array; }

}  // extern "C"
}  // namespace sparsum::capi
