// Strongly connected components, after Alabandi, Sands, Biros and Burtscher (2023). Each vertex
// finds its ancestor and its descendant of least priority. If they are one vertex, that vertex
// labels the component. Otherwise the pair is the vertex's class, and no component spans two
// classes, so the next round ignores the edges between them. The priorities are scrambled, so even
// a chain of components takes few rounds.
#include "gpu/graph/frontier.hpp"
#include "gpu/graph/graph.hpp"

namespace sparsum::gpu {

void label_components(const StrongComponents& job) {
  Runtime& runtime = job.labels.runtime();
  const int64_t vertices = job.outgoing.rows;
  const Program program{"frontier", "flood", "strong_components"};
  Frontier forwards(job.outgoing, program);
  Frontier backwards(job.incoming, program);
  const Dense classes = Dense::allocate(runtime, {vertices}, DType::int64);
  const auto leaders_by = [&](Frontier& frontier) {
    Buffer leaders = runtime.allocate<int32_t>(vertices);
    frontier.step("start_spread", threads(vertices), classes.buffer, leaders);
    frontier.flood("spread", 4, classes.buffer, leaders);
    return leaders;
  };
  Module& module = forwards.module();
  module.launch("open_classes", threads(vertices), vertices, job.labels, classes.buffer);
  while (least_above(classes, int64_t{-1}, INT64_MAX) != INT64_MAX) {
    const Buffer ancestors = leaders_by(forwards);
    const Buffer descendants = leaders_by(backwards);
    module.launch("split_classes", threads(vertices), vertices, ancestors, descendants, job.labels,
                  classes.buffer);
  }
}

}  // namespace sparsum::gpu
