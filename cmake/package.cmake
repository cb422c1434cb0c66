# What `find_package(sparsum)` finds. The library's dependencies are all private, so the exported
# target is the whole configuration file.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/sparsum)
install(TARGETS sparsum EXPORT sparsum)
install(EXPORT sparsum NAMESPACE sparsum:: FILE sparsumConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(sparsumConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/sparsumConfigVersion.cmake DESTINATION ${package_folder})
install(DIRECTORY include/sparsum TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
