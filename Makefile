# Shortcuts over the CMake presets. Each first installs the packages that it needs and lacks.
#
#   make                  all that `cmake --install` installs; the tool is build/release/bin/sparsum
#   make demo [FILE=...]  SpMV and SpGEMM on the best device, with a generated matrix or your own
#   make mpi              the tool for clusters, at build/release/bin/sparsum-mpi
#   make python           the Python package, installed into .venv
#   make wheel            a wheel in dist/ for Python 3.12 and later; PYTHON=3.10 or 3.11 for those
#   make docs             the manual as a searchable site, at build/docs/html/index.html
#   make test             the tests, C++ and Python
#   make lint             formatting, layering, clang-tidy, ShellCheck, ruff and mypy
#   make sanitize-sample  a sample of the C++ tests under AddressSanitizer and UBSan
#   make check-deep       the slow checks, which are also targets of their own:
#     sanitize              all the C++ tests under the sanitizers
#     check-kernels         the GPU kernels under Oclgrind and NVRTC, which needs no GPU
#     check-compilers       the GPU kernels under Intel's and AMD's compilers
#     check-pocl            the small tests on two versions of PoCL, with their optimisers on
#     check-arm             the small tests on aarch64, under qemu
#     check-network         the MPI tests over TCP between network namespaces
#     check-bench           each benchmark, once on a tiny problem
#     check-wheel           the wheel, on the oldest and the newest Python that it serves
#     check-scipy           SciPy's and scikit-learn's own tests through sparsum.scipy
#     fuzz [TIME=300]       libFuzzer on each parser, for so many seconds
#   make bench            the benchmarks

BUILD := build/release
INSTALL := scripts/install_packages.sh
LIBRARY_PACKAGES := libfmt-dev libarchive-dev zlib1g-dev opencl-c-headers libeigen3-dev libcli11-dev \
                    nlohmann-json3-dev libpng-dev libgtest-dev libgmock-dev
BUILD_PACKAGES := g++ cmake ninja-build pkgconf $(LIBRARY_PACKAGES)
OPENCL_PACKAGES := ocl-icd-libopencl1 pocl-opencl-icd
MPI_PACKAGES := libopenmpi-dev openmpi-bin
CLANG_PACKAGES := clang-22 libomp-22-dev
SANITIZE_PACKAGES := $(CLANG_PACKAGES) libclang-rt-22-dev lld-22 llvm-22
STYLE_PACKAGES := git python3 clang-format-19 shellcheck
TIDY_PACKAGES := $(CLANG_PACKAGES) clang-tidy-22 clang-tools-22

VENV := .venv
PIP := $(VENV)/bin/pip --quiet --disable-pip-version-check
# As for the small tests, in tests/CMakeLists.txt.
QUICK_POCL := POCL_WORK_GROUP_SPECIALIZATION=0 POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable \
              XDG_CACHE_HOME=$(abspath build/quick-pocl)

CUDA_VENV := build/cuda-venv
CUDA_WHEELS := nvidia-cuda-nvrtc==13.0.88 nvidia-cuda-runtime==13.0.96 nvidia-cuda-crt==13.0.88 \
               nvidia-cuda-cccl==13.0.85 nvidia-cusparse==12.6.3.3 nvidia-nvjitlink==13.0.88

# FILE reaches the shell through the environment, so neither make nor the shell interprets it.
override FILE := $(or $(value FILE),gen:stencil7:100)
export FILE
TIME := 300
PYTHON := 3.12

ifneq ($(wildcard ../shared/data),)
export SPARSUM_DATA ?= $(abspath ../shared/data)
endif

.PHONY: all tool configure mpi-packages mpi everything demo python torch wheel docs test sanitize-packages \
        sanitize-sample-programs sanitize-sample configure-sanitize sanitize fuzz lint style tidy \
        check-deep small-tests check-kernels check-compilers check-network check-pocl check-arm bench peers bench-programs check-bench check-wheel check-scipy packages clean
.NOTPARALLEL:

all: configure
	cmake --build --preset release --target installable

tool: configure
	cmake --build --preset release --target sparsum_cli

