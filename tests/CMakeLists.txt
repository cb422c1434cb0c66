find_package(GTest REQUIRED)

# The library is as users get it. Optimising the tests would take longer than it saves.
add_compile_options(-O0)
# Programs can share a precompiled header only if they have the same options.
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)

add_library(test_support OBJECT support/support.cpp)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC sparsum_objects GTest::gtest_main GTest::gmock)
precompile_headers(test_support gtest/gtest.h gmock/gmock.h random)

# These go through all the data, which takes fifty times as long without optimisation.
add_library(test_references OBJECT graph/analysis_checks.cpp graph/graph_checks.cpp support/graph_cases.cpp support/graph_reference.cpp
                                   support/native.cpp support/patterns.cpp support/reference.cpp)
target_link_libraries(test_references PUBLIC test_support)
target_compile_options(test_references PRIVATE -O1)
compile_by_folder(test_references)

# The linker keeps the first copy of an inline function, so the optimised objects come first.
function(add_test_program name)
  add_library(${name}_objects OBJECT ${ARGN})
  target_include_directories(${name}_objects PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name}_objects PUBLIC test_support)
  target_precompile_headers(${name}_objects REUSE_FROM test_support)
  compile_by_folder(${name}_objects)
  add_executable(${name})
  target_link_libraries(${name} PRIVATE sparsum_objects test_references test_support ${name}_objects)
endfunction()

# Most of the time goes to PoCL's compiler, which uses one core. The small tests have the most kinds
# of kernel and the least data, so for them it does not optimise, and keeps a cache apart.
set(any_pocl POCL_WORK_GROUP_SPECIALIZATION=0)
set(quick_pocl ${any_pocl} POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable
               XDG_CACHE_HOME=${PROJECT_SOURCE_DIR}/build/quick-pocl)
# Open MPI wants leave to run as root, and on fewer cores than ranks.
set(mpi_leave OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
              PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)

