#include "mpi/group.hpp"

#include <bit>
#include <numeric>
#include <utility>

#include "core/dtype.hpp"

namespace sparsum::detail {
namespace {

constexpr size_t most_sums = 256;

}  // namespace

/// The combined votes of one or more ranks. Only the used bytes are sent.
struct Group::Ballot {
  char* text() { return reinterpret_cast<char*>(sums.data()); }
  int bytes() const { return static_cast<int>(offsetof(Ballot, sums)) + used; }

  void fail(int rank, ErrorKind why, std::string_view message) {
    failures = 1;
    first_failure = rank;
    kind = why;
    used = static_cast<int>(message.copy(text(), sizeof sums));
  }

  /// Merges another ballot into this one. Two ranks that merge each other's ballots get the same
  /// result.
  void take(const Ballot& other) {
    const std::tuple both(are_astray || other.are_astray || step != other.step,
                          std::min(depth, other.depth), failures + other.failures);
    if (other.failures > 0 && (failures == 0 || other.first_failure < first_failure)) *this = other;
    std::tie(are_astray, depth, failures) = both;
    if (failures > 0 || are_astray) return;
    for (size_t n = 0; n < used / sizeof(double); ++n) sums[n] += other.sums[n];
  }

  size_t step = 0;  ///< A hash of the operation, its options, and what follows the vote.
  bool are_astray = false;
  int depth = 0;
  int failures = 0;
  int first_failure = 0;
  ErrorKind kind = ErrorKind::value;
  int used = 0;
  std::array<double, most_sums> sums;  ///< Or the first failure's message.
};

void Group::run(const char* name, FunctionRef<void()> work) {
  const Operation operation(name);
  const auto leave = [](Group* group) {
    if (group->depth_-- == group->verdict_depth_) group->verdict_.reset();
  };
  ++depth_;
  const std::unique_ptr<Group, decltype(leave)> frame(this);
  Ballot ballot;
  std::exception_ptr callers_own;
  std::optional<Error> own;
  try {
    work();
    return vote(Step::end);
  } catch (const Error& error) {
    ballot.fail(rank, error.kind(), error.what());
    own = error;
  } catch (const std::bad_alloc&) {
    ballot.fail(rank, ErrorKind::memory, "mpi: the host is out of memory");
  } catch (const std::exception& error) {
    ballot.fail(rank, ErrorKind::value, error.what());
    callers_own = std::current_exception();
  } catch (...) {
    ballot.fail(rank, ErrorKind::value, "mpi: an unknown exception was thrown");
    callers_own = std::current_exception();
  }
  try {
    vote(ballot, own ? &*own : nullptr);
  } catch (const Error&) {
    if (callers_own) std::rethrow_exception(callers_own);
    throw;
  }
}

void Group::mix(const std::optional<Scalar>& number) {
  if (!number) return mix(false);
  const auto value =
      std::visit([](auto given) { return cast<std::complex<double>>(given); }, number->value());
  insist_on(value.real(), value.imag());
}

void Group::vote(Step step, std::span<double> numbers) {
  const char* const name = Operation::current();
  insist_on(std::string_view(name != nullptr ? name : ""), step, numbers.size());
  Ballot ballot;
  ballot.used = static_cast<int>(numbers.size_bytes());
  std::ranges::copy(numbers, ballot.sums.begin());
  vote(ballot);
  std::copy_n(ballot.sums.begin(), numbers.size(), numbers.begin());
}

/// An all-reduce by butterfly exchange among the first 2^k ranks. Each remaining rank sends its
/// ballot to one of those, and receives the result from it.
void Group::count(Ballot& ballot) {
  Ballot other;
  const auto talk = [&](int partner, bool tells, bool hears) {
    const Transport::Message in{partner, &other, sizeof other};
    const Transport::Message out{partner, &ballot, ballot.bytes()};
    transport_->start({&in, size_t{hears}}, {&out, size_t{tells}});
    transport_->wait();
  };
  const auto wings = static_cast<int>(std::bit_floor(static_cast<unsigned>(size)));
  if (rank >= wings) {
    talk(rank - wings, true, true);
    ballot = other;
  } else {
    const bool speaks_for_another = rank + wings < size;
    if (speaks_for_another) {
      talk(rank + wings, false, true);
      ballot.take(other);
    }
    for (int distance = 1; distance < wings; distance *= 2) {
      talk(rank ^ distance, true, true);
      ballot.take(other);
    }
    if (speaks_for_another) talk(rank + wings, true, false);
  }
}

void Group::vote(Ballot& ballot, const Error* own) {
  ballot.step = std::exchange(digest_, 0);
  if (verdict_) throw Error(*verdict_);
  ballot.depth = depth_;
  count(ballot);
  ++votes_;
  if (ballot.failures == 0 && !ballot.are_astray) return;
  std::string message = "mpi: the ranks do not make the same calls with the same options";
  if (ballot.failures > 0) message.assign(ballot.text(), ballot.used);
  const std::string place =
      ballot.failures % size > 0 ? fmt::format(" (on rank {})", ballot.first_failure) : "";
  verdict_depth_ = ballot.depth;
  // The rank whose error is reported keeps that error's fields.
  if (own != nullptr && ballot.first_failure == rank && message == own->what() &&
      !own->operation().empty()) {
    throw Error(verdict_.emplace(
        detail::error_from(ballot.kind, own->operation(), cause_of(*own) += place)));
  }
  throw Error(verdict_.emplace(ballot.kind, message + place));
}

void Group::agree() { vote(Step::agree); }

void Group::sum(std::span<double> numbers) {
  for (size_t first = 0; first < numbers.size(); first += most_sums) {
    vote(Step::sum, numbers.subspan(first, std::min(most_sums, numbers.size() - first)));
  }
}

int64_t Group::sum(int64_t count) {
  auto total = static_cast<double>(count);
  sum({&total, 1});
  return static_cast<int64_t>(total);
}

void Group::sum(const Dense& numbers) {
  const auto sum_as = [&]<class Real>(Real) {
    std::array<Real, most_sums> stored;
    std::array<double, most_sums> wide;
    for (int64_t first = 0; first < numbers.bytes(); first += sizeof stored) {
      const int64_t bytes = std::min<int64_t>(sizeof stored, numbers.bytes() - first);
      const size_t count = bytes / sizeof(Real);
      numbers.runtime().download(stored.data(), numbers.buffer + first, bytes);
      std::copy_n(stored.begin(), count, wide.begin());
      sum({wide.data(), count});
      std::transform(wide.begin(), wide.begin() + count, stored.begin(), cast<Real, double>);
      numbers.runtime().upload(numbers.buffer + first, stored.data(), bytes);
    }
  };
  real_type(numbers.dtype) == DType::float32 ? sum_as(float{}) : sum_as(double{});
}

std::vector<int64_t> Group::all_to_all(const std::vector<int64_t>& to_each) {
  std::vector<int64_t> from_each(size);
  vote(Step::all_to_all);
  transport_->all_to_all(to_each.data(), from_each.data());
  return from_each;
}

std::pair<int64_t, int64_t> Group::scan(int64_t count) {
  const std::vector<int64_t> counts = all_gather(count);
  return {std::reduce(counts.begin(), counts.begin() + rank),
          std::reduce(counts.begin(), counts.end())};
}

void Group::require_same(std::string_view what, int64_t mine) {
  const std::vector<int64_t> all = all_gather(mine);
  const auto other = std::ranges::find_if(all, [&](int64_t value) { return value != all[0]; });
  if (other == all.end()) return;
  fail(ErrorKind::value, "ranks 0 and {} differ in {}", other - all.begin(), what);
}

void Group::exchange(Messages receives, Messages sends, FunctionRef<void()> meanwhile) {
  if (!is_in_series_) vote(Step::exchange);
  transport_->start(receives, sends);
  try {
    attempt(meanwhile);
  } catch (...) {
    transport_->wait();
    throw;
  }
  transport_->wait();
}

void Group::in_series(FunctionRef<void()> series) {
  vote(Step::exchange);
  const auto end = [](Group* group) {
    group->is_in_series_ = false;
    group->failure_in_series_ = nullptr;
  };
  is_in_series_ = true;
  const std::unique_ptr<Group, decltype(end)> scope(this);
  series();
  if (failure_in_series_) std::rethrow_exception(failure_in_series_);
}

void Group::attempt(FunctionRef<void()> work) try {
  if (!failure_in_series_) work();
} catch (...) {
  if (!is_in_series_) throw;
  failure_in_series_ = std::current_exception();
}

}  // namespace sparsum::detail

namespace sparsum::mpi {

Communicator::Communicator(std::shared_ptr<detail::Transport> transport)
    : impl_(std::make_shared<Group>(std::move(transport))) {}

int Communicator::rank() const { return impl_->rank; }

int Communicator::size() const { return impl_->size; }

void Communicator::together(const std::function<void()>& work) const { impl_->run(nullptr, work); }

}  // namespace sparsum::mpi
