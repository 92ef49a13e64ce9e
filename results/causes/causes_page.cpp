
#include <fmt/format.h>

#include <utility>

#include "results/causes/causes.hpp"

namespace launchmatrix {
namespace {

/// Escapes what Markdown would take for emphasis, outside code spans.
std::string cause_markdown(std::string_view text) {
  std::string escaped;
  bool in_code = false;
  for (const char byte : text) {
    if (byte == '`') in_code = !in_code;
    if (byte == '*' && !in_code) escaped += '\\';
    escaped += byte;
  }
  return escaped;
}

}  // namespace

std::string causes_page() {
  std::string page =
      "# Causes\n\n"
      "Every finding names one of these causes, and a matrix's `expect` entries use the same ids.\n"
      "[`explain`](explain.md) can recognize those marked \"in logs\"; the others take `run` or `check`.\n"
      "This page is the output of `launchmatrix explain --list-causes`. To change it, edit `results/causes/`.\n";
  std::string_view area;
  for (const auto& cause : all_causes()) {
    if (std::exchange(area, cause.area) != cause.area) page += fmt::format("\n## {}\n", area);
    page += fmt::format("\n### {}\n\n{}\n\n", cause.id, cause_markdown(cause.explanation));
    page += fmt::format("- **Symptom{}:** {}\n", cause.signatures.empty() ? "" : " (in logs)",
                        cause_markdown(cause.symptom));
    if (!cause.check.empty()) page += fmt::format("- **To confirm:** {}\n", cause_markdown(cause.check));
    page += fmt::format("- **Fix:** {}\n", cause_markdown(cause.fix));
  }
  return page;
}

}  // namespace launchmatrix
