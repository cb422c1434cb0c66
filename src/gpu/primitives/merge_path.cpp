#include "gpu/primitives/merge_path.hpp"

#include <algorithm>

namespace sparsum::gpu {
namespace {

constexpr size_t most_kept_tilings = 4;
/// A product with more scratch than this is so long that preparing it costs little.
constexpr int64_t most_kept_bytes = 8 << 20;

}  // namespace

void Tiling::cut(Module& module, const Csr& a) {
  if (is_cut) return;
  module.launch("cut_path", threads(tiles + 1), a.offsets, static_cast<int32_t>(a.rows), tiles,
                path.tile_cost, path.row_cost, path.slack, cuts, arrivals, path.counters);
  is_cut = true;
}

Module& Tiling::module(const Algebra& algebra, int64_t variant, FunctionRef<Module&()> load) {
  if (module_ != nullptr && variant == variant_ && algebra.key() == algebra_) return *module_;
  Module& loaded = load();
  algebra_ = algebra.key();
  variant_ = variant;
  return *(module_ = &loaded);
}

void with_tiling(const Csr& a, const MergePath& path, Memo* memo, FunctionRef<void(Tiling&)> use) {
  const int64_t bytes = path.scratch_bytes(a);
  const auto make = [&] { return Tiling(a, path, a.runtime().allocate(bytes)); };
  if (memo == nullptr || bytes > most_kept_bytes || a.runtime().is_capturing()) {
    Tiling own = make();
    return use(own);
  }
  memo->with<std::vector<Tiling>>([&](std::vector<Tiling>& kept) {
    auto found = std::ranges::find(kept, path, &Tiling::path);
    if (found == kept.end()) {
      if (kept.size() == most_kept_tilings) kept.pop_back();
      found = kept.insert(kept.begin(), make());
    }
    std::rotate(kept.begin(), found, found + 1);
    use(kept.front());
  });
}

}  // namespace sparsum::gpu
