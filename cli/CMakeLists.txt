# The time goes in the library, and is not worth compiling for here.
add_compile_options($<IF:$<CONFIG:Sanitize>,-O0,-O1>)

file(GLOB cli_sources CONFIGURE_DEPENDS *.cpp commands/*.cpp)
list(FILTER cli_sources EXCLUDE REGEX "/main.cpp$")
add_library(cli_objects OBJECT ${cli_sources})
target_include_directories(cli_objects PUBLIC .)
target_link_libraries(cli_objects PUBLIC sparsum::sparsum CLI11::CLI11 fmt::fmt
                                         nlohmann_json::nlohmann_json PNG::PNG Threads::Threads ${CMAKE_DL_LIBS})
precompile_headers(cli_objects nlohmann/json.hpp)
compile_by_folder(cli_objects)

add_executable(sparsum_cli main.cpp)
set_target_properties(sparsum_cli PROPERTIES OUTPUT_NAME sparsum)
target_link_libraries(sparsum_cli PRIVATE cli_objects)
install(TARGETS sparsum_cli)

if(TARGET sparsum::mpi)
  add_executable(sparsum-mpi mpi/commands.cpp mpi/graphs.cpp mpi/job.cpp mpi/main.cpp mpi/spectrum.cpp)
  target_link_libraries(sparsum-mpi PRIVATE cli_objects sparsum::mpi)
  install(TARGETS sparsum-mpi)
endif()
