add_executable(sparsum_stress_tests allocation_test.cpp big_test.cpp operations.cpp shortage.cpp threads_test.cpp
                                    ../native.cpp ../patterns.cpp ../reference.cpp)
target_include_directories(sparsum_stress_tests PRIVATE ..)
target_link_libraries(sparsum_stress_tests PRIVATE test_support sparsum_objects)
# Sends `new` and `new[]` through shortage.cpp.
target_link_options(sparsum_stress_tests PRIVATE LINKER:--wrap=_Znwm,--wrap=_Znam)
precompile_headers(sparsum_stress_tests ${gtest})

# There are more threads than cores, so none should spin. Thousands of files are written and each is
# flushed, which is quick only in memory. Without malloc's caches, the heap can be measured exactly.
set(environment POCL_WORK_GROUP_SPECIALIZATION=0 ${quick_pocl} OMP_WAIT_POLICY=passive
                GLIBC_TUNABLES=glibc.malloc.tcache_count=0)
if(IS_DIRECTORY /dev/shm)
  list(APPEND environment TMPDIR=/dev/shm)
endif()
add_test(NAME stress COMMAND sparsum_stress_tests)
set_tests_properties(stress PROPERTIES ENVIRONMENT "${environment}")
