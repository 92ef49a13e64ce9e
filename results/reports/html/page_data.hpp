#pragma once

// What the page's scripts read. The page parses its index when it opens, and a line of the store when it is shown.

#include <nlohmann/json.hpp>
#include <unordered_map>

#include "results/record/finding.hpp"
#include "results/verdict/verdict.hpp"
#include "support/files.hpp"

namespace launchmatrix {

/// JSON values, one on each line and each only once.
class PageStore {
 public:
  /// The number of its line.
  std::size_t add(const nlohmann::json& value);
  const std::string& text() const { return text_; }

 private:
  std::unordered_map<std::string, std::size_t> lines_;
  std::string text_;
};

/// On one line, and safe inside a script element.
std::string script_text(const nlohmann::json& value);

/// With four significant digits.
double shortened(double value);

/// Adds `axes`, `cells`, `benchmarks` and `causes` to `index`.
void add_page_cells(const Run& run, const JudgedRun& judged, const fs::path& folder, nlohmann::json& index,
                    PageStore& store);

/// The HTML with its style and scripts, and a {{name}} for each part that a run fills in. The build generates it.
extern const std::string_view page_template;

/// The lines of `log` around the first that one of `findings` quotes, and its last lines: more of them after an error.
std::string log_excerpt(std::string_view log, const Findings& findings);

/// The same for the file `name` in `folder`, or a line that says why not. It reads no file outside the folder.
std::string read_log_excerpt(const fs::path& folder, const std::string& name, const Findings& findings);

}  // namespace launchmatrix
