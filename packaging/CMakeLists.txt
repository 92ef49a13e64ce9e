# What is installed beside the programs, and the tarball.

add_executable(describe main.cpp command_help.cpp completion.cpp man_page.cpp schema.cpp)
target_compile_options(describe PRIVATE -O0)
target_link_libraries(describe PRIVATE harness)
set_target_properties(describe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(OUTPUT launchmatrix.1 launchmatrix.bash matrix.schema.json
                   COMMAND describe ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR}
                   DEPENDS describe completion.bash schema.json VERBATIM)
add_custom_target(descriptions ALL DEPENDS launchmatrix.1 launchmatrix.bash matrix.schema.json)

install(FILES ${CMAKE_CURRENT_BINARY_DIR}/launchmatrix.1 DESTINATION share/man/man1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/launchmatrix.bash DESTINATION share/bash-completion/completions RENAME launchmatrix)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/matrix.schema.json DESTINATION share/launchmatrix)
install(FILES modulefile DESTINATION share/modulefiles/launchmatrix RENAME ${PROJECT_VERSION})
install(FILES modulefile.lua DESTINATION share/modulefiles/launchmatrix RENAME ${PROJECT_VERSION}.lua)
# As in the repository, so that the pages' links hold.
file(GLOB top_pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*.md)
install(FILES ${top_pages} ../environment.yml DESTINATION share/doc/launchmatrix)
install(DIRECTORY ../docs ../examples DESTINATION share/doc/launchmatrix PATTERN launchmatrix-runs EXCLUDE)
install(DIRECTORY ../results/sample DESTINATION share/doc/launchmatrix/results)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME launchmatrix-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
