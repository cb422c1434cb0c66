// A use of each public name for types, errors, devices, containers and files.
#include <algorithm>

#include "samples.hpp"

namespace sparsum::test {
namespace {

void types() {
  assert(count_up({DType::boolean, DType::int32, DType::uint32, DType::int64, DType::float32,
                   DType::float64, DType::complex64, DType::complex128, DType::float16,
                   DType::bfloat16}));
  assert(dtype_named(name_of(dtype_of<float>())) == DType::float32 && size_of(DType::int64) == 8);
  assert(Scalar(true).value() == Scalar::Value(true) && Scalar(2.5).value() == Scalar::Value(2.5));
  assert(Scalar(std::complex(0.0F, 1.0F)).value().index() == 3);
  assert(std::string_view(version()).find('.') != std::string_view::npos);
}

void errors() {
  assert(count_up({ErrorKind::value, ErrorKind::type, ErrorKind::index, ErrorKind::memory,
                   ErrorKind::device, ErrorKind::file}));
  const Error error(ErrorKind::file, "no");
  const std::runtime_error& standard = error;
  assert(error.kind() == ErrorKind::file && standard.what() == std::string("no"));
  assert(error.operation().empty() && error.cause() == "no");
  assert(!error.option() && !error.path() && !error.index());

  const InterruptScope scope([] {});
  const Progress progress = scope.progress();
  assert(progress.stage == nullptr && progress.fraction == 0);
}

void devices_and_memory() {
  assert(count_up({DeviceKind::cpu, DeviceKind::cuda, DeviceKind::opencl}));
  const Device cpu("cpu");
  assert(cpu == Device() && cpu.kind() == DeviceKind::cpu && cpu.name() == "cpu");
  assert(!cpu.model().empty() && cpu.native_context() == nullptr &&
         why_missing(cpu.kind()).empty());
  assert(devices().front() == cpu && std::ranges::count(devices(), Device::best()) == 1);
  for (const UnusableDevice& gpu : unusable_devices()) {
    assert(!gpu.name.empty() && !gpu.reason.empty());
  }
  set_thread_count(1);
  assert(thread_count() == 1);

  const StreamScope scope(Device("cpu"), nullptr);
  cpu.synchronize();
  cpu.trim();
  cpu.reset_peak();
  const MemoryUse use = cpu.memory();
  assert(use.total > 0 && use.cached == 0 && use.peak == use.in_use);

  const auto block = std::make_shared<std::vector<double>>(1000);
  cpu.set_allocator([&](int64_t, void*) { return std::shared_ptr<void>(block, block->data()); });
  assert(Array::empty({1}, DType::float64, Device()).data() == block->data());
  cpu.set_allocator(Allocator());
}

void arrays() {
  Numbers own = {1, 2, 3, 4};
  const Array x = Array::borrow(own.data(), Shape{2}, DType::float64,
                                BorrowOptions{.device = Device(),
                                              .strides = {2},
                                              .byte_offset = 8,
                                              .owner = nullptr,
                                              .read_only = true});
  assert(x.device() == Device() && x.dtype() == DType::float64 && x.shape() == Shape{2});
  assert(x.strides() == Shape{2} && x.size() == 2 && x.read_only());
  assert(x.data() == &own[1] && x.byte_offset() == 0 && x.slice(1, 2).item<double>() == 4);
  assert(x.copy().to(Device()).astype(DType::int32).span<int32_t>()[1] == 4);
  assert(Array::borrow(std::span(own)).reshape({2, 2}).T().to_vector<int>()[1] == 3);
  assert(is(Array::full({2}, 7, DType::int32, Device()), {7, 7}));
}

void matrices() {
  const Array offsets = integers({0, 1, 3});
  const Array indices = integers({0, 0, 1});
  const Array values = reals({2, 1, 3});
  const SparseMatrix a = SparseMatrix::from_csr({2, 2}, offsets, indices, values,
                                                ConstructOptions{.copy = false, .validate = true});
  assert(a.shape() == (MatrixShape{.rows = 2, .cols = 2}) && a.rows() == a.cols() && a.nnz() == 3);
  assert(a.device() == Device() && a.dtype() == DType::float64 && !a.is_csc());
  assert(is(a.offsets(), {0, 1, 3}) && is(a.indices(), {0, 0, 1}) && is(*a.values(), {2, 1, 3}));
  assert(is(a.T().H().copy().to(Device()).astype(DType::int32), {2, 0, 1, 3}));
  assert(is(a.with_values(reals({4, 5, 6}), ValuesOptions{.copy = false}), {4, 0, 5, 6}));
  assert(is(SparseMatrix::from_csc({2, 2}, offsets, indices), {1, 1, 0, 1}));
  assert(SparseMatrix::from_dense(values.reshape({1, 3}), FromDenseOptions{.fill = 1}).nnz() == 2);
  assert(is(SparseMatrix::from_coo({1, 1}, integers({1, 1, 1}), integers({1, 1, 1}), values,
                                   CooOptions{.base = 1, .combine = Combine::max}),
            {3}));
  assert(count_up({Combine::plus, Combine::min, Combine::max, Combine::first, Combine::last}));
}

void formats() {
  const SparseMatrix a = sample();
  assert(to_csc(a).is_csc() && !to_csr(a.T()).is_csc());
  assert(
      is(to_dense(a, ToDenseOptions{.fill = 9, .dtype = DType::float64, .out = {}}), {2, 9, 1, 3}));

  const Coo coo = to_coo(a);
  assert(is(SparseMatrix::from_coo(coo.shape, coo.rows, coo.columns, coo.values), {2, 0, 1, 3}));

  const Bsr bsr = to_bsr(a, {2, 2});
  assert(bsr.shape == bsr.block && is(bsr.offsets, {0, 1}) && is(bsr.indices, {0}));
  assert(is(bsr.values, {2, 0, 1, 3}) && SparseMatrix::from_bsr(bsr).nnz() == 4);
}

void vectors() {
  const SparseVector v = SparseVector::from_coo(2, integers({1}), reals({5}));
  assert(v.device() == Device() && v.size() == 2 && v.nnz() == 1 && v.dtype() == DType::float64);
  assert(is(v.indices(), {1}) && is(*v.values(), {5}));
  assert(is(v.copy().to(Device()).astype(DType::int32), {0, 5}));
  assert(SparseVector::from_dense(reals({0, 5})).nnz() == 1);
  assert(SparseVector::empty(2, DType::int32, Device()).nnz() == 0);

  const Array x = reals({1, 2});
  assert(is(gather(x, v), {0, 2}));
  scatter(x, v);
  assert(is(x, {1, 5}));
}

void entries() {
  const SparseMatrix a = sample();
  set_entry(a, 0, 0, 4);
  set_entries(a, integers({1}), integers({0}), ArrayOrScalar(5));
  assert(!get_entry(a, 0, 1) && is(get_entries(a, integers({0, 1}), integers({0, 0})), {4, 5}));
  set_diagonal(a, reals({6}), DiagonalOptions{.offset = -1});
  assert(is(diagonal(a, {.offset = -1}), {6}));
}

void files() {
  const std::filesystem::path path = "handles.mtx";
  assert(count_up({Symmetry::general, Symmetry::symmetric, Symmetry::skew, Symmetry::hermitian}));
  write(path, reals({1, 2}));
  assert(is(read_array(path), {1, 2}));
  write(path, generate("poisson:2"),
        WriteOptions{.format = "mtx", .symmetry = Symmetry::symmetric, .layout = {}, .vector = {}});
  FileDetails details;
  const ReadOptions file{.format = "mtx",
                         .member = {},
                         .layout = {},
                         .size_limit = 1000,
                         .decimal = '.',
                         .separator = {},
                         .header = {},
                         .columns = {},
                         .base = 1,
                         .bipartite = false,
                         .pattern = false,
                         .details = &details};
  assert(read(path, file).nnz() == 32);
  assert(details.format == "Matrix Market" && details.base == 1 && details.repeats == 0);
  assert(!details.separator && !details.header && !details.layout && !details.vector);
  assert(details.columns.empty() && details.ignored.empty());

  const Array ends(std::vector{4, 7});
  assert(from_edges(ends, ends, {}, FromEdgesOptions{.undirected = true, .combine = {}})
             .matrix.nnz() == 2);

  const ReadGraphResult found = read_graph(
      path,
      ReadGraphOptions{.undirected = true, .relabel = true, .combine = Combine::max, .file = file});
  const VertexIds ids = found.ids.value();
  assert(found.matrix.nnz() == 32 && std::get<std::vector<int64_t>>(ids).back() == 8);
  std::filesystem::remove(path);
}

}  // namespace
}  // namespace sparsum::test

int main() {
  namespace use = sparsum::test;
  return use::run({use::types, use::errors, use::devices_and_memory, use::arrays, use::matrices,
                   use::formats, use::vectors, use::entries, use::files});
}
