# Warnings and the include path, for every target of ours.
add_library(project_options INTERFACE)
target_include_directories(project_options INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/lists)
target_compile_options(project_options INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wshadow -Wno-missing-field-initializers>)

# The library for one top-level folder: every .cpp in it but the programs' main.cpp.
function(launchmatrix_library name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "LINKS")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC project_options ${ARG_LINKS})
endfunction()

# Writes the file `name` for the sources to include. It has `format` for each match of `regex` in the files of `glob`.
function(launchmatrix_list name glob regex format)
  file(GLOB files CONFIGURE_DEPENDS ${glob})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  foreach(file IN LISTS files)
    file(STRINGS ${file} lines REGEX "${regex}")
    list(TRANSFORM lines REPLACE "^.*${regex}.*$" "${format}\n")
    string(APPEND entries ${lines})
  endforeach()
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/lists/${name} CONTENT "${entries}")
endfunction()
