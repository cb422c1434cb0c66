# The guard of the public interface. Each name has a use here, so one that goes or changes stops the
# build, and unused.py finds one that comes without a use. The programs see only what users do.
find_program(SPARSUM_PYTHON python3 REQUIRED)
set(programs handles verbs c)
if(TARGET sparsum::mpi)
  list(APPEND programs mpi)
endif()

foreach(program ${programs})
  add_executable(interface_${program} ${program}.cpp)
  target_link_libraries(interface_${program} PRIVATE sparsum::sparsum)
  target_compile_options(interface_${program} PRIVATE -O0 -UNDEBUG)
  list(APPEND binaries $<TARGET_FILE:interface_${program}>)
endforeach()

foreach(program handles verbs c)
  add_test(NAME interface-${program} COMMAND interface_${program})
endforeach()
add_test(NAME interface-unused
         COMMAND ${SPARSUM_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/unused.py $<TARGET_FILE:sparsum> ${binaries})
set(tool ${SPARSUM_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/tool.py)
if(TARGET sparsum_cli)
  add_test(NAME interface-tool COMMAND ${tool} $<TARGET_FILE:sparsum_cli>)
  set_tests_properties(interface-tool PROPERTIES ENVIRONMENT "POCL_WORK_GROUP_SPECIALIZATION=0;${quick_pocl}")
endif()

# Open MPI leaks from plugins that it unloads, which no suppression can name.
set(mpi_environment ${mpi_leave} LSAN_OPTIONS=detect_leaks=0)
if(TARGET sparsum::mpi)
  target_link_libraries(interface_mpi PRIVATE sparsum::mpi)
  set(on_one_rank ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 1)
  add_test(NAME interface-mpi COMMAND ${on_one_rank} $<TARGET_FILE:interface_mpi>)
  set_tests_properties(interface-mpi PROPERTIES ENVIRONMENT "${mpi_environment}")
endif()
if(TARGET sparsum-mpi)
  add_test(NAME interface-tool-mpi COMMAND ${tool} ${on_one_rank} $<TARGET_FILE:sparsum-mpi>)
  set_tests_properties(interface-tool-mpi PROPERTIES ENVIRONMENT "${mpi_environment}")
endif()
