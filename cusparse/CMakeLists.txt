# The engine needs no CUDA header, so it is built and tested everywhere.
add_library(cusparse_engine OBJECT engine/dense_products.cpp engine/follower.cpp engine/foreign.cpp
                                   engine/multiplier.cpp engine/product.cpp engine/small_sum.cpp
                                   engine/triangular.cpp)
target_include_directories(cusparse_engine PUBLIC .)
target_link_libraries(cusparse_engine PUBLIC sparsum_objects)
compile_by_folder(cusparse_engine)

# The toolkit, or NVIDIA's wheels where the Makefile puts them.
find_package(CUDAToolkit QUIET)
set(wheels ${PROJECT_SOURCE_DIR}/build/cuda-venv/cuda)
find_path(SPARSUM_CUSPARSE_HEADERS cusparse.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ${wheels}/include)
if(NOT SPARSUM_CUSPARSE_HEADERS)
  message(STATUS "Without cusparse.h, the drop-in is left out")
  return()
endif()
file(STRINGS ${SPARSUM_CUSPARSE_HEADERS}/cusparse.h major REGEX "#define CUSPARSE_VER_MAJOR")
string(REGEX MATCH "[0-9]+" major "${major}")
find_library(SPARSUM_REAL_CUSPARSE libcusparse.so.${major} HINTS ${CUDAToolkit_LIBRARY_DIR} ${wheels}/lib)
find_program(SPARSUM_PYTHON python3 REQUIRED)

add_custom_command(
  OUTPUT wrappers.cpp
  COMMAND ${SPARSUM_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/generate_wrappers.py wrappers.cpp
          ${CMAKE_CXX_COMPILER} -E -P -x c++ -D DISABLE_CUSPARSE_DEPRECATED
          -I ${SPARSUM_CUSPARSE_HEADERS} ${SPARSUM_CUSPARSE_HEADERS}/cusparse.h
  DEPENDS generate_wrappers.py ${SPARSUM_CUSPARSE_HEADERS}/cusparse.h
  COMMENT "Wrapping cuSPARSE's functions")

# It takes what it needs from an archive, so it is one file that shares nothing with a Sparsum in
# the same process.
add_library(sparsum_archive STATIC $<TARGET_OBJECTS:sparsum_objects>)
add_library(sparsum_cusparse SHARED add.cpp call.cpp convert.cpp real.cpp shadows.cpp spgemm.cpp spmm.cpp
                                    spmv.cpp spsv.cpp vectors.cpp wrappers.cpp
                                    $<TARGET_OBJECTS:cusparse_engine>)
target_include_directories(sparsum_cusparse PRIVATE . ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_include_directories(sparsum_cusparse SYSTEM PRIVATE ${SPARSUM_CUSPARSE_HEADERS})
target_compile_definitions(sparsum_cusparse PRIVATE SPARSUM_TOOLKIT_CUSPARSE="${SPARSUM_REAL_CUSPARSE}")
target_link_libraries(sparsum_cusparse PRIVATE sparsum_archive OpenMP::OpenMP_CXX fmt::fmt ZLIB::ZLIB
                                               ${CMAKE_DL_LIBS})
compile_by_folder(sparsum_cusparse wrappers)
file(CONFIGURE OUTPUT exports.map CONTENT "libcusparse.so.${major} { global: cusparse*; local: *; };")
target_link_options(sparsum_cusparse PRIVATE LINKER:-z,nodelete
                    LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map)
# The sanitizers' runtime is in the program.
target_link_options(sparsum_cusparse PRIVATE $<$<NOT:$<CONFIG:Sanitize>>:LINKER:--no-undefined>)
set_source_files_properties(wrappers.cpp PROPERTIES COMPILE_OPTIONS $<IF:$<CONFIG:Sanitize>,-O0,-O1>)

# For programs that open cuSPARSE by its name, with or without the version. A wheel holds no links,
# so each name is an empty library that loads the drop-in.
file(CONFIGURE OUTPUT alias.cpp CONTENT "")
foreach(version "" .${major})
  add_library(cusparse_alias${version} MODULE ${CMAKE_CURRENT_BINARY_DIR}/alias.cpp)
  target_link_libraries(cusparse_alias${version} PRIVATE sparsum_cusparse)
  target_link_options(cusparse_alias${version} PRIVATE LINKER:--no-as-needed
                      LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map)
  set_target_properties(cusparse_alias${version} PROPERTIES OUTPUT_NAME cusparse SUFFIX .so${version}
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/sparsum_cusparse
                        INSTALL_RPATH $ORIGIN/.. EXPORT_COMPILE_COMMANDS OFF)
  list(APPEND aliases cusparse_alias${version})
endforeach()
add_custom_target(drop_in DEPENDS ${aliases})
set_target_properties(drop_in PROPERTIES ALIASES "${aliases}")
install(TARGETS sparsum_cusparse)
install(TARGETS ${aliases} DESTINATION ${CMAKE_INSTALL_LIBDIR}/sparsum_cusparse)
