#include <unistd.h>

#include "harness/commands/commands.hpp"
#include "results/reports/reports.hpp"

namespace launchmatrix {

int report_command(const ReportOptions& options) {
  const auto folder = RunFolder::open(options.run);
  const auto run = folder.read();
  // Unbuffered, so that a full disk is an error and not a report cut short.
  write_all(Fd(::dup(STDOUT_FILENO)), report_formats.at(options.format)({run, judge_run(run), folder, options.ranks}),
            "standard output");
  return 0;
}

}  // namespace launchmatrix
