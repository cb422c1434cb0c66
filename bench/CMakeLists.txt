# The CPU peers come from the prefix in SPARSUM_PEERS, which scripts/bench.sh fills.
# The GPU suite is built where there is a CUDA toolkit.
set(SPARSUM_PEERS "${PROJECT_SOURCE_DIR}/build/peers" CACHE PATH "Where MKL and GraphBLAS are installed")
set(SPARSUM_PETSC "${SPARSUM_PEERS}-petsc" CACHE PATH "Where PETSc is installed, with its MPI")

find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Eigen3 REQUIRED)
find_package(CUDAToolkit)

add_library(bench_common STATIC algebra.cpp assembly.cpp galerkin.cpp problem.cpp race.cpp small_class.cpp
                                spgemm.cpp spmm.cpp spmv.cpp suite.cpp)
target_include_directories(bench_common PUBLIC .)
target_link_libraries(bench_common PUBLIC sparsum::sparsum OpenMP::OpenMP_CXX fmt::fmt CLI11::CLI11
                                          nlohmann_json::nlohmann_json)
compile_by_folder(bench_common)

add_executable(sparsum-bench-cpu cpu/main.cpp cpu/eigen.cpp cpu/solve.cpp)
target_link_libraries(sparsum-bench-cpu PRIVATE bench_common Eigen3::Eigen)
if(EXISTS ${SPARSUM_PEERS}/include/mkl_spblas.h)
  target_sources(sparsum-bench-cpu PRIVATE cpu/mkl.cpp cpu/mkl_spmm.cpp cpu/graphblas.cpp cpu/graphblas_algebra.cpp)
  target_compile_definitions(sparsum-bench-cpu PRIVATE WITH_MKL_AND_GRAPHBLAS)
  target_include_directories(sparsum-bench-cpu SYSTEM PRIVATE ${SPARSUM_PEERS}/include
                                                              ${SPARSUM_PEERS}/include/suitesparse)
  # MKL's GNU threading layer puts it on the same OpenMP threads as everything else.
  foreach(peer mkl_intel_lp64 mkl_gnu_thread mkl_core graphblas)
    target_link_libraries(sparsum-bench-cpu PRIVATE ${SPARSUM_PEERS}/lib/lib${peer}.so)
  endforeach()
  target_link_options(sparsum-bench-cpu PRIVATE LINKER:--no-as-needed)
endif()
if(EXISTS ${SPARSUM_PETSC}/include/petscmat.h)
  target_sources(sparsum-bench-cpu PRIVATE cpu/petsc.cpp)
  target_compile_definitions(sparsum-bench-cpu PRIVATE WITH_PETSC)
  # Last in the search, since the prefix holds the headers of much else.
  set_source_files_properties(cpu/petsc.cpp PROPERTIES COMPILE_OPTIONS -idirafter${SPARSUM_PETSC}/include)
  target_link_libraries(sparsum-bench-cpu PRIVATE ${SPARSUM_PETSC}/lib/libpetsc.so
                                                  ${SPARSUM_PETSC}/lib/libmpi.so)
endif()
if(EXISTS ${SPARSUM_PETSC}/include/petscmat.h)
  # Both run on the MPI that PETSc was built for.
  add_executable(sparsum-bench-mpi mpi/main.cpp mpi/petsc.cpp mpi/traffic.cpp)
  target_compile_options(sparsum-bench-mpi PRIVATE -idirafter${SPARSUM_PETSC}/include)
  target_link_libraries(sparsum-bench-mpi PRIVATE bench_common ${SPARSUM_PETSC}/lib/libpetsc.so
                                                  ${SPARSUM_PETSC}/lib/libmpi.so)
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set_source_files_properties(cpu/eigen.cpp cpu/main.cpp cpu/solve.cpp
                              PROPERTIES COMPILE_OPTIONS "-march=x86-64-v3;-ffp-contract=fast")
endif()

if(CUDAToolkit_FOUND)
  add_executable(sparsum-bench-gpu gpu/main.cpp gpu/cusparse.cpp gpu/cusparse_assembly.cpp
                                   gpu/cusparse_spgemm.cpp gpu/cusparse_spmm.cpp gpu/graphs.cpp
                                   gpu/triangular.cpp)
  # The peer is the newest cuSPARSE if that is installed, and otherwise the toolkit's.
  set(newest ${SPARSUM_PEERS}-cusparse/nvidia/cu13)
  if(EXISTS ${newest}/include/cusparse.h AND CUDAToolkit_VERSION_MAJOR EQUAL 13)
    target_include_directories(sparsum-bench-gpu SYSTEM BEFORE PRIVATE ${newest}/include)
    target_link_libraries(sparsum-bench-gpu PRIVATE ${newest}/lib/libcusparse.so.12)
  else()
    target_link_libraries(sparsum-bench-gpu PRIVATE CUDA::cusparse)
  endif()
  target_link_libraries(sparsum-bench-gpu PRIVATE bench_common CUDA::cublas CUDA::cudart_static)

  # The primitives are private, so this program links the library's objects.
  add_custom_command(
    OUTPUT cub.o
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -O3 -gencode=arch=compute_80,code=sm_80
            -gencode=arch=compute_90,code=compute_90 -gencode=arch=compute_90,code=sm_90
            -Xcompiler=-fPIC -c ${CMAKE_CURRENT_SOURCE_DIR}/gpu/cub.cu -o cub.o
    DEPENDS gpu/cub.cu)
  add_executable(sparsum-bench-primitives gpu/primitives.cpp race.cpp cub.o)
  target_include_directories(sparsum-bench-primitives PRIVATE .)
  target_link_libraries(sparsum-bench-primitives PRIVATE sparsum_objects CUDA::cudart_static)
endif()
