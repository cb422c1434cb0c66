cmake_minimum_required(VERSION 3.25)
project(sparsum VERSION 0.1.0 DESCRIPTION "Sparse linear algebra on CPU, CUDA and OpenCL" LANGUAGES CXX)

option(SPARSUM_BUILD_CLI "Build the command-line tool" ${PROJECT_IS_TOP_LEVEL})
option(SPARSUM_BUILD_CUSPARSE "Build the cuSPARSE drop-in, where there is a cusparse.h" OFF)
option(SPARSUM_BUILD_MPI "Build sparsum-mpi and the distributed tests, where there is an MPI" OFF)
option(SPARSUM_BUILD_PYTHON "Build the Python extension, which pip asks for" OFF)
option(SPARSUM_BUILD_TESTS "Build the tests" OFF)
option(SPARSUM_TEST_SAMPLE "Build only a sample of each kind of test" OFF)
option(SPARSUM_BUILD_FUZZ "Build the fuzzer with the tests, which needs clang" OFF)
option(SPARSUM_BUILD_BENCH "Build the benchmarks, with whichever peers are found" OFF)

include(GNUInstallDirs)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release)
endif()

# A project that includes this one may name no build type, and should still get a fast library.
# Eigen does not compile beside fmt's precompiled header without any optimisation.
add_compile_options("$<$<CONFIG:>:-O3;-DNDEBUG>" $<$<CONFIG:Debug>:-Og>)
# A fused multiply-add rounds differently, and compilers fuse only for some processors.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wconversion -Wno-sign-conversion)

include(cmake/compile_time.cmake)
include(cmake/require.cmake)
require_package(OpenMP g++)
require_package(Threads libc6-dev)
require_package(fmt libfmt-dev)
require_package(LibArchive libarchive-dev)
require_package(ZLIB zlib1g-dev)
require_package(nlohmann_json nlohmann-json3-dev)
require_package(Eigen3 libeigen3-dev)
find_path(SPARSUM_OPENCL_HEADERS CL/cl.h)
require(SPARSUM_OPENCL_HEADERS "the OpenCL headers" opencl-c-headers)
if(SPARSUM_BUILD_CLI)
  require_package(CLI11 libcli11-dev)
  require_package(PNG libpng-dev)
endif()
if(SPARSUM_BUILD_PYTHON)
  require_package(Python python3-dev 3.10 COMPONENTS Interpreter Development.Module
                  ${SKBUILD_SABI_COMPONENT})
endif()
report_missing()

file(GLOB_RECURSE kernels CONFIGURE_DEPENDS src/*.cl cusparse/*.cl)
add_custom_command(
  OUTPUT kernel_files.cpp
  COMMAND ${CMAKE_COMMAND} -D "FILES=${kernels}" -D OUTPUT=kernel_files.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake
  VERBATIM
  DEPENDS ${kernels} cmake/embed_kernels.cmake
  COMMENT "Embedding the GPU kernels")

# Tests link these objects, and so reach what the shared library hides.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp capi/*.cpp)
add_library(sparsum_objects OBJECT ${sources} kernel_files.cpp)
target_include_directories(sparsum_objects PUBLIC include src)
target_include_directories(sparsum_objects SYSTEM PUBLIC ${SPARSUM_OPENCL_HEADERS})
target_link_libraries(sparsum_objects PUBLIC OpenMP::OpenMP_CXX fmt::fmt LibArchive::LibArchive
                                             ZLIB::ZLIB ${CMAKE_DL_LIBS})
target_link_libraries(sparsum_objects PRIVATE nlohmann_json::nlohmann_json Eigen3::Eigen)
# Eigen's threads would make the bits depend on their number.
target_compile_definitions(sparsum_objects PRIVATE EIGEN_DONT_PARALLELIZE EIGEN_MPL2_ONLY)
precompile_headers(sparsum_objects)
# Each CPU kernel is compiled separately, so that its inlining does not depend on its neighbours and
# an edit recompiles little.
compile_by_folder(sparsum_objects "/src/cpu/|kernel_files|eigen_factors|coarse_solver|eigen/small")

set_source_files_properties(src/cpu/spmm/spmm_rows.cpp src/cpu/dense/kernels.cpp PROPERTIES
                            COMPILE_OPTIONS -ffp-contract=fast SKIP_PRECOMPILE_HEADERS ON)
# Without errno and traps to preserve, loops of square roots and roundings can be vectorised.
set_source_files_properties(src/algebra/primitives.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
                            COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math")
set_source_files_properties(src/ops/base/version.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
                            COMPILE_DEFINITIONS SPARSUM_VERSION="${PROJECT_VERSION}")

add_library(sparsum SHARED)
add_library(sparsum::sparsum ALIAS sparsum)
target_link_libraries(sparsum PRIVATE $<BUILD_INTERFACE:sparsum_objects>)
target_include_directories(sparsum PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                          $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(sparsum PUBLIC cxx_std_20)
# The pool's thread and the handlers of fork may outlast a dlclose.
target_link_options(sparsum PRIVATE LINKER:-z,nodelete)
set_target_properties(sparsum PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

include(cmake/package.cmake)
if(SPARSUM_BUILD_MPI)
  include(cmake/sparsumMpi.cmake)
endif()

if(SPARSUM_BUILD_CLI)
  add_subdirectory(cli)
endif()
if(SPARSUM_BUILD_CUSPARSE)
  add_subdirectory(cusparse)
endif()
if(SPARSUM_BUILD_PYTHON)
  add_subdirectory(python)
endif()

# All that `cmake --install` needs.
add_custom_target(installable)
foreach(target sparsum sparsum_cli sparsum-mpi drop_in)
  if(TARGET ${target})
    add_dependencies(installable ${target})
  endif()
endforeach()

if(SPARSUM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SPARSUM_BUILD_BENCH)
  add_subdirectory(bench)
endif()
