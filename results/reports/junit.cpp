#include <fmt/format.h>

#include "results/reports/headline.hpp"
#include "results/reports/printable.hpp"
#include "results/reports/reports.hpp"
#include "results/reports/summary.hpp"

namespace launchmatrix {
namespace {

struct JunitCase {
  std::string name;
  std::string element;  ///< "failure", "error" for what is not proven, "skipped", or empty for a pass
  std::string type;
  std::string message;
  std::string output;
  double seconds = 0;
};

using JunitCases = std::vector<JunitCase>;

JunitCase result_case(const CellRecord& cell, const SuiteResult& result, const Rounds& launches, bool no_skips) {
  const auto skips = skip_reasons(result);
  auto lines = launch_lines(launches, result.suite);
  lines.insert(lines.begin(), {shell_join(cell.launch_line), status_word(result) + " " + headline_of(result)});
  append(lines, result.labels);
  for (const auto& reason : skips) lines.push_back("Skipped: " + reason);
  for (const auto& finding : result.findings) lines.push_back(format_finding(finding, ""));
  JunitCase test{
      .name = cell.id, .output = join(lines, "\n"), .seconds = cell.wall_s / static_cast<double>(cell.results.size())};

  const auto why = failure_cause(result) + (result.findings.empty() ? "" : ": " + result.findings.front().evidence);
  const auto end = [&](const char* element, std::string type, std::string message) {
    return JunitCase{test.name, element, std::move(type), std::move(message), test.output, test.seconds};
  };
  if (result.status == Status::pass) return test;
  if (result.status == Status::skip) return end(no_skips ? "failure" : "skipped", "skip", "Skipped: " + result.reason);
  if (result.expected) return end("skipped", "expected-failure", "Expected failure: " + why);
  return result.flaky ? end("failure", "flaky", "Flaky: " + why) : end("failure", failure_cause(result), why);
}

JunitCases whole_run_cases(const Run& run, const JudgedRun& judged, const fs::path& folder) {
  const auto element_for = [](std::string_view status) {
    return status == "pass" ? "" : status == "fail" ? "failure" : "error";
  };
  const auto verdict = verdict_word(judged.verdict) + (": " + join(verdict_lines(run, judged, folder), "\n"));
  JunitCases cases{{"verdict", element_for(to_string(judged.verdict)), to_string(judged.verdict), verdict,
                    join(machine_lines(run.header), "\n") + "\n" + text_findings({}, folder, false, judged.findings) +
                        text_sections(judged.assessment.sections) + "\n" + verdict}};
  // JUnit readers identify test cases by name, so names must be unique.
  std::map<std::string, int> seen;
  const auto numbered = [&](const std::string& name) { return fmt::format("{} {}", name, ++seen[name]); };
  for (const auto& finding : judged.findings) {
    if (is_error(finding))
      cases.push_back(
          {numbered(finding.cause), "failure", finding.cause, finding.evidence, format_finding(finding, "")});
  }
  for (const auto& gap : judged.gaps()) cases.push_back({numbered("gap"), "error", "gap", gap});
  for (const auto& id : cells_not_run(run)) cases.push_back({id, "error", "not-run", "This cell did not run."});
  for (const auto& [node, status, reason] : judged.assessment.node_verdicts)
    cases.push_back({"node " + node, element_for(to_string(status)), to_string(status), reason});
  return cases;
}

std::string count_attributes(const JunitCases& cases) {
  const auto count = [&](const char* element) { return std::ranges::count(cases, element, &JunitCase::element); };
  return fmt::format(R"(tests="{}" failures="{}" errors="{}" skipped="{}")", cases.size(), count("failure"),
                     count("error"), count("skipped"));
}

std::string case_xml(const JunitCase& test, const std::string& group) {
  auto xml = fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3f}\">\n", markup_text(one_line(group)),
                         markup_text(one_line(test.name)), test.seconds);
  const auto output = markup_text(test.output);
  if (!test.element.empty()) {
    xml += fmt::format("      <{0} type=\"{1}\" message=\"{2}\">{3}</{0}>\n", test.element, markup_text(test.type),
                       markup_text(one_line(test.message)), output.empty() ? markup_text(test.message) : output);
  } else if (!output.empty()) {
    xml += "      <system-out>" + output + "</system-out>\n";
  }
  return xml + "    </testcase>\n";
}

}  // namespace

std::string junit_report(const ReportInput& input) {
  const auto& [run, judged, folder, details] = input;
  const auto launches = launches_by_id(run);
  const auto& name = run.header.name;
  std::map<std::string, JunitCases> groups{{name, whole_run_cases(run, judged, folder.path())}};
  for (const auto& cell : judged.cells) {
    for (const auto& result : cell.results)
      groups[name + "." + result.suite].push_back(result_case(cell, result, launches.at(cell.id), run.header.no_skips));
  }
  std::string xml;
  JunitCases all;
  for (const auto& [group, cases] : groups) {
    append(all, cases);
    xml += fmt::format("  <testsuite name=\"{}\" {} timestamp=\"{}\">\n", markup_text(one_line(group)),
                       count_attributes(cases), markup_text(run.header.started));
    for (const auto& test : cases) xml += case_xml(test, group);
    xml += "  </testsuite>\n";
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"{}\" {} time=\"{:.3f}\">\n{}</testsuites>\n",
      markup_text(one_line(name)), count_attributes(all), wall_seconds(run), xml);
}

}  // namespace launchmatrix
