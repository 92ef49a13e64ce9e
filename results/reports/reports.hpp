#pragma once

#include "results/compare.hpp"
#include "results/verdict.hpp"
#include "support/files.hpp"

namespace launchmatrix {

/// The grid, the failures by cause, what to use instead, and the verdict. `details` adds all ranks and figures.
std::string text_report(const Run& run, const fs::path& folder, bool details);
std::string json_report(const Run& run);

/// Cells by suites, with headline figures.
std::string text_grid(const std::vector<CellRecord>& cells, const Strings& suites);
/// Errors, then warnings, grouped by cause. With `alternatives`, each error ends with the nearest cell that passed.
std::string text_findings(const std::vector<CellRecord>& cells, const fs::path& folder, bool alternatives);

/// A titled paragraph and table for each.
std::string text_sections(const std::vector<Section>& sections);

std::string comparison_text(const Comparison& comparison);
std::string comparison_json(const Comparison& comparison);

}  // namespace launchmatrix
