// SPARSUM_CAPTURE, SPARSUM_TRACE and `sparsum replay`.
#include <set>

#include "cli/cli_shell.hpp"
#include "support/edited.hpp"

namespace sparsum::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class CliReplay : public testing::TestWithParam<Device> {
 protected:
  /// The product of a.mtx, whose sum is 7, with these settings.
  Outcome multiply(const std::string& settings) const {
    Outcome outcome = shell.run(on_device("spmv a.mtx --repeat 1 --json"), settings);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(Json::parse(outcome.out)["sum"], 7);
    return outcome;
  }

  static std::string on_device(const std::string& arguments) {
    return fmt::format("{} --device {}", arguments, GetParam().name());
  }

  /// Captures the first product's main kernel alone, and returns its number.
  int64_t capture_one() const {
    multiply("SPARSUM_CAPTURE=c SPARSUM_CAPTURE_KERNELS='multiply_*'");
    return shell.json("replay c")["launches"][0]["number"];
  }

  void edit(const std::string& name, std::string_view from, std::string_view to) const {
    shell.write(name, edited(shell.text(name), from, to));
  }

  Shell shell;
};
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(CliReplay);
INSTANTIATE_TEST_SUITE_P(, CliReplay, testing::ValuesIn(test_gpus()), device_label);

TEST_P(CliReplay, ListsAndReplays) {
  EXPECT_EQ(multiply("SPARSUM_CAPTURE=c").err, "");
  const Json listed = shell.json("replay c")["launches"];
  ASSERT_GE(listed.size(), 5);
  EXPECT_EQ(listed[0]["number"], 1);
  EXPECT_EQ(listed.back()["number"], listed.size());
  EXPECT_THAT(shell.run("replay c").out, HasSubstr("multiply_tiles"));
  const Json report = shell.json(on_device("replay c --all --repeat 2"));
  EXPECT_EQ(report["first_difference"], nullptr);
  for (const Json& launch : report["launches"]) {
    EXPECT_EQ(launch["outcome"], "same");
    EXPECT_GT(launch["seconds"], 0);
  }
  shell.expect_failure(1, "replay c --launch 999", "has no launch 999");
  shell.expect_failure(2, "replay c --repeat 3", "--launch or --all");
  shell.expect_failure(2, "replay c --all --kernel k.cl", "--launch");
}

/// It also shows that the first version of the format still opens.
TEST_P(CliReplay, AProductFromAnotherMachineIsAsRecorded) {
  const Json launches =
      shell.json(on_device("replay '" SPARSUM_CAPTURES "/h100-spgemm' --all"))["launches"];
  EXPECT_EQ(launches.size(), 21);
  for (const Json& launch : launches) {
    EXPECT_EQ(launch["device"], "cuda:0");
    EXPECT_EQ(launch["outcome"], "same") << launch;
  }
}

TEST_P(CliReplay, ACaptureThatTheFirstReleaseWrote) {
  const Json launches =
      shell.json(on_device("replay '" SPARSUM_CAPTURES "/release-0.1.0' --all"))["launches"];
  EXPECT_GE(launches.size(), 6);
  for (const Json& launch : launches) EXPECT_EQ(launch["outcome"], "same") << launch;
}

TEST_P(CliReplay, SettingsChooseAndLimit) {
  multiply("SPARSUM_CAPTURE=some SPARSUM_CAPTURE_LAUNCHES='1, 3-4'");
  std::vector<int> numbers;
  const Json some = shell.json("replay some");
  for (const Json& launch : some["launches"]) numbers.push_back(launch["number"]);
  EXPECT_EQ(numbers, (std::vector{1, 3, 4}));

  EXPECT_THAT(multiply("SPARSUM_CAPTURE=some").err, HasSubstr("holds a capture already"));
  EXPECT_EQ(shell.json("replay some"), some);
  EXPECT_THAT(multiply("SPARSUM_CAPTURE=.").err, HasSubstr("holds other files"));
  EXPECT_THAT(multiply("SPARSUM_CAPTURE=small SPARSUM_CAPTURE_LIMIT=1.5KiB").err,
              HasSubstr("SPARSUM_CAPTURE_LIMIT, which is 1536 bytes"));
  EXPECT_THAT(shell.json("replay small")["stopped"].get<std::string>(), HasSubstr("at launch 1"));
  EXPECT_THAT(multiply("SPARSUM_CAPTURE=a.mtx/c").err, HasSubstr("stops at launch 1"));
  EXPECT_THAT(multiply("SPARSUM_CAPTURE=none SPARSUM_CAPTURE_LAUNCHES=first").err,
              HasSubstr("SPARSUM_CAPTURE_LAUNCHES is 'first'"));
  EXPECT_FALSE(fs::exists(shell.path("none")));
}

TEST_P(CliReplay, AnEditedKernelShowsItsFirstDifference) {
  const std::string launch = fmt::format("replay c --launch {} ", capture_one());
  ASSERT_EQ(shell.run(launch + "--emit text -o k.cl").status, 0);
  edit("k.cl", "*result = sum;",
       "*result = sum == 4 ? 4.5 : sum;  // Not KERNEL multiply_tiles(int a)");
  edit("k.cl", "\n", "\r");
  const Outcome outcome = shell.run(on_device(launch + "--kernel k.cl"));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err,
              HasSubstr("(multiply_tiles) differs: y[1] is 4.5, and was recorded as 4"));
  EXPECT_THAT(outcome.out, HasSubstr("Value alpha = 1"));

  edit("k.cl", "sum == 4 ?", "sum == ?");
  const Outcome broken = shell.run(on_device(launch + "--kernel k.cl"));
  EXPECT_EQ(broken.status, 1);
  EXPECT_THAT(broken.out, testing::AllOf(HasSubstr("cannot run here"), HasSubstr("scaling.cl")));
}