configure:
	@$(INSTALL) $(BUILD_PACKAGES)
	cmake --preset release --log-level=WARNING

mpi-packages:
	@$(INSTALL) $(MPI_PACKAGES)

mpi: mpi-packages configure
	cmake --build --preset release --target sparsum-mpi

everything: configure
	cmake --build --preset release

# A matrix that is not square meets its transpose, in the order that gives the smaller result. The
# first two numbers from `info` are its rows and columns.
demo: tool
	$(BUILD)/bin/sparsum spmv -- "$$FILE"
	@echo; set -- $$($(BUILD)/bin/sparsum info --json -- "$$FILE" | tr -c 0-9 ' '); \
	  if [ "$$1" -gt "$$2" ]; then set -- --transpose-a; \
	  elif [ "$$1" -lt "$$2" ]; then set -- --transpose-b; else set --; fi; \
	  echo $(BUILD)/bin/sparsum spgemm "$$@" -- '"$$FILE"'; \
	  $(BUILD)/bin/sparsum spgemm "$$@" -- "$$FILE"

$(VENV)/tools: python/requirements-dev.txt
	@$(INSTALL) python3-venv python3-dev
	python3 -m venv $(VENV)
	$(PIP) install -r $<
	touch $@

# In the same build folder, so that the library is compiled once.
python: configure $(VENV)/tools
	$(PIP) install --no-build-isolation --force-reinstall --no-deps -C build-dir=$(BUILD) .

torch: $(VENV)/tools
	scripts/install_torch.sh build/torch $(VENV)

wheel: $(CUDA_VENV)/cuda
	@$(INSTALL) cmake ninja-build
	scripts/build_wheel.sh $(CUDA_VENV)/cuda $(PYTHON)

docs: python torch
	@$(INSTALL) doxygen
	$(PIP) install -r docs/site/requirements.txt
	$(VENV)/bin/sphinx-build --quiet --fail-on-warning --fresh-env -c docs/site -d build/docs/trees . build/docs/html

test: $(CUDA_VENV)/cuda mpi-packages torch python everything
	@$(INSTALL) $(OPENCL_PACKAGES)
	VIRTUAL_ENV=$(abspath $(CUDA_VENV)) ctest --preset release
	$(QUICK_POCL) $(VENV)/bin/pytest

sanitize-packages: $(CUDA_VENV)/cuda mpi-packages
	@$(INSTALL) $(BUILD_PACKAGES) $(OPENCL_PACKAGES) $(SANITIZE_PACKAGES)

sanitize-sample-programs: sanitize-packages
	cmake --preset sanitize-sample --log-level=WARNING
	cmake --build --preset sanitize-sample

# Quicker after `make test`, which leaves the compiled kernels in their caches.
sanitize-sample: sanitize-sample-programs
	VIRTUAL_ENV=$(abspath $(CUDA_VENV)) ctest --preset sanitize-sample

check-deep: sanitize check-kernels check-compilers check-pocl check-arm check-network check-bench \
            check-wheel check-scipy fuzz

configure-sanitize: sanitize-packages
	cmake --preset sanitize --log-level=WARNING

sanitize: configure-sanitize
	cmake --build --preset sanitize
	VIRTUAL_ENV=$(abspath $(CUDA_VENV)) ctest --preset sanitize

fuzz: configure-sanitize
	cmake --build --preset sanitize --target sparsum_fuzz
	tests/fuzz/run.sh build/sanitize/bin/sparsum_fuzz $(TIME) build/fuzz

lint: style tidy

style: python
	@$(INSTALL) $(STYLE_PACKAGES)
	scripts/lint.sh $(BUILD)

# The benchmarks are checked too, which takes their peers' headers.
tidy: $(CUDA_VENV)/cuda mpi-packages peers
	@$(INSTALL) $(BUILD_PACKAGES) $(TIDY_PACKAGES)
	scripts/tidy.sh

