// Sparsum beside PETSc, with the same ranks, blocks and MPI, and one thread for each rank.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <fstream>
#include <nlohmann/json.hpp>

#include "matrices.hpp"
#include "mpi/petsc.hpp"
#include "mpi/traffic.hpp"
#include "problem.hpp"

namespace bench {
namespace {

namespace mpi = sparsum::mpi;
using Json = nlohmann::ordered_json;
using sparsum::Array;

constexpr int iterations = 50;

/// The seconds until all ranks have run it so many times, for each run.
double slowest(const std::function<void()>& run, int count) {
  MPI_Barrier(MPI_COMM_WORLD);
  double seconds = seconds_of({}, [&] {
    for (int n = 0; n < count; ++n) run();
  });
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds / count;
}

/// Medians of interleaved samples. The first contender is Sparsum, and all must come near
/// `expected`.
Json race(const std::function<void(const Enter&)>& enter_all, const DistributedVector& expected,
          int rounds, double tolerance = 1e-9) {
  std::vector<std::tuple<std::string, std::function<void()>, int, std::vector<double>>> field;
  enter_all([&](std::string name, std::function<void()> run, const std::function<Array()>& result) {
    run();
    const double once = slowest(run, 1);
    const DistributedVector error(expected.communicator(),
                                  add(result(), expected.local(), {.beta = -1}));
    if (!(norm(error) <= tolerance * norm(expected))) {
      if (field.empty()) throw std::runtime_error(name + " gave a wrong result");
      if (expected.communicator().rank() == 0)
        fmt::print("{} misses the tolerance, and is left out\n", name);
      return;
    }
    field.emplace_back(std::move(name), std::move(run), static_cast<int>(0.05 / once) + 1, 0);
  });
  for (int round = 0; round < rounds; ++round) {
    for (auto& [name, run, count, samples] : field) samples.push_back(slowest(run, count));
  }
  Json medians;
  for (const auto& [name, run, count, samples] : field) medians[name] = median(samples);
  return medians;
}

/// For a job whose expected result is Sparsum's own, so that PETSc's is the only check of it.
Json race_to_agree(const std::function<void(const Enter&)>& enter_all,
                   const DistributedVector& expected, int rounds) {
  Json times = race(enter_all, expected, rounds);
  if (times.size() == 1) throw std::runtime_error("no result of PETSc's agrees with Sparsum's");
  return times;
}

Json race_spmv(const DistributedMatrix& a, const DistributedVector& x, int block, int rounds) {
  const DistributedVector y = matmul(a, x);
  const auto enter_all = [&](const Enter& enter) {
    enter("sparsum", [&] { matmul(a, x, {.out = y}); }, [&] { return y.local(); });
    enter_petsc_spmv(a, x, block, enter);
  };
  return race_to_agree(enter_all, matmul(a, x), rounds);
}

/// A A, which is checked by its product with x.
Json race_spgemm(const DistributedMatrix& a, const DistributedVector& x, bool reuses, int rounds) {
  std::optional<DistributedMatrix> c;
  const auto from_scratch = [&] {
    c.reset();
    c = matmul(a, a);
    c->halo_size();  // PETSc plans the exchange of its result too.
  };
  const auto product = [&] { return matmul(*c, x).local(); };
  const auto enter_all = [&](const Enter& enter) {
    if (reuses) {
      enter("sparsum", [&, plan = mpi::SpgemmPlan(a, a)] { c = plan(a, a, {.out = c}); }, product);
    } else {
      enter("sparsum", from_scratch, product);
    }
    enter_petsc_spgemm(a, x, reuses, enter);
  };
  return race_to_agree(enter_all, matmul(a, matmul(a, x)), rounds);
}

/// A fixed number of iterations. A solve that stops early returns the x with the lowest residual.
/// For this b, that is the last x, which is what PETSc returns.
Json race_cg(const DistributedMatrix& a, int rounds) {
  const DistributedVector b = matmul(a, random_vector(a));
  const auto solve = [&] {
    return mpi::solve(a, b, {sparsum::SolverMethod::cg}, {.rtol = 0, .max_iterations = iterations})
        .x;
  };
  std::optional<DistributedVector> x;
  const auto enter_all = [&](const Enter& enter) {
    enter("sparsum", [&] { x = solve(); }, [&] { return x->local(); });
    enter_petsc_cg(a, b, iterations, enter);
  };
  return race_to_agree(enter_all, solve(), rounds);
}

/// GMRES with ILU(0) on each rank's block, to a residual of 1e-8 and with its set-up.
Json race_gmres(const DistributedMatrix& a, const DistributedVector& b, int rounds) {
  std::optional<DistributedVector> x;
  const auto enter_all = [&](const Enter& enter) {
    enter(
        "sparsum",
        [&] { x = mpi::solve(a, b, {sparsum::SolverMethod::gmres, sparsum::IncompleteLu()}).x; },
        [&] { return matmul(a, *x).local(); });
    enter_petsc_gmres(a, b, enter);
  };
  return race(enter_all, b, rounds, 1.01e-8);
}

/// Multigrid to a residual of 1e-8 and with its set-up, for b = A x.
Json race_multigrid(const DistributedMatrix& a, const std::optional<Array>& coordinates,
                    int rounds) {
  const DistributedVector b = matmul(a, random_vector(a));
  const bool is_symmetric =
      norm(DistributedVector(a.communicator(),
                             add(b.local(), matmul(a.T(), random_vector(a)).local(),
                                 {.beta = -1}))) <= 1e-10 * norm(b);
  std::optional<DistributedVector> x;
  const auto enter_all = [&](const Enter& enter) {
    const sparsum::Multigrid multigrid{.coordinates = coordinates};
    enter(
        "sparsum", [&, multigrid] { x = mpi::solve(a, b, {.preconditioner = multigrid}).x; },
        [&] { return matmul(a, *x).local(); });
    enter_petsc_multigrid(a, b, is_symmetric, coordinates, enter);
  };
  return race(enter_all, b, rounds, 1.01e-8);
}

/// The values of the systems that are made on a generator's pattern.
const std::map<std::string, std::pair<std::string, std::string>> stencils = {
    {"convection", {"poisson", "i == j ? 9.0 : (j < i ? -2.0 : -1.0)"}},
    {"laplace27", {"stencil27", "i == j ? 26.0 : -1.0"}}};

/// A generator, one of the stencils, or FILE*ENTRIES.
DistributedMatrix make(const mpi::Communicator& ranks, const std::string& specification,
                       const std::string& data) {
  const std::string name = specification.substr(0, specification.find(':'));
  const auto stencil = stencils.find(name);
  if (stencil == stencils.end() && specification.find('*') == std::string::npos)
    return mpi::generate(ranks, specification);
  const sparsum::Coo all =
      to_coo(stencil == stencils.end()
                 ? make_matrix(specification, data)
                 : sparsum::apply(
                       sparsum::generate(stencil->second.first + specification.substr(name.size())),
                       stencil->second.second));
  const auto first_has = [&](const Array& items) {
    return items.slice(0, ranks.rank() == 0 ? items.size() : 0);
  };
  return DistributedMatrix::from_coo(ranks, all.shape, first_has(all.rows), first_has(all.columns),
                                     first_has(*all.values));
}

/// A file that bench/python/multigrid.py has saved, in even blocks of whole nodes. Its coordinates
/// lie beside it, if it has any.
std::pair<DistributedMatrix, std::optional<Array>> saved_system(const mpi::Communicator& ranks,
                                                                std::filesystem::path file) {
  const sparsum::SparseMatrix whole = sparsum::read(file);
  const int64_t block = exists(file.replace_extension("npy")) ? 3 : 1;
  const int64_t begin = whole.rows() / block * ranks.rank() / ranks.size();
  const int64_t end = whole.rows() / block * (ranks.rank() + 1) / ranks.size();
  const sparsum::SparseMatrix own =
      extract(whole, {.rows = sparsum::IndexRange{begin * block, end * block}});
  return {
      DistributedMatrix::from_csr(ranks, whole.cols(), own.offsets(), own.indices(), own.values()),
      block > 1 ? std::optional(sparsum::read_array(file).slice(begin, end)) : std::nullopt};
}

Json measure(const mpi::Communicator& ranks, const std::string& job,
             const std::string& specification, const std::string& data, int rounds) {
  if (job == "multigrid" && specification.ends_with(".npz")) {
    const auto [a, coordinates] = saved_system(ranks, specification);
    return race_multigrid(a, coordinates, rounds);
  }
  const DistributedMatrix a = make(ranks, specification, data);
  if (job == "multigrid") return race_multigrid(a, {}, rounds);
  if (job == "cg") return race_cg(a, rounds);
  const DistributedVector x(ranks,
                            apply(Array::full({a.local_rows().size()}, 1, sparsum::DType::float64),
                                  "x + (i % 97) / 97.0"));
  if (job == "gmres") return race_gmres(a, x, rounds);
  if (job != "spmv") return race_spgemm(a, x, job == "reuse", rounds);
  const bool has_blocks = specification.starts_with("fem3") && a.rows() / 3 % ranks.size() == 0;
  return race_spmv(a, x, has_blocks ? 3 : 1, rounds);
}

Matrices suite_of(const std::string& job) {
  if (job == "cg") return {"poisson:100", "poisson:160"};
  if (job == "gmres" || job == "multigrid")
    return {"poisson:64", "poisson:100", "laplace27:64", "convection:100"};
  Matrices matrices = job == "spmv" ? cpu_spmv_matrices() : cpu_spgemm_matrices();
  std::erase_if(matrices, [](const std::string& name) { return short_name(name) == "BOYD2_A"; });
  return matrices;  // Only the square ones.
}

int run(int argc, char** argv, const std::string& version) {
  CLI::App app("Times Sparsum beside PETSc, under mpirun");
  std::string job;
  std::vector<std::string> matrices;
  std::string data;
  std::string json_file;
  std::string commit;
  int rounds = 5;
  app.add_option("suite", job)
      ->required()
      ->check(CLI::IsMember({"spmv", "cg", "gmres", "multigrid", "traffic", "spgemm", "reuse"}));
  app.add_option("matrices", matrices, "Square ones, in place of the suite's");
  app.add_option("--data", data, "The folder of real matrices")->envname("SPARSUM_DATA");
  app.add_option("--json", json_file, "Where to write all figures");
  app.add_option("--commit", commit, "The commit to name in the JSON");
  app.add_option("--rounds", rounds, "Samples of each contender")->check(CLI::PositiveNumber);
  CLI11_PARSE(app, argc, argv);

  sparsum::set_thread_count(1);
  if (job == "traffic") return print_traffic(matrices.empty() ? "poisson:64" : matrices.front());
  const mpi::Communicator ranks = mpi::communicator();
  Json report = {{"suite", job},
                 {"commit", commit},
                 {"host", sparsum::Device().model()},
                 {"ranks", ranks.size()},
                 {"PETSc", version}};
  std::vector<double> ratios;
  for (const std::string& specification : matrices.empty() ? suite_of(job) : matrices) {
    const std::string name = short_name(specification);
    if (specification.find('*') != std::string::npos && data.empty()) continue;
    const Json times = report["matrices"][name] = measure(ranks, job, specification, data, rounds);
    if (times.size() < 2) continue;
    const auto best = std::min_element(std::next(times.begin()), times.end());
    ratios.push_back(best->get<double>() / times["sparsum"].get<double>());
    if (ranks.rank() > 0) continue;
    fmt::print("{:<22}{:10.2f} ms{:8.2f}x {}\n", name,
               1e3 * times["sparsum"].get<double>() / (job == "cg" ? iterations : 1), ratios.back(),
               best.key());
  }
  if (ranks.rank() > 0 || ratios.empty()) return 0;
  double logs = 0;
  for (const double ratio : ratios) logs += std::log(ratio) / static_cast<double>(ratios.size());
  fmt::print("{} on {} ranks: geometric mean {:.2f}, worst {:.2f}\n", job, ranks.size(),
             std::exp(logs), std::ranges::min(ratios));
  if (!json_file.empty()) std::ofstream(json_file) << report.dump(1) << '\n';
  return 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  const int status = bench::run(argc, argv, bench::start_petsc());
  bench::end_petsc();
  return status;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return MPI_Abort(MPI_COMM_WORLD, 1);
}
