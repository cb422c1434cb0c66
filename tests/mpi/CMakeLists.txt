add_test_program(sparsum_mpi_tests main.cpp eigen.cpp failures.cpp files.cpp iterations.cpp matrices.cpp
                 multigrid.cpp products.cpp)
target_link_libraries(sparsum_mpi_tests_objects PUBLIC MPI::MPI_CXX)

set(counts 1 2 3 4)
if(SPARSUM_TEST_SAMPLE)
  set(counts 2)
endif()
foreach(ranks ${counts})
  add_test(NAME mpi-${ranks} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                                     $<TARGET_FILE:sparsum_mpi_tests> --gtest_brief=1)
  # A hang is a failure. Beside a busy process, each vote would wait for a turn on a core.
  set_tests_properties(mpi-${ranks} PROPERTIES TIMEOUT 1200 RUN_SERIAL ON
                       ENVIRONMENT "${mpi_leave};OMP_NUM_THREADS=1;${quick_pocl}")
endforeach()

# Open MPI leaks from plugins that it unloads, which no suppression can name.
add_test(NAME distributed COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:distributed>)
set_tests_properties(distributed PROPERTIES RUN_SERIAL ON ENVIRONMENT "${mpi_leave};LSAN_OPTIONS=detect_leaks=0")

if(TARGET sparsum-mpi AND NOT SPARSUM_TEST_SAMPLE)
  target_sources(sparsum_cli_tests_objects PRIVATE tool.cpp)
  target_compile_definitions(sparsum_cli_tests_objects PRIVATE SPARSUM_MPIEXEC="${MPIEXEC_EXECUTABLE}")
  add_dependencies(sparsum_cli_tests sparsum-mpi)
endif()
