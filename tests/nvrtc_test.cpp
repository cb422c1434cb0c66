// With SPARSUM_CHECK_NVRTC set, every program that the tests loaded on any GPU back end is also
// compiled for NVIDIA's cards when they end. That needs no GPU, and no list to keep up to date.
#include <set>

#include "core/handles.hpp"
#include "core/parallel.hpp"
#include "gpu/cuda/nvrtc.hpp"
#include "gpu/runtime.hpp"
#include "support.hpp"

namespace sparsum::test {
namespace {

class CompileWithNvrtc : public testing::Environment {
  void TearDown() override {
    if (std::getenv("SPARSUM_CHECK_NVRTC") == nullptr) return;
    std::set<gpu::Program> distinct;
    std::set<std::string_view> covered = {"dialect", "terms", "arithmetic", "memory",
                                          "collectives"};
    for (const Device& device : test_gpus()) {
      for (const gpu::Program& program : static_cast<gpu::GpuRuntime&>(unwrap(device)).programs()) {
        distinct.insert(program);
        covered.insert(program.files().begin(), program.files().end());
      }
    }
    for (const gpu::KernelFile& file : gpu::kernel_files()) {
      EXPECT_TRUE(covered.contains(file.name)) << "no test loads " << file.name << ".cl";
    }

    const std::vector programs(distinct.begin(), distinct.end());
    const gpu::cuda::Nvrtc nvrtc(13);
    for (const int architecture : {75, 80, 90}) {
      parallel_for(std::ssize(programs), [&](int64_t i) {
        const auto output = nvrtc.compile(programs[i].source({.nvidia = architecture}),
                                          architecture, programs[i].registers());
        EXPECT_NE(output.cubin, "");
        EXPECT_EQ(output.warnings, "") << programs[i].files().back() << ".cl";
      });
      std::cout << programs.size() << " programs compile for sm_" << architecture << '\n';
    }
  }
};

[[maybe_unused]] const auto* const registered =
    testing::AddGlobalTestEnvironment(new CompileWithNvrtc);

}  // namespace
}  // namespace sparsum::test
