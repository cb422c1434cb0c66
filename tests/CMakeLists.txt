find_package(GTest REQUIRED)

file(GLOB test_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(sparsum_tests support.cpp ${test_sources})
target_link_libraries(sparsum_tests PRIVATE sparsum_objects GTest::gtest_main GTest::gmock)

add_test(NAME library COMMAND sparsum_tests)
