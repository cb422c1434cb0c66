// The matrices of the suites, as `make_matrix` takes them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace bench {

using Matrices = std::vector<std::string>;

/// Six real matrices, each tiled to this many entries, after `generators`.
inline Matrices with_real_matrices(Matrices generators, int64_t entries) {
  for (const char* file :
       {"matrices/bcsstk16.mtx.gz", "matrices/cage11.mtx.gz", "matrices/rajat01.mtx.gz",
        "matrices/BOYD2_A.mtx.gz", "graphs/email-Enron.txt.gz", "graphs/luxembourg_osm.mtx.gz"}) {
    generators.push_back(std::string(file) + "*" + std::to_string(entries));
  }
  return generators;
}

inline Matrices cpu_spmv_matrices() {
  return with_real_matrices(
      {"stencil7:160", "fem3:64", "band:1048576:48:2000", "uniform:2000000:16", "rmat:21"},
      20'000'000);
}

inline Matrices cpu_spgemm_matrices() {
  return {"stencil7:128",
          "fem3:32",
          "uniform:500000:8",
          "rmat:15",
          "matrices/cage11.mtx.gz*1",
          "matrices/bcsstk33.mtx.gz*1",
          "graphs/Cornell5.mtx.gz*1",
          "graphs/email-Enron.txt.gz*1"};
}

}  // namespace bench
