#include "harness/commands/commands.hpp"
#include "results/reports/reports.hpp"
#include "results/run_folder.hpp"
#include "support/error.hpp"

namespace launchmatrix {

int compare_command(const CompareOptions& options) {
  const std::string axis(all_axes()[axis_index(replace_all(options.axis, "-", "_"))].name);
  const auto run = RunFolder::open(options.run).read();
  const auto comparison = compare_by(run, axis);
  if (comparison.pairs.empty())
    throw InputError("no two cells that ran in {} differ only in {}.", options.run.string(), axis);
  fmt::print("{}", options.json ? comparison_json(comparison) : comparison_text(comparison));
  return 0;
}

}  // namespace launchmatrix
