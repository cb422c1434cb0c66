#include "read_support.hpp"

namespace sparsum::test {
namespace {

TEST(EdgeList, TheLargestIdSetsTheSize) {
  const auto a = read_text("g.txt", "0 1\n\n1 9\n");
  EXPECT_EQ(a.shape(), (MatrixShape{10, 10}));
  EXPECT_EQ(a.dtype(), std::nullopt);
  EXPECT_EQ(entries_of(a), (Entries<>{{0, 1, 1}, {1, 9, 1}}));
}

TEST(EdgeList, RepeatsAreCounted) {
  const auto a = read_text("g.txt", "0 1\n1 0\n0 1\n");
  EXPECT_EQ(a.dtype(), DType::int64);
  EXPECT_EQ(entries_of(a), (Entries<>{{0, 1, 2}, {1, 0, 1}}));
}

TEST(EdgeList, WeightsAreIntegersUnlessOneIsReal) {
  std::string text;
  for (int i = 0; i < 100'000; ++i) text += "0 1 2\n";
  const auto whole = read_text("g.txt", text);
  EXPECT_EQ(whole.dtype(), DType::int64);
  EXPECT_EQ(entries_of(whole), (Entries<>{{0, 1, 200'000}}));
  EXPECT_EQ(entries_of(read_text("g.txt", text + "0 1 0.5")), (Entries<>{{0, 1, 200'000.5}}));
}

TEST(EdgeList, AnUntidyFileGivesTheTidyMatrix) {
  for (const char* const text : {
           "# Directed graph\n# From\tTo\n0\t2\t1.5\n2\t1\t-3\n",
           "% asym\n% 2 3 3\n  0 2  1.5 \r2 1 -3\r",
           "\uFEFF0,2,1.5\r\n2,1,-3",
           "Node 1,Node 2,Length\n0,2,1.5\n2,1,-3\n",
           "Source,Target,Weight\n,,\n0, 2, 1.5,\n2 ,1 ,-3,\n,,\n",
           "from node;to node;cost, in euros\n0;2;1.5\n2;1;-3\n",
           "from node\tto node\tcost\n0\t2\t1.5\n2\t1\t-3\n",
           "\"id_1\",\"id_2\",\"w\"\n\"0\",\"2\",\"1.5\"\n\"2\",\"1\",\"-3\"\n",
           "0.000000e+00 2.000000e+00 1.500000e+00\n2.0 1.0 -3.0\n",
       }) {
    EXPECT_EQ(entries_of(read_text("g.csv", text)), (Entries<>{{0, 2, 1.5}, {2, 1, -3}})) << text;
  }
}

TEST(EdgeList, RefusesWhatIsNoEdge) {
  expect_refused(
      "g.csv",
      {{"# nothing\n", "line 1: the file ends without an edge"},
       {"a\tb\t3\n", "line 1: the source \"a\" is not a whole number"},
       {"a b\nb c\n", "line 2: expected an edge between whole-number ids"},
       {"0 1\n2 -1\n", "line 2: the target -1 is not between 0 and", ErrorKind::index},
       {"0 2147483647\n", "is not between 0 and 2147483646", ErrorKind::index},
       {"7\n", "line 1: expected 2 or 3 fields"},
       {"0 1 1 1262304000\n", "line 1: expected 2 or 3 fields"},
       {"0 1\n1 2 5\n", "line 2: expected 2 fields (source, target) as on line 1, found 3"},
       {"0,1,5\n1,2,\n",
        "line 2: expected 3 fields (source, target, weight) as on line 1, found 2"},
       {"0,1,5\n1,,5\n", "line 2: the target is missing"},
       {"0,1,5\n1,2,NA\n", "line 2: the weight \"NA\" is not a number"}});
}

TEST(EdgeList, RefusesWhatWouldPassForAnotherGraph) {
  expect_refused(
      "g.csv",
      {{",source,target\n0,5,6\n", "line 1: the header \",source,target\" leaves a column"},
       {"\"from\" \"to\"\n\"1\" 5 6\n", "without row numbers"},
       {"target,source\n5,6\n",
        "line 1: \"target\" heads column 1, but the target must be column 2"},
       {"id,src,dst\n0,5,6\n", "\"src\" heads column 2"},
       {"0 1 2,5\n", "line 1: the weight \"2,5\" is not a number; write a decimal point"},
       {"0;1.000\n", "line 1: the target \"1.000\" is ambiguous"},
       {"0,1\n#N/A,2\n", "line 2: the source \"#N/A\" is not a whole number"}});
}

}  // namespace
}  // namespace sparsum::test
