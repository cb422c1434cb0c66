# Shortcuts over the CMake presets. Each first installs the packages that it needs and lacks.
#
#   make                  the library, and the tool at build/release/bin/sparsum
#   make demo [FILE=...]  SpMV and SpGEMM on the best device, with a generated matrix or your own
#   make test             the tests
#   make lint             formatting, layering, clang-tidy and ShellCheck
#   make check-kernels    the GPU kernels under Oclgrind and NVRTC, which needs no GPU
#   make bench            the benchmarks

BUILD := build/release
INSTALL := scripts/install_packages.sh
BUILD_PACKAGES := g++ cmake ninja-build libfmt-dev libarchive-dev opencl-c-headers libcli11-dev \
                  nlohmann-json3-dev libgtest-dev libgmock-dev
OPENCL_PACKAGES := ocl-icd-libopencl1 pocl-opencl-icd
LINT_PACKAGES := git python3 clang-format-19 clang-tidy-19 libomp-19-dev shellcheck

CUDA_VENV := build/cuda-venv
CUDA_WHEELS := nvidia-cuda-nvrtc==13.0.88 nvidia-cuda-runtime==13.0.96

# FILE reaches the shell through the environment, so neither make nor the shell interprets it.
override FILE := $(or $(value FILE),gen:stencil7:100)
export FILE

ifneq ($(wildcard ../shared/data),)
export SPARSUM_DATA ?= $(abspath ../shared/data)
endif

.PHONY: all configure everything demo test lint check-kernels bench bench-programs clean
.NOTPARALLEL:

all: configure
	cmake --build --preset release --target sparsum_cli

configure:
	@$(INSTALL) $(BUILD_PACKAGES)
	cmake --preset release --log-level=WARNING

everything: configure
	cmake --build --preset release

# A matrix that is not square meets its transpose, in the order that gives the smaller result. The
# first two numbers from `info` are its rows and columns.
demo: all
	$(BUILD)/bin/sparsum spmv -- "$$FILE"
	@echo; set -- $$($(BUILD)/bin/sparsum info --json -- "$$FILE" | tr -c 0-9 ' '); \
	  if [ "$$1" -gt "$$2" ]; then set -- --transpose-a; \
	  elif [ "$$1" -lt "$$2" ]; then set -- --transpose-b; else set --; fi; \
	  echo $(BUILD)/bin/sparsum spgemm "$$@" -- '"$$FILE"'; \
	  $(BUILD)/bin/sparsum spgemm "$$@" -- "$$FILE"

test: everything
	@$(INSTALL) $(OPENCL_PACKAGES)
	ctest --preset release

lint: configure
	@$(INSTALL) $(LINT_PACKAGES)
	scripts/lint.sh $(BUILD)

check-kernels: everything $(CUDA_VENV)/cuda
	@$(INSTALL) $(OPENCL_PACKAGES) oclgrind
	scripts/check_kernels.sh $(BUILD) $(CUDA_VENV)/cuda/lib/libnvrtc.so.13 $(CUDA_VENV)/cuda/include

# NVIDIA's wheels hold NVRTC and the CUDA headers. The link is made last, and marks success.
$(CUDA_VENV)/cuda:
	@$(INSTALL) python3-venv
	python3 -m venv --clear $(CUDA_VENV)
	$(CUDA_VENV)/bin/pip install --quiet --disable-pip-version-check $(CUDA_WHEELS)
	ln -sr $(CUDA_VENV)/lib/python3*/site-packages/nvidia/cu13 $@

bench: bench-programs
	scripts/bench.sh $(BUILD)

bench-programs: configure
	@$(INSTALL) libeigen3-dev
	scripts/install_peers.sh build/peers
	cmake --preset release --log-level=WARNING -D SPARSUM_BUILD_BENCH=ON
	cmake --build --preset release

clean:
	rm -rf build