# Oclgrind is slow, so these are the fewest tests that reach each kernel with local memory.
OCLGRIND_TESTS := Spmv.Awkward* Spmv.WideOffsets* Primitives.* Matrices.* Assembly.Other* Sums.Other* \
                  Transposes.Every* Reductions.* Elementwise.Shapes* Entries.* *.OneOfEachKind* \
                  Triangular.Takes* Plans.AddTwo* DenseProducts.Scale* EdgeKernels.A*

small-tests: $(CUDA_VENV)/cuda everything
	@$(INSTALL) $(OPENCL_PACKAGES)
	VIRTUAL_ENV=$(abspath $(CUDA_VENV)) ctest --preset release -R '^small-'

check-kernels: small-tests
	@$(INSTALL) oclgrind
	VIRTUAL_ENV=$(abspath $(CUDA_VENV)) SPARSUM_TEST_THOROUGH=1 ctest --preset release -R '^nvrtc$$' -FA '.*'
	SPARSUM_TEST_THOROUGH=1 $(QUICK_POCL) $(BUILD)/bin/sparsum_tests --gtest_brief=1 --gtest_filter='NoFloat64.*'
	set -f; scripts/check_oclgrind.sh $(BUILD) $(OCLGRIND_TESTS)

# It compiles the programs that the small tests save. Intel's driver is only unpacked, since the
# tests would otherwise find it.
check-compilers: INTEL := $(abspath build/intel)
check-compilers: small-tests
	@$(INSTALL) clang-22
	scripts/unpack_packages.sh $(INTEL) amd64 intel-opencl-icd
	LD_LIBRARY_PATH=$(INTEL)/usr/lib/x86_64-linux-gnu python3 scripts/check_compilers.py \
	  $(BUILD)/tests/programs $(INTEL)/usr/bin/ocloc clang-22

check-network: python mpi-packages everything
	@$(INSTALL) iproute2 vde-switch vde-wirefilter
	$(if $(filter 0,$(shell id -u)),,sudo) scripts/check_network.sh $(BUILD)

check-pocl: everything
	@$(INSTALL) $(OPENCL_PACKAGES)
	scripts/install_conda.sh build/pocl7 pocl-cpu=7.1
	scripts/check_drivers.sh $(BUILD) /etc/OpenCL/vendors/pocl.icd build/pocl7/etc/OpenCL/vendors/pocl.icd
	scripts/check_sub_groups.sh $(BUILD) build/pocl7/etc/OpenCL/vendors/pocl.icd

check-arm:
	@$(INSTALL) cmake ninja-build g++-aarch64-linux-gnu qemu-user
	scripts/check_arm.sh $(LIBRARY_PACKAGES)

# NVIDIA's wheels hold NVRTC, cuSPARSE and the headers, for a machine without the toolkit.
# The link is made last, and marks success.
$(CUDA_VENV)/cuda:
	@$(INSTALL) python3-venv
	python3 -m venv --clear $(CUDA_VENV)
	$(CUDA_VENV)/bin/pip install --quiet --disable-pip-version-check $(CUDA_WHEELS)
	ln -sr $(CUDA_VENV)/lib/python3*/site-packages/nvidia/cu13 $@

bench: python torch bench-programs
	scripts/bench.sh $(BUILD)

peers: $(VENV)/tools
	scripts/install_peers.sh build/peers

bench-programs: configure peers
	cmake --preset release --log-level=WARNING -D SPARSUM_BUILD_BENCH=ON
	cmake --build --preset release

check-bench: python torch bench-programs
	scripts/check_benchmarks.sh $(BUILD)

check-wheel: wheel
	scripts/check_wheel.sh dist/sparsum-*-abi3-*.whl 3.12 3.15

check-scipy: wheel
	scripts/check_scipy.sh build/python3.12/bin/python dist/sparsum-*-abi3-*.whl

# All that CI takes from apt, after which its steps can run side by side.
packages:
	@$(INSTALL) $(BUILD_PACKAGES) $(OPENCL_PACKAGES) $(MPI_PACKAGES) $(SANITIZE_PACKAGES) \
	  $(STYLE_PACKAGES) $(TIDY_PACKAGES) python3-venv python3-dev

clean:
	rm -rf build
