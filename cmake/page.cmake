# Builds the HTML report's page, style and scripts into `target`, as the string page_template.
function(launchmatrix_embed_page target)
  set(folder ${PROJECT_SOURCE_DIR}/results/reports/html/page)
  file(GLOB scripts CONFIGURE_DEPENDS ${folder}/*.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/page.html ${folder}/page.css ${scripts})
  foreach(path IN LISTS scripts)
    file(READ ${path} text)
    string(APPEND script "${text}\n")
  endforeach()
  file(READ ${folder}/page.css style)
  file(READ ${folder}/page.html page)
  string(CONFIGURE "${page}" page @ONLY)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/page_template.cpp @ONLY CONTENT [[
#include <string_view>
namespace launchmatrix {
extern const std::string_view page_template = R"embedded(@page@)embedded";
}
]])
  set_source_files_properties(${PROJECT_BINARY_DIR}/page_template.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE ${PROJECT_BINARY_DIR}/page_template.cpp)
endfunction()
