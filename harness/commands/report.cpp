#include <unistd.h>

#include <array>

#include "harness/commands/commands.hpp"
#include "results/reports/reports.hpp"

namespace launchmatrix {
namespace {

struct ReportInput {
  RunFolder folder;
  Run run;
  bool ranks;
};

struct ReportFormat {
  std::string_view name;
  std::string (*write)(const ReportInput&);
};

constexpr std::array known_formats{
    ReportFormat{
        "text",
        [](const ReportInput& in) { return text_report(in.run, judge_run(in.run), in.folder.path(), in.ranks); }},
    ReportFormat{"json", [](const ReportInput& in) { return json_report(in.run); }},
    ReportFormat{"csv", [](const ReportInput& in) { return csv_report(in.run, in.folder.path()); }},
    ReportFormat{"markdown", [](const ReportInput& in) { return markdown_report(in.run, in.folder.path()); }},
    ReportFormat{"junit", [](const ReportInput& in) { return junit_report(in.run, in.folder.path()); }},
    ReportFormat{"prometheus", [](const ReportInput& in) { return prometheus_report(in.run); }},
    ReportFormat{"html", [](const ReportInput& in) { return html_report(in.run, in.folder); }},
};

}  // namespace

Strings report_formats() {
  Strings names;
  for (const auto& format : known_formats) names.emplace_back(format.name);
  return names;
}

int report_command(const ReportOptions& options) {
  const auto& format =
      known_formats.at(std::ranges::find(known_formats, options.format, &ReportFormat::name) - known_formats.begin());
  const auto folder = RunFolder::open(options.run);
  // Unbuffered, so that a full disk is an error and not a report cut short.
  write_all(Fd(::dup(STDOUT_FILENO)), format.write({folder, folder.read(), options.ranks}), "standard output");
  return 0;
}

}  // namespace launchmatrix
