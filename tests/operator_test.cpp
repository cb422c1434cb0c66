// What each built-in does to single values. The CPU is held to literals and to plain C++, and the
// other devices to the CPU.
#include <bit>
#include <cmath>

#include "graph_reference.hpp"

namespace sparsum::test {
namespace {

TEST_ON(Operators, test_gpus());

using enum DType;
constexpr std::array real_types = {boolean, int32, uint32, int64, float32, float64};

std::vector<std::string> words(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

/// Whole numbers in full, and reals so that any two differ unless both are NaN.
std::vector<std::string> spelled(const Array& array) {
  std::vector<std::string> texts;
  if (array.dtype() < float32) {
    for (const int64_t n : array.to_vector<int64_t>()) texts.push_back(std::to_string(n));
    return texts;
  }
  for (const double x : array.to_vector<double>()) {
    texts.push_back(std::isnan(x) ? "nan" : (testing::Message() << x).GetString());
  }
  return texts;
}

Array parsed(const std::string& text, DType dtype) {
  std::vector<int64_t> wholes;
  std::vector<double> reals;
  for (const std::string& word : words(text)) {
    dtype < float32 ? wholes.push_back(std::stoll(word))
                    : reals.push_back(std::strtod(word.c_str(), nullptr));
  }
  return (dtype < float32 ? Array(wholes) : Array(reals)).astype(dtype);
}

struct Case {
  const char* op;
  DType dtype;
  std::string x;
  std::string y;  ///< Empty for an operator of one operand.
  std::string expected;
};

#define MIN32 " -2147483648 "
#define MAX32 " 2147483647 "
#define MAXU " 4294967295 "
#define MIN64 " -9223372036854775808 "
#define MAX64 " 9223372036854775807 "

TEST(OperatorValues, EdgeCasesAreAsDocumented) {
  const std::vector<Case> cases = {
      {"plus", int32, MAX32 MIN32, "1 -1", MIN32 MAX32},
      {"plus", int64, MAX64, "1", MIN64},
      {"minus", uint32, "0", "1", MAXU},
      {"times", int32, "65536" MIN32, "65536 -1", "0" MIN32},
      {"saturating_plus", int32, MAX32 MIN32 MAX32, "1 -1 -1", MAX32 MIN32 "2147483646"},
      {"saturating_plus", uint32, MAXU "1", "2 2", MAXU "3"},
      {"saturating_plus", int64, MAX64 MIN64, MAX64 MIN64, MAX64 MIN64},
      {"negate", int32, MIN32 "1", "", MIN32 "-1"},
      {"abs", int64, MIN64 "-2", "", MIN64 "2"},
      {"plus", boolean, "0 0 1 1", "0 1 0 1", "0 1 1 1"},
      {"max", boolean, "0 0 1 1", "0 1 0 1", "0 1 1 1"},
      {"times", boolean, "0 0 1 1", "0 1 0 1", "0 0 0 1"},
      {"min", boolean, "0 0 1 1", "0 1 0 1", "0 0 0 1"},
      {"minus", boolean, "0 0 1 1", "0 1 0 1", "0 1 1 0"},
      {"div", int32, "7 -7 7 -7 0" MIN32, "2 2 0 0 0 -1", "3 -3" MAX32 MIN32 "0" MIN32},
      {"div", uint32, "7 0 7" MAXU, "0 0" MAXU MAXU, MAXU "0 0 1"},
      {"div", int64, "1 -1" MIN64, "0 0 -1", MAX64 MIN64 MIN64},
      {"div", float32, "1 -1 0 1", "0 0 0 4", "inf -inf nan 0.25"},
      {"true_div", int32, "7 1 0", "2 0 0", "3.5 inf nan"},
      {"inverse", int32, "0 1 -1 2", "", MAX32 "1 -1 0"},
      {"inverse", float64, "-0 4", "", "-inf 0.25"},
      {"floor_div", int32, "7 -7 7 -7 5 -5 0" MIN32, "2 2 -2 -2 0 0 0 -1",
       "3 -4 -4 3" MAX32 MIN32 "0" MIN32},
      {"floor_div", float64, "-7 1", "2 0", "-4 inf"},
      {"mod", int64, "7 -7 7 -7 5" MIN64, "3 3 -3 -3 0 -1", "1 2 -2 -1 0 0"},
      {"mod", float64, "-7.5 7.5 1 inf -1 4 -4", "2 -2 0 1 inf -2 2", "0.5 -0.5 nan nan inf -0 0"},
      {"pow", int32, "2 2 -1 -1 0 0 1 -3", "31 -1 -3 -2 -2 0 -9 3", MIN32 "0 -1 1" MAX32 "1 1 -27"},
      {"shift_left", int32, "1 1 8 -8 -8 1", "31 32 -2 -2 -40" MIN32, MIN32 "0 2 -2 -1 0"},
      {"shift_right", int64, "-8 8 -8 1 1", "1 64 64 -63" MIN64, "-4 0 -1" MIN64 "0"},
      {"shift_right", uint32, MAXU MAXU MAXU, "31 32" MAXU, "1 0 0"},
      {"min", float32, "nan 1 nan -inf", "2 nan nan 0", "2 1 nan -inf"},
      {"max", float64, "nan 1 nan inf", "2 nan nan 0", "2 1 nan inf"},
      {"bool", float64, "0 -0 0.1 nan", "", "0 0 1 1"},
      {"bool", int64, "4294967296 256", "", "1 1"},
      {"int32", int64, "4294967297 2147483648", "", "1" MIN32},
      {"uint32", int32, "-1", "", MAXU},
      {"int32", float32, "-1.9 1.9 2147483648 -3e9 inf nan", "", "-1 1" MAX32 MIN32 MAX32 "0"},
      {"uint32", float64, "-1 4294967295.5 5e9 nan", "", "0" MAXU MAXU "0"},
      {"int64", float64, "9223372036854775808 -inf nan", "", MAX64 MIN64 "0"},
      {"round", float64, "0.5 1.5 2.5 -0.5 -2.5", "", "0 2 2 -0 -2"},
      {"sign", float32, "-3 0 2 nan -inf", "", "-1 0 1 nan -1"},
      {"sign", uint32, "0" MAXU, "", "0 1"},
      {"squared_difference", int32, "2 -1", "5 3", "9 16"},
      {"bnot", uint32, "0", "", MAXU},
      {"bnot", boolean, "0 1", "", "1 0"},
      {"ldexp", float64, "3 1 1", "2 1e30 -1e30", "12 inf 0"},
      {"copysign", float32, "3 -3", "-0 1", "-3 3"},
  };
  for (const auto& [op, dtype, x, y, expected] : cases) {
    const Array result = y.empty() ? apply(parsed(x, dtype), op)
                                   : multiply(parsed(x, dtype), parsed(y, dtype), {.op = op});
    EXPECT_EQ(spelled(result), words(expected)) << op << " on " << dtype;
  }
}

Array edge_values(DType dtype) {
  if (dtype == boolean) return parsed("0 1", dtype);
  if (dtype < float32) {
    return parsed("0 1 -1 2 -2 3 -7 31 32 -32 63 64 -64 16777217" MIN32 MAX32 MIN64 MAX64, dtype);
  }
  return parsed(std::string("0 -0 1 -1 0.5 -1.5 2.5 0.1 7 2147483648 -3e9 1e19 inf -inf nan ") +
                    (dtype == float32 ? "3.4028234e38 -3.4028234e38 1e-45"
                                      : "1.7976931348623157e308 -1e308 5e-324"),
                dtype);
}

#define TEST_OF(name, holds) \
  {name, []([[maybe_unused]] double x, [[maybe_unused]] double y) -> double { return holds; }}
#define MATHS(name) TEST_OF(#name "(x)", std::name(x))
using Meanings = std::vector<std::pair<std::string, double (*)(double, double)>>;

const Meanings exact = {TEST_OF("eq(x, y)", x == y),
                        TEST_OF("ne(x, y)", x != y),
                        TEST_OF("lt(x, y)", x < y),
                        TEST_OF("le(x, y)", x <= y),
                        TEST_OF("gt(x, y)", x > y),
                        TEST_OF("ge(x, y)", x >= y),
                        TEST_OF("and(x, y)", x != 0 && y != 0),
                        TEST_OF("or(x, y)", x != 0 || y != 0),
                        TEST_OF("xor(x, y)", (x != 0) != (y != 0)),
                        TEST_OF("xnor(x, y)", (x != 0) == (y != 0)),
                        TEST_OF("(not(x))", x == 0),
                        TEST_OF("nonzero(x)", x != 0),
                        TEST_OF("zero(x)", x == 0),
                        TEST_OF("positive(x)", x > 0),
                        TEST_OF("negative(x)", x < 0),
                        TEST_OF("nonnegative(x)", x >= 0),
                        TEST_OF("nonpositive(x)", x <= 0),
                        TEST_OF("first(x, y)", x),
                        TEST_OF("second(x, y)", y),
                        TEST_OF("any(x, y)", x),
                        TEST_OF("pair(x, y)", 1),
                        TEST_OF("one(x)", 1),
                        TEST_OF("identity(x)", x),
                        TEST_OF("conj(x)", x),
                        MATHS(isnan),
                        MATHS(isinf),
                        MATHS(isfinite),
                        MATHS(floor),
                        MATHS(ceil),
                        MATHS(trunc)};

const Meanings maths = {MATHS(sqrt),
                        MATHS(cbrt),
                        MATHS(exp),
                        MATHS(exp2),
                        MATHS(expm1),
                        MATHS(log),
                        MATHS(log2),
                        MATHS(log10),
                        MATHS(log1p),
                        MATHS(logb),
                        MATHS(erf),
                        MATHS(erfc),
                        MATHS(sin),
                        MATHS(cos),
                        MATHS(tan),
                        MATHS(asin),
                        MATHS(acos),
                        MATHS(atan),
                        MATHS(sinh),
                        MATHS(cosh),
                        MATHS(tanh),
                        MATHS(asinh),
                        MATHS(acosh),
                        MATHS(atanh),
                        TEST_OF("atan2(x, y)", std::atan2(x, y)),
                        TEST_OF("hypot(x, y)", std::hypot(x, y)),
                        TEST_OF("pow(x, y)", std::pow(x, y))};

/// Each expression on every pair of values, as one array of [pair][expression], and with few
/// programs.
std::vector<Array> on_all_pairs(const std::vector<std::string>& expressions, const Array& values) {
  const int64_t count = values.size();
  const Array zeros = Array::full({count, count}, false, boolean);
  const Array x = multiply(values.reshape({count, 1}).to(Device()), zeros, {.op = "first"});
  const Array xs = x.reshape({count * count, 1}).to(values.device());
  const Array ys = x.T().copy().reshape({count * count, 1}).to(values.device());
  std::vector<Array> results;
  for (size_t first = 0; first < expressions.size(); first += 30) {
    const auto columns = static_cast<int64_t>(std::min<size_t>(30, expressions.size() - first));
    std::string text;
    for (int64_t j = 0; j < columns; ++j) {
      text += (j + 1 < columns ? "j==" + std::to_string(j) + "?" : "") + expressions[first + j] +
              (j + 1 < columns ? ":" : "");
    }
    const Array wide =
        multiply(ys.to(Device()), Array::full({columns}, false, boolean), {.op = "first"});
    const Array all = multiply(xs, wide.to(values.device()), {.op = text}).to(Device());
    for (int64_t j = 0; j < columns; ++j) results.push_back(all.T().slice(j, j + 1));
  }
  return results;
}

void check_meanings(const Meanings& meanings, const Array& values, double tolerance) {
  std::vector<std::string> expressions;
  for (const auto& meaning : meanings) expressions.push_back(meaning.first);
  const std::vector<Array> results = on_all_pairs(expressions, values);
  const auto numbers = values.to_vector<double>();
  for (size_t n = 0; n < meanings.size(); ++n) {
    const auto actual = results[n].to_vector<double>();
    for (size_t p = 0; p < actual.size(); ++p) {
      const double x = numbers[p / numbers.size()];
      const double y = numbers[p % numbers.size()];
      const double wanted = meanings[n].second(x, y);
      EXPECT_TRUE(std::isfinite(wanted)
                      ? std::abs(actual[p] - wanted) <= tolerance * std::abs(wanted)
                      : actual[p] == wanted || (std::isnan(wanted) && std::isnan(actual[p])))
          << expressions[n] << " of " << x << ", " << y << " in " << values.dtype() << " is "
          << actual[p];
    }
  }
}

void check_maths(Device device) {
  const std::string values = "0 1 -1 0.3 -0.7 2.5 8 inf -inf nan";
  check_meanings(maths, parsed(values, float32).to(device), 2e-6);
  check_meanings(maths, parsed(values, float64).to(device), 4e-15);
}

TEST(OperatorValues, AreThoseOfPlainCpp) {
  for (const DType dtype : real_types) check_meanings(exact, edge_values(dtype), 0);
  check_maths(Device());
}

TEST_P(Operators, MathsFunctionsAreClose) { check_maths(device()); }

TEST_P(Operators, AllOthersHaveTheBitsOfTheCpu) {
  for (const DType dtype : real_types) {
    // Those of each list share a type that holds all their results.
    std::vector<std::string> own = words(
        "x+y x-y x*y div(x,y) x//y x%y min(x,y) max(x,y) saturating_plus(x,y) -x abs(x) sign(x) "
        "square(x) "
        "inverse(x) squared_difference(x,y) x==y x!=y x<y x<=y x>y x>=y");
    std::vector<std::string> wholes =
        words("bool(x) int32(x) uint32(x) int64(x) xor(x,y) isinf(x) isnan(x)");
    std::vector<std::string> reals = words(
        "float32(x) float64(x) x/y round(x) floor(x) ceil(x) trunc(x) copysign(x,y) ldexp(x,y)");
    if (dtype < float32) {
      for (const std::string& text : words("x&y x|y x^y ~x x<<y x>>y x**y")) own.push_back(text);
      own.insert(own.end(), wholes.begin(), wholes.end());
    } else {
      own.insert(own.end(), reals.begin(), reals.end());
    }
    for (const auto& list : {own, dtype < float32 ? reals : wholes}) {
      const auto expected = on_all_pairs(list, edge_values(dtype));
      const auto actual = on_all_pairs(list, edge_values(dtype).to(device()));
      for (size_t n = 0; n < list.size(); ++n) {
        EXPECT_THAT(spelled(actual[n]), testing::Pointwise(testing::Eq(), spelled(expected[n])))
            << list[n] << " on " << dtype;
      }
    }
  }
}

}  // namespace
}  // namespace sparsum::test
