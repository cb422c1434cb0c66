// The `DistributedMatrix` handle, and the operations that only move or merge entries.
#include "mpi/assemble.hpp"

namespace sparsum::mpi {
namespace {

/// Returns the view with its local matrix replaced by `change(local)`, which keeps the pattern.
template <class Change>
DistributedMatrix changed(const char* name, const MatrixView& a, const Change& change) {
  return a.group().together(name, [&] {
    const SparseMatrix local = change(a.part->local);
    a.group().require_same("the type", local.dtype() ? static_cast<int64_t>(*local.dtype()) : -1);
    return wrap({view_of(a.part->layout, local).part, a.transposed, a.conjugated});
  });
}

/// Renumbers the local matrix's columns for `wider`. `numbers` holds each ghost's number in
/// `wider`.
SparseMatrix widened(const MatrixPart& a, const Columns& wider, const Array& numbers) {
  if (a.layout->columns == wider) return a.local;
  Csr csr = a.csr();
  const Expr column = a.layout->columns.within(wider, unwrap(numbers.to(a.local.device())),
                                               each(csr.column_array()));
  csr.columns = evaluated(csr.runtime(), csr.nnz, column).buffer;
  csr.cols = wider.count();
  return wrap(csr, unwrap(a.local).values);
}

}  // namespace

void require_group(const Group& group, const Group& other) {
  if (&group != &other)
    fail(ErrorKind::value, "the operands were made with different communicators");
}

Communicator DistributedMatrix::communicator() const {
  return detail::Access::make<Communicator>(impl_->part->layout->group);
}

MatrixShape DistributedMatrix::shape() const {
  return {impl_->rows().size(), impl_->columns().size()};
}

int64_t DistributedMatrix::nnz() const { return impl_->part->layout->nnz; }

std::optional<DType> DistributedMatrix::dtype() const { return impl_->part->local.dtype(); }

Device DistributedMatrix::device() const { return impl_->part->local.device(); }

Range DistributedMatrix::local_rows() const { return impl_->rows().own(); }

Range DistributedMatrix::local_columns() const { return impl_->columns().own(); }

int64_t DistributedMatrix::local_nnz() const { return impl_->part->local.nnz(); }

std::optional<Array> DistributedMatrix::local_values() const {
  return impl_->group().together("local_values", [&] {
    const std::optional<Array> values = impl_->local().values();
    return values ? std::optional(values->copy()) : std::nullopt;
  });
}

Coo DistributedMatrix::local_entries() const {
  return impl_->group().together("local_entries", [&] { return entries_of(*impl_); });
}

int64_t DistributedMatrix::halo_size() const {
  const MatrixPart& part = *impl_->part;
  return part.group().together("halo_size",
                               [&] { return std::ssize(part.layout->halo(part.csr()).wanted); });
}

DistributedMatrix DistributedMatrix::T() const {
  return wrap({impl_->part, !impl_->transposed, impl_->conjugated});
}

DistributedMatrix DistributedMatrix::H() const {
  const bool is_complex = dtype() && kind_of(*dtype()) == Kind::complex;
  return wrap({impl_->part, !impl_->transposed, is_complex && !impl_->conjugated});
}

DistributedMatrix DistributedMatrix::with_values(const std::optional<Array>& values) const {
  return changed("with_values", {impl_->part, impl_->transposed}, [&](const SparseMatrix& local) {
    return local.with_values(values ? std::optional(values->to(device())) : std::nullopt);
  });
}

DistributedMatrix DistributedMatrix::astype(DType dtype) const {
  return changed("astype", *impl_, [&](const SparseMatrix& local) {
    return local.dtype() == dtype ? local.copy() : local.astype(dtype);
  });
}

DistributedMatrix DistributedMatrix::to(Device device) const {
  return impl_->group().together("to", [&] {
    // All ranks must cache the same plans, so all of them drop their plans if any rank changes
    // device.
    if (impl_->group().sum(int64_t{device != this->device()}) == 0) return *this;
    return changed("to", *impl_, [&](const SparseMatrix& local) {
      return device == local.device() ? local.copy() : local.to(device);
    });
  });
}

SparseMatrix gather(const DistributedMatrix& a) {
  Group& group = group_of(a);
  return group.together("gather", [&] {
    const MatrixView whole = arranged(unwrap(a.to(Device())), Partition::gathered(group, a.rows()),
                                      Partition::gathered(group, a.cols()));
    return whole.part == unwrap(a).part ? whole.part->local.copy() : whole.part->local;
  });
}

DistributedMatrix transpose(const DistributedMatrix& a) {
  return group_of(a).together("transpose", [&] {
    const MatrixView of_transpose = by_rows(unwrap(a.T()));
    return wrap(of_transpose.part == unwrap(a).part
                    ? view_of(of_transpose.part->layout, of_transpose.part->local.copy())
                    : of_transpose);
  });
}

DistributedMatrix add(const DistributedMatrix& a, const DistributedMatrix& b,
                      const AddOptions& options) {
  Group& group = group_of(a);
  return group.together("add", [&] {
    require_group(group, group_of(b));
    if (a.shape() != b.shape()) {
      fail(ErrorKind::value, "the shapes {} x {} and {} x {} differ", a.rows(), a.cols(), b.rows(),
           b.cols());
    }
    group.insist_on(options.alpha, options.beta);
    const MatrixView left = by_rows(unwrap(a));
    const MatrixView right = arranged(unwrap(b), left.rows(), left.columns());
    std::vector<int64_t> ghosts = left.part->layout->columns.ghosts();
    const int64_t lefts = std::ssize(ghosts);
    std::ranges::copy(right.part->layout->columns.ghosts(), std::back_inserter(ghosts));
    const auto [columns, numbers] = Columns::with(left.columns(), ghosts);
    const SparseMatrix sum =
        sparsum::add(widened(*left.part, columns, numbers.slice(0, lefts)),
                     widened(*right.part, columns, numbers.slice(lefts, numbers.size())),
                     {.alpha = options.alpha, .beta = options.beta});
    group.insist_on(sum.dtype());
    return wrap(view_of(group, left.rows(), columns, sum));
  });
}

}  // namespace sparsum::mpi
