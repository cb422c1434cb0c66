// All messages go through mpi4py, so the extension does not depend on any MPI implementation.
#include "sparsum/distributed.hpp"

#include "bindings.hpp"

namespace sparsum::python {
namespace {

using mpi::Communicator;
using mpi::DistributedMatrix;
using mpi::DistributedVector;

/// This transport calls only mpi4py's compiled methods. If it ran Python code, a signal could
/// interrupt a vote among the ranks halfway.
class PythonTransport final : public detail::Transport {
 public:
  /// Takes ownership of `comm`, and later frees it by calling `free`.
  PythonTransport(nb::object comm, nb::object wait_for_all, nb::object free)
      : rank_(nb::cast<int>(comm.attr("Get_rank")())),
        size_(nb::cast<int>(comm.attr("Get_size")())),
        python_(Objects{std::move(comm), std::move(wait_for_all), std::move(free), nb::list()}) {}

  ~PythonTransport() override {
    const Locked lock;
    // At exit, MPI itself frees the remaining communicators.
    if (Py_IsInitialized() != 0) {
      const nb::error_scope pending;
      if (!nb::steal(
               PyObject_CallFunctionObjArgs(python_->free.ptr(), python_->comm.ptr(), nullptr))
               .is_valid()) {
        PyErr_WriteUnraisable(python_->free.ptr());
      }
    }
    python_.reset();
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }

  void all_to_all(const int64_t* to_each, int64_t* from_each) override {
    const Locked lock;
    python_->comm.attr("Alltoall")(view(const_cast<int64_t*>(to_each), 8 * size_),
                                   view(from_each, 8 * size_));
  }

  void start(std::span<const Message> receives, std::span<const Message> sends) override {
    const Locked lock;
    for (const auto& [from, data, bytes] : receives) {
      python_->requests.append(python_->comm.attr("Irecv")(view(data, bytes), from, 0));
    }
    for (const auto& [to, data, bytes] : sends) {
      python_->requests.append(python_->comm.attr("Isend")(view(data, bytes), to, 0));
    }
  }

  void wait() override {
    const Locked lock;
    python_->wait_for_all(python_->requests);
    python_->requests.clear();
  }

 private:
  struct Objects {
    nb::object comm;
    nb::object wait_for_all;
    nb::object free;
    nb::list requests;
  };

  static nb::object view(void* data, int bytes) {
    return nb::steal(PyMemoryView_FromMemory(static_cast<char*>(data), bytes, PyBUF_WRITE));
  }

