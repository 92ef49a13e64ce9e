#include <nlohmann/json.hpp>

#include "harness/commands/commands.hpp"
#include "harness/run/baseline.hpp"
#include "results/reports/reports.hpp"
#include "results/store/json.hpp"
#include "results/verdict/nightly/nightly.hpp"
#include "support/error.hpp"

namespace launchmatrix {
namespace {

std::string compare_two_runs(const CompareOptions& options) {
  const auto folder = RunFolder::open(options.later_run);
  const auto nightly = Baseline(RunFolder::open(options.run).path(), "").compare(folder, folder.read());
  if (options.json) return to_text(nightly, 1) + '\n';
  return folder.path().string() + text_sections(nightly_sections(nightly, nightly.changes.size()));
}

std::string compare_one_axis(const CompareOptions& options) {
  const std::string axis(all_axes()[axis_index(replace_all(options.axis, "-", "_"))].name);
  const auto comparison = compare_by(RunFolder::open(options.run).read(), axis);
  if (comparison.pairs.empty())
    throw InputError("no two cells that ran in {} differ only in {}.", options.run.string(), axis);
  return options.json ? comparison_json(comparison) : comparison_text(comparison);
}

}  // namespace

int compare_command(const CompareOptions& options) {
  if (options.axis.empty() == options.later_run.empty())
    throw InputError("compare takes either one run and --by AXIS, or two runs with the earlier first.");
  fmt::print("{}", options.axis.empty() ? compare_two_runs(options) : compare_one_axis(options));
  return 0;
}

}  // namespace launchmatrix
