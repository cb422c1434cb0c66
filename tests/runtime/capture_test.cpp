// Recording launches and running them again. cli_replay_test.cpp has the settings and the files.
#include "sparsum/detail/capture.hpp"

#include "gpu/primitives/copy.hpp"
#include "gpu/runtime/capture/recorder.hpp"
#include "spgemm/spgemm_support.hpp"
#include "support/edited.hpp"
#include "support/own_device.hpp"

namespace sparsum::test {
namespace {

using detail::Capture;
using Outcome = detail::Replayed::Outcome;
using testing::HasSubstr;

class Captures : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT(why_missing(DeviceKind::opencl).empty(), "an OpenCL device, such as PoCL");
    recording = &own_device(unwrap(plain()).info(), plain_runtime().traits(), &recorder);
  }

  static Device plain() { return Device("opencl:0"); }
  static gpu::GpuRuntime& plain_runtime() { return static_cast<gpu::GpuRuntime&>(unwrap(plain())); }

  /// The kernels of the launches whose replay is not as recorded.
  std::vector<std::string> suspects() const {
    Capture capture(folder.path());
    std::vector<std::string> kernels;
    for (const auto& launch : capture.launches()) {
      const Outcome outcome = capture.replay(launch.number, plain()).outcome;
      if (outcome != Outcome::same && outcome != Outcome::unchecked)
        kernels.push_back(launch.kernel);
    }
    return kernels;
  }

  /// Records one launch of the text's kernel `k`.
  template <class... Args>
  int64_t record(const std::string& text, const Args&... args) {
    gpu::Source source = gpu::Program{"bits"}.source(recording->traits());
    source.text += text;
    recording->load(source).launch("k", gpu::threads(4), args...);
    return Capture(folder.path()).launches().back().number;
  }

  template <class T>
  Buffer put(const std::vector<T>& items) {
    return unwrap(Array(items, wrap(*recording))).buffer;
  }

  TemporaryFolder folder;
  gpu::Recorder recorder{folder.path(), {}};
  gpu::GpuRuntime* recording = nullptr;
};

/// As if the compiler had got one kernel wrong: the capture has the right text, and wrong results.
TEST_F(Captures, ReplayFindsAWrongKernelInTheMiddleOfAProduct) {
  const AsLarge large;
  const HostMatrix a = with_values(scattered(120, 120, 40, 1));
  const HostMatrix expected = reference_product(a, a, DType::float64);
  const auto square = [&](Device device) {
    return matmul(on_device(a, device), on_device(a, device));
  };
  ASSERT_TRUE(is_exactly(square(plain()), expected));
  for (const gpu::Program& program : plain_runtime().programs()) {
    if (program.files().back() != "spgemm_sums") continue;
    const gpu::Source right = program.source(recording->traits());
    const bool is_used = right.text.find("typedef double Value;") != std::string::npos;
    if (!is_used) continue;
    const std::string wrong = edited(right.whole(), "*sum = add(*sum, product)", "*sum = product");
    recording->load(program) =
        recording->load(right, recording->driver().compile(wrong, right.registers));
  }
  ASSERT_FALSE(is_exactly(square(wrap(*recording)), expected));

  EXPECT_THAT(suspects(),
              testing::AllOf(testing::Not(testing::IsEmpty()), testing::Each("sum_products")));
  Capture capture(folder.path());
  const auto launches = capture.launches();
  const auto planted = std::ranges::find(launches, "sum_products", &detail::CapturedLaunch::kernel);
  EXPECT_GT(planted->number, launches.front().number);
  EXPECT_LT(planted->number, launches.back().number);
  EXPECT_EQ(planted->operation, "matmul");
  EXPECT_EQ(capture.replay(planted->number, plain()).differences.at(0).buffer, "values");
}

TEST_F(Captures, GraphAlgorithmsReplayAsRecorded) {
  const SparseMatrix a =
      on_device(with_ones(scattered(600, 600, 30, 1)), wrap(*recording), DType::float32);
  graph::bfs(a, 0);
  graph::sssp(a, 0);
  graph::components(a);
  EXPECT_THAT(suspects(), testing::IsEmpty());
}

