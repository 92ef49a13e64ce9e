#include <fmt/format.h>

#include "harness/commands/commands.hpp"
#include "harness/run/baseline.hpp"
#include "results/reports/reports.hpp"
#include "results/verdict/verdict.hpp"
#include "support/error.hpp"

namespace launchmatrix {
namespace {

/// The (cell, suite) pairs that match all `filters`. Several values of one key are alternatives. A cell that is missing
/// from the run can be chosen by its id or suite.
std::set<CellSuite> select_parts(const Strings& filters, const std::vector<CellRecord>& cells, const Nightly& nightly) {
  std::map<std::string, Strings> wanted;
  for (const auto& filter : filters) {
    const auto equals = filter.find('=');
    if (equals == std::string::npos) throw InputError("--only {}: write it as KEY=VALUE.", filter);
    const auto key = replace_all(filter.substr(0, equals), "-", "_");
    const auto value = filter.substr(equals + 1);
    if (key == "suite" || key == "suites") {
      append(wanted["suite"], split(value, ','));
    } else {
      wanted[key == "id" ? key : std::string(all_axes()[axis_index(key)].name)].push_back(value);
    }
  }
  std::set<CellSuite> parts;
  const auto offer = [&](const std::string& id, const std::string& suite, Axes values) {
    values["suite"] = suite;
    const auto matches = [&](const auto& entry) {
      const auto& [key, choices] = entry;
      return key == "id" ? has(choices, id) || has(choices, without_nodes(id)) : has(choices, lookup(values, key));
    };
    if (std::ranges::all_of(wanted, matches)) parts.emplace(id, suite);
  };
  for (const auto& cell : cells) {
    for (const auto& result : cell.results) offer(cell.id, result.suite, cell.axes);
  }
  for (const auto& change : nightly.changes) offer(change.cell, change.suite, {});
  if (parts.empty()) throw InputError("no result of the run matches --only {}.", join(filters, " --only "));
  return parts;
}

std::vector<Section> forgiven_sections(const Nightly& nightly, const std::set<CellSuite>& parts) {
  using enum Change::Kind;
  Section forgiven{"No longer an alarm"};
  Section kept{"Still an alarm"};
  for (const auto& change : nightly.changes) {
    if (!has(std::array{slower, intermittent, missing, no_baseline, suspect, differs}, change.kind)) continue;
    auto& table = (parts.empty() || parts.contains({change.cell, change.suite}) ? forgiven : kept).table;
    if (table.empty()) table.push_back({"change", "cell", "suite", "figure", "detail"});
    table.push_back({to_string(change.kind), change.cell, change.suite, change.figure, change.detail});
  }
  (parts.empty() ? forgiven : kept).paragraphs = nightly.losses;
  std::vector sections{forgiven, kept};
  std::erase_if(sections, [](const Section& section) { return section.table.empty() && section.paragraphs.empty(); });
  return sections;
}

}  // namespace

int accept_command(const AcceptOptions& options) {
  const auto folder = RunFolder::open(options.run);
  const auto stored = folder.read();
  const auto judged = judge_run(stored);
  const auto night = night_of(stored, judged.cells);
  const auto nightly = stored.header.nightly.compared
                           ? stored.header.nightly
                           : Baseline("history", folder.path().parent_path()).compare(folder, stored);
  const auto parts = options.only.empty() ? std::set<CellSuite>() : select_parts(options.only, judged.cells, nightly);
  std::size_t figures = 0;
  std::size_t passed = 0;
  std::size_t failed = 0;
  for (const auto& entry : night.entries) {
    if (!parts.empty() && !parts.contains({entry.cell, entry.suite})) continue;
    figures += entry.figures.size();
    ++(entry.cause.empty() ? passed : failed);
  }
  if (passed == 0 && (failed > 0 || parts.empty()))
    throw InputError("{} cannot be a baseline: nothing passed in it.", folder.path().string());
  if (figures == 0 && failed > 0)
    throw InputError("{} cannot be a baseline: it has failures, and no figure.", folder.path().string());
  accept_run(folder, parts);
  fmt::print(
      "{} is now the baseline of {}{}, with {}. Its verdict was \"{}\".{}\nTo undo this, delete its file `{}`.\n{}",
      folder.path().string(), parts.empty() ? "" : count_of(parts.size(), "result") + " of ", night.matrix,
      count_of(figures, "figure"), to_string(judged.verdict),
      failed > 0 ? " Failures stay failures, unless the matrix expects them." : "",
      parts.empty() ? accepted_file : accepted_parts_file, text_sections(forgiven_sections(nightly, parts)));
  return 0;
}

}  // namespace launchmatrix
