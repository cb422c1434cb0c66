add_executable(sparsum_mpi_tests main.cpp failures.cpp iterations.cpp matrices.cpp products.cpp)
target_include_directories(sparsum_mpi_tests PRIVATE ..)
target_link_libraries(sparsum_mpi_tests PRIVATE test_support sparsum_objects MPI::MPI_CXX)
precompile_headers(sparsum_mpi_tests ${gtest})

# Open MPI wants leave to run as root, and on fewer cores than ranks.
set(leave OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
          PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)
foreach(ranks 1 2 3 4)
  add_test(NAME mpi-${ranks} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                                     $<TARGET_FILE:sparsum_mpi_tests> --gtest_brief=1)
  # A hang is a failure. Beside a busy process, each vote would wait for a turn on a core.
  set_tests_properties(mpi-${ranks} PROPERTIES TIMEOUT 1200 RUN_SERIAL ON ENVIRONMENT
                       "${leave};OMP_NUM_THREADS=1;POCL_WORK_GROUP_SPECIALIZATION=0;${quick_pocl}")
endforeach()

if(TARGET sparsum-mpi)
  target_sources(sparsum_cli_tests PRIVATE tool.cpp)
  set_source_files_properties(tool.cpp TARGET_DIRECTORY sparsum_cli_tests PROPERTIES COMPILE_DEFINITIONS
                              "SPARSUM_MPIEXEC=\"${MPIEXEC_EXECUTABLE}\"")
  add_dependencies(sparsum_cli_tests sparsum-mpi)
  set(mpi_leave ${leave} PARENT_SCOPE)
endif()
