#include "mpi/multiplier.hpp"

#include "ops/primitives/copy.hpp"
#include "ops/spmv/spmv_plan.hpp"

namespace sparsum::mpi {
namespace {

SparseMatrix picker(const Halo& halo, int64_t cols, Device device) {
  return wrap(
      csr_of(cols, iota(unwrap(device), halo.asked.size() + 1), unwrap(halo.asked.to(device))),
      std::nullopt);
}

/// The entries in ghost columns, which are numbered as they arrive.
SparseMatrix ghost_block(const Columns& columns, const Halo& halo, const Compressed& local) {
  std::vector<int32_t> arrival(columns.ghosts().size());
  for (int32_t n = 0; n < std::ssize(halo.wanted); ++n) arrival[halo.wanted[n]] = n;
  const Array numbers(arrival, wrap(local.csr.runtime()));
  auto [csr, values] = keep_entries(local, columns.is_ghost(each(local.csr.column_array())));
  map_into(csr.column_array(), at(unwrap(numbers), columns.ghost_place(each(csr.column_array()))));
  csr.cols = std::ssize(halo.wanted);
  return wrap(csr, values);
}

std::optional<Dense> few_busy_rows(const SparseMatrix& a) {
  const Dense offsets = unwrap(a.offsets());
  const Subset busy =
      subset_where(offsets.runtime(), a.rows(),
                   each(offsets.slice(1, a.rows() + 1)) > each(offsets.slice(0, a.rows())));
  if (busy.members > a.rows() / 4) return std::nullopt;
  return compacted(busy, position().as(DType::int32));
}

}  // namespace

struct Multiplier::Parts {
  static Parts of(const Layout& layout, const SparseMatrix& local, bool transposes) {
    const Compressed arrays = arranged(unwrap(local), false, local.dtype());
    const Halo& halo = layout.halo(arrays.csr);
    Parts plain{picker(halo, layout.columns.own().size(), local.device()),
                own_block(layout, arrays), ghost_block(layout.columns, halo, arrays), halo.route};
    if (!transposes) return plain;
    return {sparsum::transpose(plain.unpack), sparsum::transpose(plain.local),
            sparsum::transpose(plain.pack), plain.route.reversed()};
  }

  SparseMatrix pack;
  SparseMatrix local;
  SparseMatrix unpack;
  Route route;
};

Multiplier::Multiplier(const Layout& layout, const SparseMatrix& local, bool transposes,
                       DType dtype)
    : Multiplier(*layout.group, Parts::of(layout, local, transposes), dtype) {}

Multiplier::Multiplier(Group& group, const Parts& parts, DType dtype)
    : pack_(parts.pack, {.dtype = dtype}),
      local_(parts.local, {.dtype = dtype}),
      transfer_(group, parts.route,
                unwrap(Array::empty({parts.pack.rows()}, dtype, local_.device()))),
      busy_rows_(few_busy_rows(parts.unpack)),
      unpack_(busy_rows_ ? extract(parts.unpack, {.rows = wrap(*busy_rows_)}) : parts.unpack,
              {.dtype = dtype}),
      busy_part_(
          unwrap(Array::empty({busy_rows_ ? busy_rows_->size() : 0}, dtype, local_.device()))) {}

void Multiplier::operator()(const Array& x, const Array& y, const std::optional<Scalar>& alpha,
                            const std::optional<Scalar>& beta) const {
  const DType dtype = local_.dtype();
  const Dense from = contiguous_as(unwrap(x), dtype);
  const Dense to = contiguous_as(unwrap(y), dtype);
  note_write(unwrap(y));
  (*this)({Scaling::of(alpha, beta, dtype), from.buffer, to.buffer});
  if (to.buffer.allocation != unwrap(y).buffer.allocation) copy_into(unwrap(y), to);
}

void Multiplier::operator()(const SpmvVectors& vectors) const {
  const DType dtype = local_.dtype();
  const auto run = [](const SpmvPlan& plan, const SpmvVectors& operands) {
    if (plan.shape().rows > 0) layout_of(plan).run(operands);
  };
  Group& group = transfer_.group();
  group.attempt(
      [&] { run(pack_, {Scaling::of({}, {}, dtype), vectors.x, transfer_.items().buffer}); });
  transfer_.run([&] { run(local_, vectors); });
  if (transfer_.arrivals().size() == 0) return;

  group.attempt([&] {
    const Dense y = Dense::vector(vectors.y, local_.shape().rows, dtype);
    if (busy_rows_) take_into(busy_part_, y, *busy_rows_);
    run(unpack_, {{vectors.alpha, vectors.beta, vectors.scales, OldValue::added},
                  transfer_.arrivals().buffer,
                  busy_rows_ ? busy_part_.buffer : y.buffer});
    if (busy_rows_) put(y, *busy_rows_, busy_part_);
  });
}

}  // namespace sparsum::mpi