  int rank_;
  int size_;
  std::optional<Objects> python_;
};

Pair pair_of(mpi::Range range) { return {range.begin, range.end}; }

void bind_handles(nb::module_& module) {
  // The Python function returns the kind and the message of its error, or None if it succeeded.
  using Work = Callback<std::optional<std::pair<int, std::string>>()>;
  nb::class_<Communicator>(module, "Communicator")
      .def_static("make",
                  [](nb::object comm, nb::object wait_for_all, nb::object free) {
                    return Communicator(std::make_shared<PythonTransport>(
                        std::move(comm), std::move(wait_for_all), std::move(free)));
                  })
      .def("together", [](const Communicator& ranks, const Work& work) {
        ranks.together([&] {
          if (const auto error = work())
            throw Error(static_cast<ErrorKind>(error->first), error->second);
        });
      });
  nb::class_<DistributedVector>(module, "DistributedVector")
      .def_static(
          "make",
          [](const Communicator& ranks, const Array& local) {
            return DistributedVector(ranks, local);
          },
          unlocked)
      .def("size", &DistributedVector::size)
      .def("local_range", [](const DistributedVector& x) { return pair_of(x.local_range()); })
      .def("local", &DistributedVector::local)
      .def("redistribute", mpi::redistribute, unlocked)
      .def(
          "gather", [](const DistributedVector& x) { return gather(x); }, unlocked)
      .def(
          "add",
          [](const DistributedVector& a, const DistributedVector& b, Number alpha, Number beta) {
            return add(a, b, {alpha, beta});
          },
          unlocked)
      .def("subtract", mpi::subtract, unlocked)
      .def(
          "multiply",
          [](const DistributedVector& x, Scalar factor, std::optional<DType> dtype) {
            return multiply(x, factor, {dtype});
          },
          unlocked)
      .def("dot", mpi::dot, unlocked)
      .def("norm", mpi::norm, unlocked);
}

void bind_constructors(nb::class_<DistributedMatrix>& matrix) {
  using MaybeCombine = std::optional<Combine>;
  using Place = std::optional<Device>;
  matrix
      .def_static(
          "from_coo",
          [](const Communicator& ranks, MatrixShape shape, const Array& rows, const Array& columns,
             const MaybeArray& values, int base, MaybeCombine combine, Place device) {
            return DistributedMatrix::from_coo(ranks, shape, rows, columns, values,
                                               {base, combine, device});
          },
          unlocked)
      .def_static(
          "from_csr",
          [](const Communicator& ranks, int64_t cols, const Array& offsets, const Array& indices,
             const MaybeArray& values, Place device) {
            return DistributedMatrix::from_csr(ranks, cols, offsets, indices, values,
                                               {.device = device});
          },
          unlocked)
      .def_static("read",
                  [](const Communicator& ranks, const nb::bytes& path, Combine combine,
                     const ReadOptions& file) {
                    const std::string name(path.c_str(), path.size());
                    const Unlocked released;
                    return mpi::read(ranks, name, {combine, file});
                  })
      .def_static("read_graph",
                  [](const Communicator& ranks, const nb::bytes& path, bool undirected,
                     bool relabel, std::optional<Combine> combine, const ReadOptions& file) {
                    const std::string name(path.c_str(), path.size());
                    return graph_by([&] {
                      return mpi::read_graph(ranks, name, {undirected, relabel, combine, file});
                    });
                  })
      .def_static("generate", mpi::generate, unlocked)
      .def("write", [](const DistributedMatrix& a, const nb::bytes& path) {
        const std::string name(path.c_str(), path.size());
        const Unlocked released;
        mpi::write(name, a);
      });
}

void bind_operations(nb::class_<DistributedMatrix>& matrix) {
  matrix.def(
            "gather", [](const DistributedMatrix& a) { return gather(a); }, unlocked)
      .def("balance", mpi::balance, unlocked)
      .def("transpose", mpi::transpose, unlocked)
      .def(
          "add",
          [](const DistributedMatrix& a, const DistributedMatrix& b, Number alpha, Number beta) {
            return add(a, b, {alpha, beta});
          },
          unlocked)
      .def(
          "spmv",
          [](const DistributedMatrix& a, const DistributedVector& x, Number alpha, Number beta,
             const std::optional<DistributedVector>& out) {
            return matmul(a, x, {alpha, beta, out});
          },
          unlocked)
      .def(
          "spgemm",
          [](const DistributedMatrix& a, const DistributedMatrix& b, Number alpha, MaybeBytes limit,
             std::optional<int64_t> top_k,
             Number threshold) { return matmul(a, b, {alpha, limit, top_k, threshold}); },
          unlocked)
      .def(
          "solve",
          [](const DistributedMatrix& a, const DistributedVector& b, const SolverOptions& how,
             const SolveOptions& options) { return tuple_of(mpi::solve(a, b, how, options)); },
          unlocked)
      .def(
          "eigenpairs",
          [](const DistributedMatrix& a, const std::optional<DistributedMatrix>& mass,
             const EigenOptions& options, bool is_hermitian) {
            if (mass) return result_fields(mpi::eigsh(a, *mass, options));
            return result_fields(is_hermitian ? mpi::eigsh(a, options) : mpi::eigs(a, options));
          },
          unlocked)
      .def(
          "svds",
          [](const DistributedMatrix& a, const SvdOptions& options) {
            return result_fields(mpi::svds(a, options));
          },
          unlocked)
      .def(
          "bfs",
          [](const DistributedMatrix& a, int64_t source, bool parents) {
            const mpi::BfsResult result = mpi::bfs(a, source, {parents});
            return std::pair(result.levels, result.parents);
          },
          unlocked)
      .def("components", &mpi::components, unlocked)
      .def(
          "pagerank",
          [](const DistributedMatrix& a, double damping, std::optional<double> tolerance,
             std::optional<int64_t> iterations, const MaybeArray& personalization, bool weighted,
             DType dtype) {
            return mpi::pagerank(
                a, {damping, tolerance, iterations, personalization, weighted, dtype});
          },
          unlocked);
}

}  // namespace

void bind_distributed(nb::module_& module) {
  bind_handles(module);
  nb::class_<DistributedMatrix> matrix(module, "DistributedMatrix");
  matrix.def("shape", &DistributedMatrix::shape)
      .def("nnz", &DistributedMatrix::nnz)
      .def("local_nnz", &DistributedMatrix::local_nnz)
      .def("dtype", &DistributedMatrix::dtype)
      .def("device", &DistributedMatrix::device)
      .def("local_rows", [](const DistributedMatrix& a) { return pair_of(a.local_rows()); })
      .def("local_columns", [](const DistributedMatrix& a) { return pair_of(a.local_columns()); })
      .def(
          "local_entries",
          [](const DistributedMatrix& a) {
            const Coo entries = a.local_entries();
            return std::tuple(entries.rows, entries.columns, entries.values);
          },
          unlocked)
      .def("local_values", &DistributedMatrix::local_values, unlocked)
      .def("halo_size", &DistributedMatrix::halo_size, unlocked)
      .def("T", &DistributedMatrix::T)
      .def("H", &DistributedMatrix::H)
      .def("with_values", &DistributedMatrix::with_values, unlocked)
      .def("astype", &DistributedMatrix::astype, unlocked)
      .def("to", &DistributedMatrix::to, unlocked);
  bind_constructors(matrix);
  bind_operations(matrix);
  nb::class_<mpi::SpgemmPlan>(module, "DistributedPlan")
      .def_static(
          "make",
          [](const DistributedMatrix& a, const DistributedMatrix& b) {
            return mpi::SpgemmPlan(a, b);
          },
          unlocked)
      .def(
          "run",
          [](const mpi::SpgemmPlan& plan, const DistributedMatrix& a, const DistributedMatrix& b,
             const std::optional<DistributedMatrix>& out) { return plan(a, b, {out}); },
          unlocked);
}

}  // namespace sparsum::python
