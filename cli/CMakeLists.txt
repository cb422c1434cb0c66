file(GLOB cli_sources CONFIGURE_DEPENDS *.cpp)
add_executable(sparsum_cli ${cli_sources})
set_target_properties(sparsum_cli PROPERTIES OUTPUT_NAME sparsum)
target_compile_definitions(sparsum_cli PRIVATE SPARSUM_VERSION="${PROJECT_VERSION}")
target_link_libraries(sparsum_cli PRIVATE sparsum::sparsum CLI11::CLI11 fmt::fmt
                                          nlohmann_json::nlohmann_json PNG::PNG)
install(TARGETS sparsum_cli)
