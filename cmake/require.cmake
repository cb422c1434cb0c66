# Finds what the build needs, and names all that is missing in one message, with its packages.

macro(require found what package)
  if(NOT ${found})
    list(APPEND missing_names "${what}")
    list(APPEND missing_packages ${package})
  endif()
endmacro()

# Further arguments go to find_package.
macro(require_package name package)
  find_package(${name} ${ARGN} QUIET)
  require(${name}_FOUND ${name} ${package})
endmacro()

function(report_missing)
  if(NOT missing_packages)
    return()
  endif()
  list(JOIN missing_names ", " names)
  list(JOIN missing_packages " " packages)
  message(FATAL_ERROR "Sparsum cannot be built without: ${names}. On Debian or Ubuntu:\n"
                      "  sudo apt-get install ${packages}\n")
endfunction()
