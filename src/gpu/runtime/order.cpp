// How a `GpuRuntime` orders the work of streams, and keeps memory alive until that work has ended.
// The class's comment gives the rules.
#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "gpu/runtime/runtime.hpp"

namespace sparsum::gpu {
namespace {

struct OpenScope {
  const GpuRuntime* runtime;
  std::shared_ptr<Stream> stream;
};

/// This thread's `StreamScope`s, on all devices, innermost last.
thread_local std::vector<OpenScope> open_scopes;

thread_local std::map<const GpuRuntime*, detail::LibraryStreams> library_streams;

auto innermost_scope(const GpuRuntime* runtime) {
  return std::ranges::find(open_scopes.rbegin(), open_scopes.rend(), runtime, &OpenScope::runtime);
}

/// Its address stands for the streams of a block's borrowers, if they differ.
char several_streams;

/// Clean-up cannot report a device that has failed. The next ordinary call will.
template <class Function>
void ignoring_failure(const Function& function) noexcept {
  try {
    function();
  } catch (const std::exception&) {
    return;
  }
}

/// Keeps an owner alive for good, without allocating.
void abandon(std::shared_ptr<const void> owner) noexcept {
  alignas(decltype(owner)) std::array<std::byte, sizeof owner> storage;
  new (storage.data()) auto(std::move(owner));
}

}  // namespace

void GpuRuntime::enqueue(std::span<const Argument> arguments, FunctionRef<void(void*)> queue) {
  const auto stream = current_stream();
  const std::optional<StreamCapture> captured = capture();
  std::unique_lock lock(order_mutex_);
  std::vector<void*> followers;
  for (const Argument& argument : arguments) {
    const auto* const buffer = std::get_if<const Buffer*>(&argument);
    if (buffer == nullptr || !**buffer) continue;
    Block& block = (*buffer)->allocation->block;
    if (!captured) {
      use(block, stream, followers);
      continue;
    }
    require_alive(block);
    graph_of(*captured).keep(**buffer);
    if (const Event end = block.last_use ? end_of(*block.last_use) : nullptr) {
      driver_->synchronize(end);
      block.last_use.reset();
    }
  }
  queue(captured ? captured->stream : stream->native);
  lead(followers, *stream);
  const bool owners_wait = !retired_owners_.empty();
  lock.unlock();
  // A program that captures again and again may never wait, and must not pile up its old graphs.
  if (owners_wait || captured) drop_finished_owners(!captured);
}

std::optional<StreamCapture> GpuRuntime::capture() {
  const auto scope = innermost_scope(this);
  void* const own = scope != open_scopes.rend() ? scope->stream->native : nullptr;
  std::optional<StreamCapture> found = own != nullptr ? driver_->capture_on(own) : std::nullopt;
  const auto libraries = library_streams.find(this);
  if (libraries == library_streams.end()) return found;
  for (const std::optional<void*>& other : libraries->second) {
    if (!found && other && *other != own) found = driver_->capture_on(*other);
  }
  return found;
}

CallersGraph& GpuRuntime::graph_of(const StreamCapture& capture) {
  const auto known = std::ranges::find(callers_graphs_, capture.id, &CallersGraph::id);
  if (known != callers_graphs_.end()) return *known;
  return callers_graphs_.emplace_front(capture.id, driver_->lifetime_of(capture));
}

void GpuRuntime::lend_to_capture(const Buffer& buffer) {
  const std::optional<StreamCapture> captured = capture();
  if (!captured) return;
  std::unique_lock lock(order_mutex_);
  const bool is_new = graph_of(*captured).keep(buffer, true);
  lock.unlock();
  if (is_new) buffer.allocation->begin_loan();
}

void GpuRuntime::share(const Buffer& buffer, const detail::Sharing& sharing) {
  resets();
  const std::lock_guard lock(order_mutex_);
  detail::Sharing& known = buffer.allocation->block.sharing;
  known.libraries |= sharing.libraries;
  if (sharing.producer) known.producer = sharing.producer;
  if (sharing.consumer) {
    known.consumer = known.consumer.value_or(*sharing.consumer) == *sharing.consumer
                         ? *sharing.consumer
                         : &several_streams;
  }
}

detail::LibraryStreams GpuRuntime::exchange_library_streams(const detail::LibraryStreams& streams) {
  return std::exchange(library_streams[this], streams);
}

/// A borrower's stream may have been destroyed, so only its address is used.
bool GpuRuntime::recycle(Block& block) {
  if (block.resets != resets_) return false;
  const std::optional<void*> consumer = std::exchange(block.sharing, {}).consumer;
  if (!consumer) return true;
  const auto stream = current_stream();
  const std::lock_guard lock(order_mutex_);
  std::vector<void*> none;
  if (*consumer == default_stream_->native) {
    use(block, default_stream_, none);
  } else if (*consumer == stream->native) {
    use(block, stream, none);
  } else {
    driver_->synchronize_all();
  }
  return true;
}

void GpuRuntime::push_stream(void* stream) {
  resets();
  driver_->check_stream(stream);
  open_scopes.push_back({this, std::make_shared<Stream>(Stream{stream})});
}

void GpuRuntime::pop_stream() noexcept {
  const auto scope = innermost_scope(this);
  ignoring_failure([&] {
    resets();
    const std::lock_guard lock(order_mutex_);
    Stream& stream = *scope->stream;
    stream.end = end_of(stream);
    if (stream.end) return;
    // The caller may soon destroy the native stream.
    stream = {.native = driver_->default_stream(), .has_unknown_end = true};
  });
  open_scopes.erase(std::next(scope).base());
}

void GpuRuntime::release(const Block& block) noexcept {
  if (!is_alive(block)) return;
  ignoring_failure([&] {
    if (!block.last_use) return;
    std::unique_lock lock(order_mutex_);
    const Event end = end_of(*block.last_use);
    lock.unlock();
    if (end) driver_->synchronize(end);
  });
  driver_->free(block.handle);
}

void GpuRuntime::retire(const Block& block, std::shared_ptr<const void> owner) noexcept {
  if (!block.last_use || !is_alive(block)) return;
  ignoring_failure([&] {
    try {
      const std::lock_guard lock(order_mutex_);
      retired_owners_.push_back({owner, block.last_use, end_of(*block.last_use)});
    } catch (const std::bad_alloc&) {
      // Even a wait allocates on the heap, and queued work may still use the memory.
      abandon(std::move(owner));
    }
    drop_finished_owners(true);
  });
}

void GpuRuntime::reclaim() {
  std::vector<Event> ends;
  std::unique_lock lock(order_mutex_);
  ends.reserve(retired_owners_.size());
  for (const RetiredOwner& retired : retired_owners_) {
    if (retired.end) ends.push_back(retired.end);
  }
  lock.unlock();
  for (const Event& end : ends) driver_->synchronize(end);
  drop_finished_owners();
}

std::shared_ptr<Stream> GpuRuntime::current_stream() {
  resets();
  std::call_once(default_stream_made_, [&] {
    default_stream_ = std::make_shared<Stream>(Stream{driver_->default_stream()});
  });
  const auto scope = innermost_scope(this);
  return scope != open_scopes.rend() ? scope->stream : default_stream_;
}

Event GpuRuntime::end_of(Stream& stream) {
  if (stream.end) return stream.end;
  if (stream.has_unknown_end) {
    if (is_capturing()) return nullptr;
    driver_->synchronize_all();
    stream.has_unknown_end = false;
  }
  return driver_->takes_events(stream.native) ? driver_->record(stream.native) : nullptr;
}

void GpuRuntime::require_alive(const Block& block) const {
  if (block.resets == resets_) return;
  fail(ErrorKind::device, "an operand was made before {} was reset, which destroyed it",
       info().name);
}

void GpuRuntime::use(Block& block, const std::shared_ptr<Stream>& stream,
                     std::vector<void*>& followers) {
  require_alive(block);
  if (block.last_use != stream) {
    if (block.last_use) {
      const Event end = end_of(*block.last_use);
      if (!end) fail(ErrorKind::value, "an operand is in use on a stream that is being captured");
      driver_->wait(stream->native, end);
    }
    block.last_use = stream;
  }
  const auto follow = [&](const std::optional<void*>& other) {
    if (!other || *other == stream->native || std::ranges::count(followers, *other) > 0) return;
    driver_->wait(stream->native, driver_->record(*other));
    followers.push_back(*other);
  };
  follow(block.sharing.producer);
  if (block.sharing.libraries == 0) return;
  const detail::LibraryStreams& current = library_streams[this];
  for (size_t library = 0; library < current.size(); ++library) {
    if ((block.sharing.libraries >> library) % 2 == 1) follow(current[library]);
  }
}

void GpuRuntime::lead(const std::vector<void*>& followers, const Stream& stream) {
  if (followers.empty()) return;
  const Event done = driver_->record(stream.native);
  for (void* const follower : followers) driver_->wait(follower, done);
}

void GpuRuntime::drop_finished_owners(bool only_oldest) {
  // An owner's destructor is the caller's code, so it runs after the lock is released.
  std::list<RetiredOwner> finished;
  std::list<CallersGraph> gone;
  const std::lock_guard lock(order_mutex_);
  for (auto next = retired_owners_.begin(); next != retired_owners_.end();) {
    const auto retired = next++;
    if (!retired->end) retired->end = end_of(*retired->last_use);
    if (retired->end && driver_->reached(retired->end)) {
      finished.splice(finished.end(), retired_owners_, retired);
    } else if (only_oldest) {
      break;
    }
  }
  for (auto next = callers_graphs_.begin(); !only_oldest && next != callers_graphs_.end();) {
    if (const auto graph = next++; graph->is_gone())
      gone.splice(gone.end(), callers_graphs_, graph);
  }
}

}  // namespace sparsum::gpu
