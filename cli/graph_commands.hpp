// The graph commands.
#pragma once

#include "graph_job.hpp"

namespace sparsum::cli {

Report bfs(const GraphArguments& arguments);
Report sssp(const GraphArguments& arguments);
Report distances(const GraphArguments& arguments);
Report forest(const GraphArguments& arguments);

Report pagerank(const GraphArguments& arguments);
Report betweenness(const GraphArguments& arguments);
Report cores(const GraphArguments& arguments);
Report clustering(const GraphArguments& arguments);
Report triangles(const GraphArguments& arguments);

Report components(const GraphArguments& arguments);
Report communities(const GraphArguments& arguments);
Report label_propagation(const GraphArguments& arguments);

// sparsum-mpi describes its results with these too.
Findings search_findings(const Vertices& vertices, int64_t source, const graph::BfsResult& result);
/// Each label is a vertex. `one` and `many` name the groups, as "component" and "components" do.
Findings group_findings(const Vertices& vertices, const Array& labels, int64_t top,
                        const std::string& one, const std::string& many);

}  // namespace sparsum::cli
