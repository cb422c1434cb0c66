// Runs one job of each kind on a device, and compares its result with the CPU's.
#include <fmt/format.h>
#include <gnu/libc-version.h>
#include <sys/utsname.h>

#include <chrono>
#include <cmath>

#include "commands.hpp"
#include "last_words.hpp"
#include "sparsum/detail/sharing.hpp"
#include "sparsum/version.hpp"
#include "wording.hpp"

namespace sparsum::cli {
namespace {

/// No job starts after this time, so that a slow compiler cannot take the check past a minute.
constexpr double patience = 40;

/// A graph with hubs and empty rows, and a mesh.
struct Subjects {
  Subjects(Device device, DType dtype)
      : graph(generate("rmat:11").astype(dtype).to(device)),
        mesh(generate("poisson:12").astype(dtype).to(device)) {}

  static Array numbers(const SparseMatrix& a, int64_t width = 0) {
    std::vector<double> items(a.rows() * std::max<int64_t>(width, 1));
    for (size_t n = 0; n < items.size(); ++n) items[n] = static_cast<double>(n % 13 + 1) / 8;
    const Array x = width > 0 ? Array(items).reshape({a.rows(), width}) : Array(items);
    return x.astype(*a.dtype()).to(a.device());
  }

  SparseMatrix graph;
  SparseMatrix mesh;
};

/// The offsets, the columns and the values, so that a wrong pattern shows too.
std::vector<Array> parts_of(const SparseMatrix& a) {
  return {a.offsets(), a.indices(), *a.values()};
}

struct Trial {
  const char* name;
  std::function<std::vector<Array>(const Subjects&)> run;
  DType dtype = DType::float32;
  double tolerance = 1e-5;  ///< Of a real element's error, as a share of the largest element.
};

std::vector<Trial> trials() {
  using Arrays = std::vector<Array>;
  const auto spmv = [](const Subjects& s) { return Arrays{matmul(s.graph, s.numbers(s.graph))}; };
  const auto spgemm = [](const Subjects& s) { return parts_of(matmul(s.graph, s.graph)); };
  const auto cg = [](const Subjects& s) {
    return Arrays{solve(s.mesh, s.numbers(s.mesh), {SolverMethod::cg}).x};
  };
  return {
      {"SpMV", spmv},
      {"SpMV in float64", spmv, DType::float64, 1e-13},
      {"planned SpMV", [](auto& s) { return Arrays{SpmvPlan(s.mesh)(s.numbers(s.mesh))}; }},
      {"SpMM", [](auto& s) { return Arrays{matmul(s.graph, s.numbers(s.graph, 24))}; }},
      {"sums", [](auto& s) { return Arrays{reduce(s.graph), norm(s.numbers(s.graph))}; }},
      {"transpose", [](auto& s) { return parts_of(transpose(s.graph)); }},
      {"add", [](auto& s) { return parts_of(add(s.graph, transpose(s.graph))); }},
      {"SpGEMM", spgemm},
      {"triangular solve",
       [](auto& s) { return Arrays{solve_triangular(tril(s.mesh), s.numbers(s.mesh))}; }},
      {"CG", cg, DType::float32, 1e-3},
      {"BFS", [](auto& s) { return Arrays{graph::bfs(s.mesh, 0).levels}; }},
      {"components", [](auto& s) { return Arrays{graph::components(s.graph)}; }},
      {"PageRank",
       [](auto& s) {
         return Arrays{graph::pagerank(s.graph, {.iterations = 9, .dtype = DType::float32})};
       }},
      {"attention",
       [](auto& s) {
         const Array x = s.numbers(s.graph, 32);
         return Arrays{attention(s.graph, x, x, x, {.heads = 2})};
       }},
      {"eigsh", [](auto& s) { return Arrays{eigsh(s.mesh, {.k = 1}).values}; }, DType::float32,
       1e-4},
  };
}

/// Returns what is wrong with the device's result, or nothing.
std::string fault_of(const Trial& trial, Device device) try {
  const std::vector<Array> wanted = trial.run(Subjects(Device(), trial.dtype));
  const std::vector<Array> found = trial.run(Subjects(device, trial.dtype));
  const std::vector<Array> again = trial.run(Subjects(device, trial.dtype));
  for (size_t part = 0; part < wanted.size(); ++part) {
    const auto ours = found[part].to(Device()).to_vector<double>();
    const auto theirs = wanted[part].to_vector<double>();
    if (ours.size() != theirs.size())
      return fmt::format("array {} has {} elements, not {}", part, ours.size(), theirs.size());
    double allowed = 0;
    if (!is_integer(wanted[part].dtype())) {
      for (const double x : theirs) allowed = std::max(allowed, trial.tolerance * std::abs(x));
    }
    for (size_t n = 0; n < ours.size(); ++n) {
      if (!(std::abs(ours[n] - theirs[n]) <= allowed))
        return fmt::format("element {} of array {} is {}, not {}", n, part, ours[n], theirs[n]);
    }
    if (again[part].to(Device()).to_vector<double>() != ours) return "a second run gave other bits";
  }
  return {};
} catch (const std::exception& error) {
  return printable(error.what());
}

Report describe_machine(Device device) {
  utsname system{};
  uname(&system);
  Report report;
  for (const auto& [label, text] :
       {std::pair<std::string, std::string>("sparsum", version()),
        {"system", fmt::format("Linux {} on {}, glibc {}", system.release, system.machine,
                               gnu_get_libc_version())},
        {"processor", fmt::format("{}, {} threads", Device().model(), thread_count())},
        {"device",
         fmt::format("{}, {}, {}", device.name(), device.model(), in_bytes(device.memory().total))},
        {"driver", detail::driver_of(device)}}) {
    report.json[label] = text;
    report.rows.push_back({label, printable(text)});
  }
  return report;
}

}  // namespace

Report check_device(const std::optional<std::string>& name) {
  const auto seconds = [start = std::chrono::steady_clock::now()] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  const Device device = name ? Device(*name) : Device::best();
  Report report = describe_machine(device);
  int failures = 0;
  int left_out = 0;
  for (const Trial& trial : trials()) {
    const Activity activity(trial.name, device);
    const LastWords last_words(
        fmt::format("{}sparsum: check: {} crashed\n", report.table(), trial.name));
    const double start = seconds();
    std::string outcome = "passed";
    std::string remark;
    if (trial.dtype == DType::float64 && !detail::has_float64(device)) {
      outcome = "skipped";
      remark = "the device has no float64";
    } else if (start > patience) {
      outcome = "skipped";
      remark = "out of time; the kernels so far are cached, so run the check again";
      ++left_out;
    } else if (remark = fault_of(trial, device); !remark.empty()) {
      outcome = "failed";
      ++failures;
    }
    const double taken = seconds() - start;
    report.json["checks"].push_back(
        {{"name", trial.name}, {"outcome", outcome}, {"remark", remark}, {"seconds", taken}});
    report.rows.push_back({trial.name, remark.empty() ? "passed in " + in_seconds(taken)
                                                      : fmt::format("{}: {}", outcome, remark)});
  }
  if (failures > 0) {
    report.failure =
        fmt::format("check: {} of the jobs failed; please send us this report", failures);
  } else if (left_out > 0) {
    report.failure = fmt::format("check: {} of the jobs did not start in time", left_out);
  }
  return report;
}

}  // namespace sparsum::cli
