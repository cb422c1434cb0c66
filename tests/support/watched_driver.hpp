#pragma once

#include <gtest/gtest.h>

#include "support/own_device.hpp"

namespace sparsum::test {

/// OpenCL's driver with counters, and with graphs and captures that behave like CUDA's.
class WatchedDriver final : public gpu::Driver {
 public:
  struct Counts {
    int launches = 0;
    int graph_launches = 0;
    int waits = 0;
  };

  /// Like a CUDA graph, this keeps no memory alive.
  class Graph {
   public:
    void add(const gpu::Command& command) {
      Node& node =
          nodes_.emplace_back(Node{command, {command.arguments.begin(), command.arguments.end()}});
      for (const gpu::Argument& argument : command.arguments) {
        const auto* const given = std::get_if<const Buffer*>(&argument);
        const Buffer buffer = given != nullptr ? **given : Buffer{};
        node.places.push_back({buffer.allocation, buffer.offset, static_cast<bool>(buffer)});
      }
    }

    void run(gpu::Driver& driver, void* stream) {
      for (Node& node : nodes_) {
        std::vector<Buffer> buffers(node.places.size());
        for (size_t i = 0; i < buffers.size(); ++i) {
          buffers[i] = {node.places[i].allocation.lock(), node.places[i].offset};
          ASSERT_EQ(static_cast<bool>(buffers[i]), node.places[i].is_present) << "memory was freed";
          if (std::holds_alternative<const Buffer*>(node.arguments[i]))
            node.arguments[i] = &buffers[i];
        }
        node.command.arguments = node.arguments;
        driver.launch(stream, node.command);
      }
    }

   private:
    struct Place {
      std::weak_ptr<Allocation> allocation;
      int64_t offset;
      bool is_present;
    };
    struct Node {
      gpu::Command command;
      std::vector<gpu::Argument> arguments;
      std::vector<Place> places{};
    };

    std::vector<Node> nodes_;
  };

  /// Captures the work of `stream` until the next call, or ends the capture if that is null.
  std::shared_ptr<Graph> capture(void* stream) {
    captured_ = stream;
    ++captures_;
    return graph_ = stream != nullptr ? std::make_shared<Graph>() : nullptr;
  }
  void replay(Graph& graph) { graph.run(*real_, default_stream()); }

  Counts counts;

  void launch(void* stream, const gpu::Command& command) override {
    if (stream == captured_) return graph_->add(command);
    ++counts.launches;
    real_->launch(stream, command);
  }

  gpu::LaunchGraph make_graph(std::span<const gpu::Command> commands) override {
    const auto graph = std::make_shared<Graph>();
    for (const gpu::Command& command : commands) graph->add(command);
    return [this, graph](void* stream) {
      ++counts.graph_launches;
      graph->run(*real_, stream);
    };
  }

  std::optional<gpu::StreamCapture> capture_on(void* stream) override {
    if (takes_events(stream)) return std::nullopt;
    return gpu::StreamCapture{stream, captures_, nullptr};
  }
  bool takes_events(void* stream) override { return captured_ == nullptr || stream != captured_; }
  std::weak_ptr<void> lifetime_of(const gpu::StreamCapture& /*capture*/) override { return graph_; }

  void upload(void* stream, const Buffer& to, const void* from, int64_t bytes) override {
    ++counts.waits;
    real_->upload(uncaptured(stream), to, from, bytes);
  }
  void download(void* stream, void* to, const Buffer& from, int64_t bytes) override {
    ++counts.waits;
    real_->download(uncaptured(stream), to, from, bytes);
  }
  gpu::Event record(void* stream) override { return real_->record(uncaptured(stream)); }
  void wait(void* stream, const gpu::Event& event) override {
    real_->wait(uncaptured(stream), event);
  }

  void* context() override { return real_->context(); }
  void* default_stream() override { return real_->default_stream(); }
  void check_stream(void* stream) override { real_->check_stream(stream); }
  void* allocate(int64_t bytes) override { return real_->allocate(bytes); }
  void free(void* handle) noexcept override { real_->free(handle); }
  bool reached(const gpu::Event& event) override { return real_->reached(event); }
  void synchronize(const gpu::Event& event) override { real_->synchronize(event); }
  std::string compiler() override { return real_->compiler(); }
  std::string compile(const std::string& source, int registers) override {
    return real_->compile(source, registers);
  }
  void* load(const std::string& binary, int registers) override {
    return real_->load(binary, registers);
  }
  void* kernel(void* module, const char* name) override { return real_->kernel(module, name); }

 private:
  void* uncaptured(void* stream) {
    EXPECT_TRUE(takes_events(stream)) << "this call would spoil a capture";
    return stream;
  }

  std::unique_ptr<gpu::Driver> real_ = gpu::opencl::make_driver(first_opencl_device());
  void* captured_ = nullptr;
  uint64_t captures_ = 0;
  std::shared_ptr<Graph> graph_;
};

}  // namespace sparsum::test
