add_test_program(sparsum_stress_tests allocation_test.cpp big_test.cpp interrupt_test.cpp operations.cpp
                 shortage.cpp threads_test.cpp)
# Sends `new` and `new[]` through shortage.cpp.
target_link_options(sparsum_stress_tests PRIVATE LINKER:--wrap=_Znwm,--wrap=_Znam)

# There are more threads than cores, so none should spin. Thousands of files are written and each is
# flushed, which is quick only in memory. Without malloc's caches, the heap can be measured exactly.
set(environment ${quick_pocl} OMP_WAIT_POLICY=passive GLIBC_TUNABLES=glibc.malloc.tcache_count=0)
if(IS_DIRECTORY /dev/shm)
  list(APPEND environment TMPDIR=/dev/shm)
endif()
add_test(NAME stress COMMAND sparsum_stress_tests)
# Its cost makes it start first. It would otherwise run last, with no other test beside it.
set_tests_properties(stress PROPERTIES COST 1000 ENVIRONMENT "${environment}")
