# Programs find the libraries that they were built with, in the build folder and once installed, with no module loaded.

# Those of the folders that the loader has to be told about. The one with libc is the system's or a compiler's copy
# of it, and CUDA's stubs would hide the driver.
function(launchmatrix_own_folders result)
  set(own "")
  foreach(folder IN LISTS ARGN)
    file(GLOB libraries "${folder}/lib*.so.*")
    if(libraries AND NOT folder IN_LIST CMAKE_PLATFORM_IMPLICIT_LINK_DIRECTORIES AND NOT folder MATCHES "/stubs/?$"
       AND NOT EXISTS "${folder}/libc.so.6" AND NOT EXISTS "${folder}/libc.so")
      list(APPEND own "${folder}")
    endif()
  endforeach()
  set(${result} "${own}" PARENT_SCOPE)
endfunction()

# CMake leaves out what the compiler searches unasked: its own libstdc++, and the modules' LIBRARY_PATH.
launchmatrix_own_folders(compiler_folders ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
list(APPEND CMAKE_INSTALL_RPATH ${compiler_folders})
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
# Or CMake pads the path with empty entries, which stand for the current folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
# RUNPATH yields to LD_LIBRARY_PATH, which RPATH does not.
add_link_options(LINKER:--enable-new-dtags)

# A program that is installed. They all go into one folder, where they look for each other.
function(launchmatrix_program name)
  add_executable(${name} ${ARGN})
  install(TARGETS ${name} DESTINATION bin)
endfunction()

# Keeps `program` from loading a namesake of one of the libraries out of the compiler's folders.
function(launchmatrix_search_first program)
  list(TRANSFORM ARGN REPLACE "/[^/]*$" "" OUTPUT_VARIABLE folders)
  launchmatrix_own_folders(folders ${folders})
  get_property(rest TARGET ${program} PROPERTY INSTALL_RPATH)
  set_property(TARGET ${program} PROPERTY INSTALL_RPATH ${folders} ${rest})
endfunction()