file(GLOB test_sources CONFIGURE_DEPENDS */*_test.cpp)
list(FILTER test_sources EXCLUDE REGEX "/(cusparse|stress)/[a-z_]+.cpp$")
if(SPARSUM_TEST_SAMPLE)
  set(sample array assembly capi_product cli cli_convert cli_solve expression graph lending npz
             read_matrix_market solve_truth spgemm spmv_plan update)
  list(JOIN sample | sample)
  list(FILTER test_sources INCLUDE REGEX "/(${sample})_test.cpp$")
endif()
set(cli_test_sources ${test_sources})
list(FILTER cli_test_sources INCLUDE REGEX "/cli_[a-z_]*test.cpp$")
list(REMOVE_ITEM test_sources ${cli_test_sources})

add_test_program(sparsum_tests ${test_sources})
set(saved_programs SPARSUM_TEST_PROGRAMS=${CMAKE_CURRENT_BINARY_DIR}/programs)
foreach(shard 0 1)
  set(sharded GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=${shard})
  add_test(NAME small-${shard} COMMAND sparsum_tests --gtest_filter=-*Large*:SavedPrograms.*)
  set_tests_properties(small-${shard} PROPERTIES FIXTURES_REQUIRED no_programs FIXTURES_SETUP programs
                       ENVIRONMENT "${sharded};${quick_pocl};${saved_programs}")
  if(NOT SPARSUM_TEST_SAMPLE)
    add_test(NAME large-${shard} COMMAND sparsum_tests --gtest_filter=*Large*)
    set_tests_properties(large-${shard} PROPERTIES ENVIRONMENT "${sharded};${any_pocl}")
  endif()
endforeach()

# The small tests save the programs that they load, and NVRTC then compiles those.
if(CMAKE_BUILD_TYPE STREQUAL Release)
  add_test(NAME forget-programs COMMAND ${CMAKE_COMMAND} -E rm -rf programs)
  set_tests_properties(forget-programs PROPERTIES FIXTURES_SETUP no_programs)
  add_test(NAME nvrtc COMMAND sparsum_tests --gtest_filter=SavedPrograms.*)
  set_tests_properties(nvrtc PROPERTIES FIXTURES_REQUIRED programs ENVIRONMENT "${saved_programs}")
endif()

add_subdirectory(stress)

if(SPARSUM_BUILD_CLI)
  add_library(fake_cuda SHARED runtime/fake_cuda.cpp)
  target_include_directories(fake_cuda PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_compile_options(fake_cuda PRIVATE -fno-sanitize=all)  # Its resolvers run before main.
  set_target_properties(fake_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY fake_cuda)

  add_test_program(sparsum_cli_tests ${cli_test_sources} ${PROJECT_SOURCE_DIR}/cli/verify.cpp)
  target_link_libraries(sparsum_cli_tests_objects PUBLIC nlohmann_json::nlohmann_json PNG::PNG)
  target_compile_definitions(sparsum_cli_tests_objects PRIVATE SPARSUM_TOOL="$<TARGET_FILE:sparsum_cli>"
                             SPARSUM_CAPTURES="${CMAKE_CURRENT_BINARY_DIR}/captures"
                             SPARSUM_FAKE_CUDA="$<TARGET_FILE_DIR:fake_cuda>")
  file(GLOB captures captures/*.tar.xz)
  foreach(capture ${captures})
    file(ARCHIVE_EXTRACT INPUT ${capture} DESTINATION captures)
  endforeach()
  add_dependencies(sparsum_cli_tests sparsum_cli fake_cuda)
  add_test(NAME cli COMMAND sparsum_cli_tests --gtest_filter=-CliCache.*)
  set_tests_properties(cli PROPERTIES ENVIRONMENT "${mpi_leave};${quick_pocl}")
  # This one meets PoCL with the settings that users have.
  add_test(NAME cli-defaults COMMAND sparsum_cli_tests --gtest_filter=CliCache.*)

  if(CMAKE_BUILD_TYPE STREQUAL Release)
    add_test(NAME package
             COMMAND ${CMAKE_COMMAND} -D BUILD=${PROJECT_BINARY_DIR}
                     -D EXAMPLES=${PROJECT_SOURCE_DIR}/examples -D COMPILER=${CMAKE_CXX_COMPILER}
                     -D GENERATOR=${CMAKE_GENERATOR} -P ${CMAKE_CURRENT_SOURCE_DIR}/package_test.cmake)
    set_tests_properties(package PROPERTIES ENVIRONMENT "${mpi_leave}")
  endif()
endif()

# The examples check their own results, on the device that they are given.
add_subdirectory(${PROJECT_SOURCE_DIR}/examples examples)
add_test(NAME graph_algebra COMMAND graph_algebra)
foreach(example elasticity galerkin heat)
  foreach(device cpu opencl)
    add_test(NAME ${example}-${device} COMMAND ${example} ${device})
    set_tests_properties(${example}-${device} PROPERTIES ENVIRONMENT "${quick_pocl}")
  endforeach()
  # Outside CI, a machine may lack OpenCL.
  if(NOT DEFINED ENV{CI})
    set_tests_properties(${example}-opencl PROPERTIES SKIP_REGULAR_EXPRESSION "there is no")
  endif()
endforeach()

if(TARGET sparsum::mpi)
  add_subdirectory(mpi)
elseif(DEFINED ENV{CI})
  add_test(NAME mpi COMMAND sh -c "echo CI requires an MPI; exit 1")
endif()

add_subdirectory(interface)

if(SPARSUM_BUILD_FUZZ)
  add_subdirectory(fuzz)
endif()

if(TARGET cusparse_engine)
  target_sources(sparsum_tests_objects PRIVATE cusparse/engine_test.cpp)
  target_link_libraries(sparsum_tests_objects PRIVATE cusparse_engine)
  target_link_libraries(sparsum_tests PRIVATE cusparse_engine)
endif()
if(TARGET sparsum_cusparse)
  add_subdirectory(cusparse)
endif()