TEST_F(Captures, ViewsAndAliasesShareARegion) {
  const Buffer whole = put<int32_t>({1, 2, 3, 4, 5, 6, 7, 8});
  const Buffer alias = recording->borrow(whole.allocation->block.handle, 32, nullptr);
  const int64_t number = record(R"(
KERNEL k(GLOBAL const i32* from, GLOBAL i32* to, GLOBAL i32* unused, i32 factor) {
  if (global_index() < 4) to[global_index()] = factor * from[global_index()];
})",
                                whole, alias + 16, Buffer{}, int32_t{10});
  Capture capture(folder.path());
  std::vector<std::string> values;
  for (const auto& argument : capture.arguments(number)) values.push_back(argument.value);
  EXPECT_THAT(values, testing::ElementsAre("region 0, from byte 0 of 32, changed",
                                           "region 0, from byte 16 of 32, changed", "null", "10"));
  EXPECT_EQ(capture.replay(number, plain()).outcome, Outcome::same);

  const auto result =
      capture.replay(number, plain(),
                     {edited(capture.text(number), "factor * from[global_index()]",
                             "global_index() < 2 ? factor * from[global_index()] : -1"),
                      3});
  EXPECT_EQ(result.seconds.size(), 3);
  ASSERT_EQ(result.differences.size(), 1);
  const auto& [buffer, element, recorded, replayed, count] = result.differences[0];
  EXPECT_EQ(std::tie(buffer, element, recorded, replayed, count),
            std::tuple("to", 2, "30", "-1", 2));
}

TEST_F(Captures, WhatMayVaryIsMarked) {
  const int64_t number = record(R"(
typedef struct { i32 a, b, c; } Triple;
typedef struct { float item[1]; } Reals;
// @unordered queue
// @racy trail
KERNEL k(GLOBAL Triple* queue, GLOBAL i32* trail, GLOBAL Reals* reals) {
  const i32 i = (i32)global_index();
  if (i >= 4) return;
  const Triple item = {7, 8, i};
  queue[i] = item;
  trail[i] = i;
  reals[i].item[0] = as_float(0x7fc00000);
})",
                                put(std::vector<int32_t>(12)), put(std::vector<int32_t>(4)),
                                put(std::vector<float>(4)));
  Capture capture(folder.path());
  std::string text = edited(capture.text(number), "queue[i]", "queue[3 - i]");
  text = edited(edited(text, "trail[i] = i", "trail[i] = 9"), "0x7fc00000", "0x7fffffff");
  EXPECT_EQ(capture.replay(number, plain(), {text}).outcome, Outcome::same);

  const auto wrong = capture.replay(number, plain(), {edited(text, "8, i}", "8, i == 1 ? 9 : i}")});
  const auto& [buffer, element, recorded, replayed, count] = wrong.differences.at(0);
  EXPECT_EQ(std::tie(buffer, element, recorded, replayed, count),
            std::tuple("queue", 2, "{7, 8, 1}", "{7, 8, 9}", 1));

  const std::string all_racy = edited(text, "@racy trail", "@racy queue trail reals");
  EXPECT_EQ(
      capture.replay(number, plain(), {edited(all_racy, "// @unordered queue\n", "")}).outcome,
      Outcome::unchecked);
}

TEST_F(Captures, EqualBuffersAreStoredOnce) {
  for (int n = 0; n < 3; ++n) {
    gpu::fill(Dense::vector(put<int32_t>({1, 2, 3}), 3, DType::int32), Element::of(int32_t{5}));
  }
  // The summary, three launches, the text, and the buffer before and after.
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 7);
}

TEST_F(Captures, ADeviceSaysWhatItCannotRun) {
  gpu::fill(Dense::vector(put<int32_t>({1, 2, 3}), 3, DType::int32), Element::of(int32_t{5}));
  Capture capture(folder.path());
  const int64_t number = capture.launches().at(0).number;
  const auto reason = [&](Device device, const std::optional<std::string>& text = {}) {
    const auto result = capture.replay(number, device, {text});
    EXPECT_EQ(result.outcome, Outcome::cannot_run);
    return result.reason;
  };
  DeviceInfo info = recording->info();
  EXPECT_THAT(reason(wrap(own_device(info, {.group_size = 64}))), HasSubstr("groups of 256"));
  info.largest_allocation = 8;
  EXPECT_THAT(reason(wrap(own_device(info, {}))), HasSubstr("no room for 12 bytes"));
  EXPECT_THAT(reason(plain(), ".version 8.0\n.entry fill(a, b, c)"),
              HasSubstr("only a CUDA device"));
  EXPECT_ERROR(capture.replay(number, plain(), {"KERNEL fill(i32 a) {}"}), value, "1 parameters");
  EXPECT_ERROR(capture.replay(number, Device()), device, "PoCL");
}

}  // namespace
}  // namespace sparsum::test
