# What `find_package(sparsum)` and pkg-config find. The library's dependencies are all private.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/sparsum)
install(TARGETS sparsum EXPORT sparsum)
install(EXPORT sparsum NAMESPACE sparsum:: FILE sparsumTargets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(sparsumConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/sparsumConfig.cmake cmake/sparsumMpi.cmake ${PROJECT_BINARY_DIR}/sparsumConfigVersion.cmake
        DESTINATION ${package_folder})
# The rest of detail/ is for the tool.
install(DIRECTORY include/sparsum TYPE INCLUDE PATTERN detail EXCLUDE)
install(FILES include/sparsum/detail/transport.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/sparsum/detail)
install(FILES include/sparsum.h TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" pc_to_prefix ${pc_to_prefix})
file(RELATIVE_PATH prefix_to_includes ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH prefix_to_libraries ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
configure_file(cmake/sparsum.pc.in sparsum.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/sparsum.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
