// `sparsum check` and `sparsum run`.
#include <csignal>

#include "cli/cli_shell.hpp"

namespace sparsum::test {
namespace {

using testing::HasSubstr;

class CliRun : public testing::Test {
 protected:
  void SetUp() override {
    if (is_sanitized) GTEST_SKIP() << "the sanitizers cannot be preloaded into another program";
    const auto libraries = std::filesystem::path(SPARSUM_TOOL).parent_path() / "../lib";
    SKIP_WITHOUT(exists(libraries / "libsparsum_cusparse.so"), "the drop-in");
  }
};

TEST(CliCheck, PassesOnTheCpuAndNamesTheMachine) {
  const Json report = Shell().json("check --device cpu");
  EXPECT_THAT(report["system"].get<std::string>(), HasSubstr("glibc"));
  EXPECT_GT(report["checks"].size(), 10);
  for (const Json& check : report["checks"]) EXPECT_EQ(check["outcome"], "passed") << check;
}

TEST_F(CliRun, HandsTheProgramItsWordsAndReturnsItsStatus) {
  for (const char* const options : {"", "--report --"}) {
    const Outcome outcome = Shell().run(fmt::format(
        R"(run {} sh -c 'echo "$@" $LD_PRELOAD; exit 3' sh '[a,b]' -- --report)", options));
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(outcome.out, testing::MatchesRegex(R"(\[a,b\] -- --report /.*_cusparse.so.)"));
  }
  Shell().expect_failure(127, "run no-such-program", "no-such-program");
  Shell().expect_failure(2, "run --report", "A program is required");
}

TEST_F(CliRun, CountsTheCallsAndPassesOnASignal) {
  const Shell shell;
  shell.write("calls",
              "cusparseSpMV sparsum\ncusparseGather cusparse: it is small\ncusparseSpMV sparsum\n");
  const Outcome outcome = shell.run(
      "run --report sh -c 'cat calls >>$SPARSUM_CUSPARSE_LOG; kill $PPID; exec sleep 60'");
  EXPECT_EQ(outcome.status, 128 + SIGTERM);
  EXPECT_THAT(outcome.err, HasSubstr("served 2 of 3 calls"));
  EXPECT_THAT(outcome.err, HasSubstr("1 forwarded: it is small"));
}

}  // namespace
}  // namespace sparsum::test
