// The ranks of a communicator, and the protocol that makes them all fail together.
//
// A vote is a small all-reduce that tells every rank whether any rank has failed. Ranks vote before
// every exchange or series of exchanges, and at the end of every collective call. A rank that
// throws unwinds to the enclosing collective call and votes its error. The other ranks receive the
// error at their next vote, and all ranks throw it. Operations therefore need no error handling of
// their own, and no rank waits for a message that will not come.
//
// Calls may nest. The call that fails is the outermost one that any rank has unwound to. Until that
// call ends, further votes only rethrow the error. If the caller's own code throws, the rank votes
// an error too, and then rethrows the original exception.
#pragma once

#include "core/error.hpp"
#include "core/function_ref.hpp"
#include "core/handles.hpp"
#include "sparsum/distributed.hpp"

namespace sparsum {

class detail::Group : public std::enable_shared_from_this<Group> {
 public:
  using Messages = std::span<const Transport::Message>;

  explicit Group(std::shared_ptr<Transport> transport)
      : rank(transport->rank()), size(transport->size()), transport_(std::move(transport)) {}

  /// Runs `work` as a collective call. Calls may nest.
  void run(const char* name, FunctionRef<void()> work);
  template <class Work>
  auto together(const char* name, const Work& work) {
    std::optional<decltype(work())> result;
    run(name, [&] { result.emplace(work()); });
    return std::move(*result);
  }

  /// Returns only if no rank has failed so far.
  void agree();
  /// Makes the next vote fail unless all ranks have passed the same values. Sends nothing itself.
  template <class... Parts>
  void insist_on(const Parts&... parts) {
    (mix(parts), ...);
  }
  /// The count is the same on all ranks, so it can identify an object that they create together.
  size_t votes_so_far() const { return votes_; }
  /// Sums over all ranks, in place. The reduction tree depends only on the number of ranks, and all
  /// ranks get bitwise equal results.
  void sum(std::span<double> numbers);
  int64_t sum(int64_t count);
  /// The same for a few real or complex numbers on any device.
  void sum(const Dense& numbers);
  /// Returns rank 0's integers or enumerators on all ranks. They must be less than 2^53.
  template <class... Numbers>
  std::array<int64_t, sizeof...(Numbers)> from_first(Numbers... numbers) {
    std::array sums = {static_cast<double>(rank == 0 ? static_cast<int64_t>(numbers) : 0)...};
    sum(sums);
    std::array<int64_t, sizeof...(Numbers)> result{};
    std::ranges::copy(sums, result.begin());
    return result;
  }

  std::vector<int64_t> all_to_all(const std::vector<int64_t>& to_each);
  std::vector<int64_t> all_gather(int64_t mine) { return all_to_all(std::vector(size, mine)); }
  /// Returns the sum of `count` over the earlier ranks, and the sum over all ranks.
  std::pair<int64_t, int64_t> scan(int64_t count);
  /// Refuses a number that is not the same on all ranks.
  void require_same(std::string_view what, int64_t mine);

  /// Runs `meanwhile` while the messages travel.
  void exchange(Messages receives, Messages sends, FunctionRef<void()> meanwhile);

  /// Runs a series of exchanges after a single vote, so that each rank waits only for its
  /// neighbours. All else that may fail within `series` must go through `attempt`.
  void in_series(FunctionRef<void()> series);
  /// Runs local work. Within a series, a failure is kept until the series ends. The rank skips its
  /// work from then on, but still sends its messages.
  void attempt(FunctionRef<void()> work);

  const int rank;
  const int size;

 private:
  struct Ballot;
  enum class Step { agree, sum, all_to_all, exchange, end };

  template <class Part>
  void mix(const Part& part) {
    digest_ = digest_ * 0x9E3779B97F4A7C15 + std::hash<Part>()(part) + 1;
  }
  void mix(const std::optional<Scalar>& number);

  void vote(Step step, std::span<double> numbers = {});
  /// `own` is the error that the ballot reports, if it is one of ours.
  void vote(Ballot& ballot, const Error* own = nullptr);
  void count(Ballot& ballot);

  std::shared_ptr<Transport> transport_;
  size_t votes_ = 0;
  size_t digest_ = 0;  ///< A hash of the `insist_on` arguments since the last vote.
  int depth_ = 0;      ///< The nesting depth of collective calls on this rank.
  std::optional<Error> verdict_;
  int verdict_depth_ = 0;
  bool is_in_series_ = false;
  std::exception_ptr failure_in_series_;
};

namespace mpi {

using detail::Group;

inline Group& unwrap(const Communicator& ranks) { return detail::Access::impl(ranks); }
using sparsum::unwrap;

}  // namespace mpi
}  // namespace sparsum
