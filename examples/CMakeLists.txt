# A project of its own, as yours would be:
#   cmake -S examples -B build/examples -D CMAKE_PREFIX_PATH=<where Sparsum is installed>
cmake_minimum_required(VERSION 3.25)
project(sparsum_examples LANGUAGES CXX)

if(NOT TARGET sparsum::sparsum)
  find_package(sparsum 0.1 REQUIRED OPTIONAL_COMPONENTS mpi)
endif()

foreach(example elasticity galerkin graph_algebra heat)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE sparsum::sparsum)
endforeach()

if(TARGET sparsum::mpi)
  add_executable(distributed distributed.cpp)
  target_link_libraries(distributed PRIVATE sparsum::mpi)
endif()
