# Installs BUILD into a temporary folder. There, away from the checkout, runs the installed tool,
# and builds and runs a copy of EXAMPLES with COMPILER and GENERATOR.
execute_process(COMMAND mktemp -d OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)

function(expect pattern)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${folder} RESULT_VARIABLE status
                  OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT status EQUAL 0 OR NOT output MATCHES "${pattern}")
    file(REMOVE_RECURSE ${folder})
    message(FATAL_ERROR "${ARGN}\nended with ${status}, and should print '${pattern}':\n${output}")
  endif()
endfunction()

file(COPY ${EXAMPLES} DESTINATION ${folder})
expect("sparsumConfig.cmake" ${CMAKE_COMMAND} --install ${BUILD} --prefix ${folder}/first)
# A package must not depend on where it was installed.
file(RENAME ${folder}/first ${folder}/prefix)
expect("\"nnz\":32," prefix/bin/sparsum info gen:stencil7:2 --json)

expect("Generating done" ${CMAKE_COMMAND} -S examples -B build -G ${GENERATOR}
       -D CMAKE_CXX_COMPILER=${COMPILER} -D CMAKE_PREFIX_PATH=${folder}/prefix)
expect("heat" ${CMAKE_COMMAND} --build build)
# The cube has 20³ cells and 6·20² outer faces. The last figure follows from the sine modes of L.
expect("heat 8000, leaving at 2400\nheat 2628.58 after 100 steps" build/heat)
# P has one 1 a row, so the coarse entries sum to what the fine ones do: 8000 + dt · 2400.
expect("8000 -> 1000 unknowns, 6400 entries\ndt 1: sum 10400\ndt 2: sum 12800" build/galerkin)
expect("bfs agrees.*sssp agrees.*components agrees.*triangles agrees" build/graph_algebra)

file(REMOVE_RECURSE ${folder})
