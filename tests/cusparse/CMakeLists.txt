# A program that knows cuSPARSE and nothing of Sparsum, once linked and once loading it by name.
cmake_path(GET SPARSUM_REAL_CUSPARSE PARENT_PATH libraries)
find_library(SPARSUM_CUDART cudart_static HINTS ${libraries} REQUIRED)

add_library(cusparse_cases OBJECT fixture.cpp spgemm.cpp spmm.cpp spmv.cpp spsv.cpp structure.cpp)
target_include_directories(cusparse_cases SYSTEM PUBLIC ${SPARSUM_CUSPARSE_HEADERS})
target_link_libraries(cusparse_cases PUBLIC GTest::gtest_main GTest::gmock ${SPARSUM_CUDART} ${CMAKE_DL_LIBS})
compile_by_folder(cusparse_cases)
foreach(way linked by_name)
  add_executable(cusparse_tests_${way} ${way}.cpp)
  target_link_libraries(cusparse_tests_${way} PRIVATE cusparse_cases)
endforeach()
target_link_libraries(cusparse_tests_linked PRIVATE ${SPARSUM_REAL_CUSPARSE})

add_library(cuda_api_check OBJECT ../runtime/cuda_api_check.cpp)
target_include_directories(cuda_api_check PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_include_directories(cuda_api_check SYSTEM PRIVATE ${SPARSUM_CUSPARSE_HEADERS})

add_test(NAME cusparse COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${PROJECT_BINARY_DIR} ${SPARSUM_REAL_CUSPARSE})
