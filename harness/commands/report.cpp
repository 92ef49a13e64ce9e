#include <fmt/core.h>

#include "harness/commands/commands.hpp"
#include "results/reports/reports.hpp"
#include "results/run_folder.hpp"

namespace launchmatrix {

Strings report_formats() { return {"text", "json"}; }

int report_command(const ReportOptions& options) {
  const auto folder = RunFolder::open(options.run);
  const auto run = folder.read();
  fmt::print("{}", options.format == "json" ? json_report(run) : text_report(run, folder.path(), options.ranks));
  return 0;
}

}  // namespace launchmatrix
