// Distributed vectors, and matrix-vector products.
#include <bit>

#include "mpi/parts.hpp"
#include "ops/base/operands.hpp"
#include "ops/spmv/dense_product.hpp"
#include "sparsum/elementwise.hpp"

namespace sparsum {

const mpi::Multiplier& detail::MatrixView::multiplier(DType dtype) const {
  const std::tuple key(transposed, conjugated, dtype);
  insist();
  group().insist_on(dtype);
  auto& kept = part->multipliers;
  if (!kept.contains(key)) {
    std::remove_reference_t<decltype(kept)> made;
    made.try_emplace(key, *part->layout, local(), transposed, dtype);
    group().agree();  // Either all ranks cache the multiplier, or none does.
    kept.merge(made);
  }
  return kept.at(key);
}

namespace mpi {

DistributedVector::DistributedVector(const Communicator& ranks, const Array& local) {
  Group& group = unwrap(ranks);
  group.run("DistributedVector", [&] {
    require_rank("the local part", unwrap(local), 1);
    group.require_same("the type", static_cast<int64_t>(local.dtype()));
    *this = wrap(group, Partition::of_lengths(group, local.size()), local);
  });
}

Communicator DistributedVector::communicator() const {
  return detail::Access::make<Communicator>(impl_->group);
}

int64_t DistributedVector::size() const { return impl_->partition.size(); }

Range DistributedVector::local_range() const { return impl_->partition.own(); }

Array DistributedVector::local() const { return impl_->local; }

Array local_part(Group& group, std::string_view name, const DistributedVector& x,
                 const Partition& partition) {
  const VectorPart& part = unwrap(x);
  require_group(group, *part.group);
  if (x.size() != partition.size()) {
    fail(ErrorKind::value, "{} must have length {}, not {}", name, partition.size(), x.size());
  }
  if (part.partition == partition) return part.local;
  return moved(group, Route::between(group, part.partition, partition), part.local);
}

DistributedVector redistribute(const DistributedVector& x, int64_t local_size) {
  Group& group = *unwrap(x).group;
  return group.together("redistribute", [&] {
    check_shape(local_size, 0);
    const Partition partition = Partition::of_lengths(group, local_size);
    return wrap(group, partition, local_part(group, "x", x, partition));
  });
}

Array gather(const DistributedVector& x) {
  const VectorPart& part = unwrap(x);
  Group& group = *part.group;
  return group.together("gather", [&] {
    const Route route = Route::between(group, part.partition, Partition::gathered(group, x.size()));
    return moved(group, route, part.local.to(Device()));
  });
}

namespace {

/// Returns a vector with the blocks of `x`. `compute` gets the group and this rank's part of `x`.
template <class Compute>
DistributedVector blockwise(const char* name, const DistributedVector& x, const Compute& compute) {
  const VectorPart& part = unwrap(x);
  Group& group = *part.group;
  return group.together(name, [&] {
    const Array local = compute(group, part);
    group.insist_on(local.dtype());  // Equal scalars, such as 2 and 2.0, may promote differently.
    return wrap(group, part.partition, local);
  });
}

}  // namespace

DistributedVector add(const DistributedVector& a, const DistributedVector& b,
                      const AddOptions& options) {
  return blockwise("add", a, [&](Group& group, const VectorPart& own) {
    group.insist_on(options.alpha, options.beta);
    return sparsum::add(own.local, local_part(group, "b", b, own.partition),
                        {.alpha = options.alpha, .beta = options.beta});
  });
}

DistributedVector subtract(const DistributedVector& a, const DistributedVector& b) {
  return blockwise("subtract", a, [&](Group& group, const VectorPart& own) {
    const Array other = local_part(group, "b", b, own.partition);
    if (promote(own.local.dtype(), other.dtype()) == DType::boolean)
      fail(ErrorKind::type, "bools have no difference; convert them");
    return sparsum::add(own.local, other, {.op = "minus"});
  });
}

DistributedVector multiply(const DistributedVector& x, Scalar factor,
                           const MultiplyOptions& options) {
  return blockwise("multiply", x, [&](Group& group, const VectorPart& own) {
    group.insist_on(std::optional(factor));
    return sparsum::multiply(own.local, factor, {.dtype = options.dtype});
  });
}

std::complex<double> dot(const DistributedVector& x, const DistributedVector& y) {
  Group& group = *unwrap(x).group;
  return group.together("dot", [&] {
    auto total = sparsum::dot(x.local(), local_part(group, "y", y, unwrap(x).partition))
                     .item<std::complex<double>>();
    group.sum({reinterpret_cast<double*>(&total), 2});
    return total;
  });
}

double norm(const DistributedVector& x) {
  Group& group = *unwrap(x).group;
  return group.together("norm", [&] {
    const auto mine = sparsum::norm(x.local()).item<double>();
    std::vector<int64_t> all = group.all_gather(std::bit_cast<int64_t>(mine));
    return sparsum::norm(Array::borrow(all.data(), {group.size}, DType::float64)).item<double>();
  });
}

std::string prepare(const DistributedMatrix& a, DType dtype) {
  return group_of(a).together("prepare", [&] { return unwrap(a).multiplier(dtype).layout(); });
}

DistributedVector matmul(const DistributedMatrix& a, const DistributedVector& x,
                         const MatmulOptions& options) {
  const MatrixView& view = unwrap(a);
  Group& group = view.group();
  return group.together("matmul", [&] {
    group.insist_on(options.alpha, options.beta);
    Array operand = local_part(group, "x", x, view.columns());
    const DType dtype =
        product_type(a.dtype(), unwrap(operand), {.alpha = options.alpha, .beta = options.beta});
    if (options.out && unwrap(*options.out).partition != view.rows()) {
      fail(ErrorKind::value,
           "out must be in the blocks of the matrix's {} rows; see redistribute and local_rows",
           a.rows());
    }
    if (options.out)
      require_fit(options.out->local(), unwrap(a.device()), {view.rows().own().size()}, dtype);
    if (!options.out && options.beta && !is_zero(*options.beta))
      fail(ErrorKind::value, "beta needs out");
    const DistributedVector y =
        options.out
            ? *options.out
            : wrap(group, view.rows(), Array::empty({view.rows().own().size()}, dtype, a.device()));
    if (overlap(unwrap(operand), unwrap(y.local()))) operand = operand.copy();
    view.multiplier(dtype)(operand.astype(dtype), y.local(), options.alpha, options.beta);
    return y;
  });
}

}  // namespace mpi
}  // namespace sparsum