TEST_P(CliReplay, AKernelThatFaultsIsNamed) {
  const std::string launch = fmt::format("replay c --launch {} ", capture_one());
  ASSERT_EQ(shell.run(launch + "--emit text -o k.cl").status, 0);
  edit("k.cl", "*result = sum;", "result[(i64)1 << 44] = sum;");
  const Outcome outcome = shell.run(on_device(launch + "--kernel k.cl"));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("(multiply_tiles) fails"));
}

TEST_P(CliReplay, PtxIsEmittedAndLinked) {
  const std::string launch = fmt::format("replay c --launch {} ", capture_one());
  const Outcome emitted = shell.run(launch + "--emit ptx --arch 80");
  SKIP_WITHOUT(emitted.err.find("no NVRTC") == std::string::npos, "NVRTC");
  EXPECT_THAT(emitted.out,
              testing::AllOf(HasSubstr(".target sm_80"), HasSubstr(".entry multiply_tiles(")));
  shell.write("k.ptx", emitted.out);
  const auto replayed = [&] {
    return Json::parse(shell.run(on_device(launch + "--kernel k.ptx --json")).out)["launches"][0];
  };
  if (GetParam().kind() != DeviceKind::cuda) {
    EXPECT_EQ(replayed()["reason"], "only a CUDA device takes PTX");
    return;
  }
  EXPECT_EQ(replayed()["outcome"], "same");
  edit("k.ptx", "mul.rn.f64", "add.rn.f64");
  EXPECT_EQ(replayed()["outcome"], "differs");
  edit("k.ptx", "add.rn.f64", "nonsense");
  EXPECT_THAT(replayed()["reason"].get<std::string>(), HasSubstr("nonsense"));
}

TEST_P(CliReplay, DamageIsNamed) {
  const std::string record = fmt::format("d/launch-{}.json", capture_one());
  const auto expect = [&](const std::string& message, const std::function<void()>& damage) {
    fs::remove_all(shell.path("d"));
    fs::copy(shell.path("c"), shell.path("d"));
    damage();
    shell.expect_failure(1, on_device("replay d --all"), message);
  };
  const auto change = [&](const char* pointer, const Json& value) {
    return [&, pointer, value] {
      Json json = Json::parse(shell.text(record));
      json[Json::json_pointer(pointer)] = value;
      shell.write(record, json.dump());
    };
  };
  expect("is not a capture", [&] { fs::remove(shell.path("d/capture.json")); });
  expect("version 2", [&] { edit("d/capture.json", R"("version": 1)", R"("version": 2)"); });
  expect("cut off: it promises", [&] { fs::remove(shell.path(record)); });
  expect("cut off, or is not", [&] { fs::resize_file(shell.path(record), 300); });
  expect("data-0: it has 10 bytes", [&] { fs::resize_file(shell.path("d/data-0"), 10); });
  expect("data-1: No such file", [&] { fs::remove(shell.path("d/data-1")); });
  expect("checksum", [&] { edit("d/data-0", "WARP_SIZE 32", "WARP_SIZE 64"); });
  expect("it is a link", [&] {
    fs::remove(shell.path("d/data-0"));
    fs::create_symlink(shell.path("c/data-0"), shell.path("d/data-0"));
  });
  expect("'id' is not a whole number", change("/program/text/id", "../c/data-0"));
  expect("'kernel' is not a plain name", change("/kernel", "../k"));
  expect("has no 'KERNEL other(", change("/kernel", "other"));
  expect("'offset' is 1000000", change("/arguments/0/offset", 1'000'000));
  expect("'region' is 99", change("/arguments/0/region", 99));
  expect("not of the kind", change("/arguments/0", {{"scalar", "00"}}));
  expect("hexadecimal", change("/arguments/0", {{"scalar", "0x"}}));
  expect("'count' is not a whole number", change("/grid/count", -1));
}

TEST_P(CliReplay, TheTraceNestsItsSpans) {
  multiply("SPARSUM_TRACE=trace.json SPARSUM_CACHE_DIR=cache");
  std::map<int, std::vector<Json>> open;
  std::set<std::string> seen;
  for (const Json& event : Json::parse(shell.text("trace.json"))) {
    if (event["ph"] == "B") open[event["tid"]].push_back(event);
    if (event["ph"] != "E") continue;
    std::vector<Json>& stack = open[event["tid"]];
    ASSERT_FALSE(stack.empty());
    EXPECT_LE(stack.back()["ts"], event["ts"]);
    seen.insert(fmt::format("{} {} in {}", stack.back()["cat"].get<std::string>(),
                            stack.back()["name"].get<std::string>(),
                            stack[0]["name"].get<std::string>()));
    stack.pop_back();
  }
  for (const auto& [thread, stack] : open) EXPECT_TRUE(stack.empty());
  EXPECT_THAT(
      seen, testing::IsSupersetOf({"operation matmul in matmul", "launch multiply_tiles in matmul",
                                   "compilation compile in matmul", "transfer upload in to"}));
  EXPECT_THAT(multiply("SPARSUM_TRACE=a.mtx/trace.json").err, HasSubstr("the trace stops"));

  const std::string whole = shell.text("trace.json");
  EXPECT_THAT(multiply("SPARSUM_TRACE=trace.json flock trace.json").err,
              HasSubstr("another trace"));
  EXPECT_EQ(shell.text("trace.json"), whole);
}

}  // namespace
}  // namespace sparsum::test
