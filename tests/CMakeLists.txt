find_package(GTest REQUIRED)

# The library is as users get it. Optimising the tests would take longer than it saves.
add_compile_options($<IF:$<CONFIG:Release>,-O1,-O0>)
set(gtest gtest/gtest.h gmock/gmock.h random)

add_library(test_support OBJECT support.cpp)
target_link_libraries(test_support PUBLIC sparsum_objects GTest::gtest_main GTest::gmock)

file(GLOB test_sources CONFIGURE_DEPENDS *_test.cpp)
list(FILTER test_sources EXCLUDE REGEX "/cli_[a-z_]*test.cpp$")
set(references graph_cases.cpp graph_checks.cpp graph_reference.cpp patterns.cpp reference.cpp)
add_executable(sparsum_tests native.cpp ${references} ${test_sources})
if(CMAKE_BUILD_TYPE STREQUAL Sanitize)
  # These go through all the data, which unoptimised and sanitized takes fifty times as long.
  set_source_files_properties(${references} PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
endif()
target_link_libraries(sparsum_tests PRIVATE test_support sparsum_objects)
precompile_headers(sparsum_tests ${gtest})
# Most of the time goes to PoCL's compiler, which uses one core. The small tests have the most kinds
# of kernel and the least data, so for them it does not optimise, and keeps a cache apart.
set(quick_pocl POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable XDG_CACHE_HOME=${PROJECT_SOURCE_DIR}/build/quick-pocl)
foreach(shard 0 1)
  set(environment POCL_WORK_GROUP_SPECIALIZATION=0 GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=${shard})
  add_test(NAME large-${shard} COMMAND sparsum_tests --gtest_filter=*Large*)
  add_test(NAME small-${shard} COMMAND sparsum_tests --gtest_filter=-*Large*)
  set_tests_properties(large-${shard} PROPERTIES ENVIRONMENT "${environment}")
  set_tests_properties(small-${shard} PROPERTIES ENVIRONMENT "${environment};${quick_pocl}")
endforeach()
add_subdirectory(stress)

if(SPARSUM_BUILD_CLI)
  find_package(nlohmann_json REQUIRED)
  file(GLOB cli_test_sources CONFIGURE_DEPENDS cli_*test.cpp)
  add_executable(sparsum_cli_tests ${cli_test_sources} ${PROJECT_SOURCE_DIR}/cli/verify.cpp)
  target_include_directories(sparsum_cli_tests PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(sparsum_cli_tests PRIVATE test_support sparsum_objects
                                                  nlohmann_json::nlohmann_json PNG::PNG)
  precompile_headers(sparsum_cli_tests ${gtest} nlohmann/json.hpp)
  target_compile_options(sparsum_cli_tests PRIVATE -O0)  # They wait for the tool.
  target_compile_definitions(sparsum_cli_tests PRIVATE SPARSUM_TOOL="$<TARGET_FILE:sparsum_cli>")
  file(ARCHIVE_EXTRACT INPUT ${CMAKE_CURRENT_SOURCE_DIR}/captures/h100-spgemm.tar.xz DESTINATION captures)
  set_source_files_properties(cli_replay_test.cpp PROPERTIES COMPILE_DEFINITIONS
                              SPARSUM_CAPTURES="${CMAKE_CURRENT_BINARY_DIR}/captures")
  add_dependencies(sparsum_cli_tests sparsum_cli)
  add_test(NAME cli COMMAND sparsum_cli_tests)

  add_test(NAME package
           COMMAND ${CMAKE_COMMAND} -D BUILD=${PROJECT_BINARY_DIR}
                   -D EXAMPLES=${PROJECT_SOURCE_DIR}/examples -D COMPILER=${CMAKE_CXX_COMPILER}
                   -D FLAGS=${CMAKE_CXX_FLAGS} -D GENERATOR=${CMAKE_GENERATOR}
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/package_test.cmake)
endif()

# Built here too, so that warnings and clang-tidy reach the examples.
add_subdirectory(${PROJECT_SOURCE_DIR}/examples examples)
# These check their own results, on the device that they are given.
foreach(example galerkin heat)
  foreach(device cpu opencl)
    add_test(NAME ${example}-${device} COMMAND ${example} ${device})
    set_tests_properties(${example}-${device} PROPERTIES
                         ENVIRONMENT "POCL_WORK_GROUP_SPECIALIZATION=0;${quick_pocl}")
  endforeach()
  # Outside CI, a machine may lack OpenCL.
  if(NOT DEFINED ENV{CI})
    set_tests_properties(${example}-opencl PROPERTIES SKIP_REGULAR_EXPRESSION "there is no")
  endif()
endforeach()

if(TARGET sparsum::mpi)
  add_subdirectory(mpi)
  if(SPARSUM_BUILD_CLI)
    set_tests_properties(cli package PROPERTIES ENVIRONMENT "${mpi_leave}")
  endif()
elseif(DEFINED ENV{CI})
  add_test(NAME mpi COMMAND sh -c "echo CI requires an MPI; exit 1")
endif()

add_subdirectory(interface)

if(SPARSUM_BUILD_FUZZ)
  add_subdirectory(fuzz)
endif()

if(TARGET cusparse_engine)
  add_library(engine_tests OBJECT cusparse/engine_test.cpp)
  target_include_directories(engine_tests PRIVATE .)
  target_link_libraries(engine_tests PRIVATE cusparse_engine test_support)
  target_sources(sparsum_tests PRIVATE $<TARGET_OBJECTS:engine_tests> $<TARGET_OBJECTS:cusparse_engine>)
endif()
if(TARGET sparsum_cusparse)
  add_subdirectory(cusparse)
endif()
