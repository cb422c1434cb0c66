# What the wheel holds beside the Python sources: the extension with its stub, the library, the
# tool and the drop-in, all in one folder. They are a component that only pip installs.
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_DIR
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB binding_sources CONFIGURE_DEPENDS bindings/*.cpp)
# Our warnings are not for nanobind's own sources.
get_directory_property(our_options COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
nanobind_add_module(_core STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS ${binding_sources})
target_compile_options(_core PRIVATE ${our_options} -O2)
compile_by_folder(_core)
target_link_libraries(_core PRIVATE sparsum::sparsum)
set_target_properties(_core PROPERTIES INSTALL_RPATH $ORIGIN)
nanobind_add_stub(_core_stub MODULE _core OUTPUT _core.pyi PYTHON_PATH $<TARGET_FILE_DIR:_core> DEPENDS _core)

set(in_wheel DESTINATION sparsum COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS _core sparsum_cli ${in_wheel})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_core.pyi ${in_wheel})
# A wheel holds no links, so the library goes in under the one name that is loaded.
install(FILES $<TARGET_FILE:sparsum> RENAME $<TARGET_SONAME_FILE_NAME:sparsum> ${in_wheel})
set_property(TARGET sparsum_cli APPEND PROPERTY INSTALL_RPATH $ORIGIN)
add_custom_target(in_wheel DEPENDS _core_stub sparsum_cli)
if(TARGET drop_in)
  add_dependencies(in_wheel drop_in)
  set_property(TARGET sparsum_cusparse APPEND PROPERTY INSTALL_RPATH $ORIGIN)
  install(TARGETS sparsum_cusparse ${in_wheel})
  get_target_property(aliases drop_in ALIASES)
  install(TARGETS ${aliases} DESTINATION sparsum/sparsum_cusparse COMPONENT python EXCLUDE_FROM_ALL)
endif()
# The library is installed as a plain file, so it keeps the search path of the build.
set_property(TARGET sparsum APPEND PROPERTY BUILD_RPATH $ORIGIN)
if(SPARSUM_BUNDLED_OPENMP)
  install(FILES ${SPARSUM_BUNDLED_OPENMP} RENAME libgomp.so.1 ${in_wheel})
endif()
