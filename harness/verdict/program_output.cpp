#include "harness/verdict/program_output.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/verdict/judge.hpp"

namespace launchmatrix {
namespace {

constexpr std::size_t longest_output_line = std::size_t{1} << 20U;

}  // namespace

ProgramOutput::ProgramOutput(const SiteProgram& program, Secrets secrets)
    : program_(program), secrets_(std::move(secrets)), missing_(program.success) {
  for (const auto& metric : program.metrics) patterns_.emplace_back(metric.pattern);
}

void ProgramOutput::forget() {
  partial_.clear();
  missing_ = program_.success;
  failing_line_.clear();
  readings_.clear();
}

void ProgramOutput::feed(std::string_view chunk) {
  // A carriage return ends a line too, as it does in a progress bar.
  for (auto end = chunk.find_first_of("\r\n"); end != std::string_view::npos; end = chunk.find_first_of("\r\n")) {
    read_line(partial_.append(chunk.substr(0, end)));
    partial_.clear();
    chunk.remove_prefix(end + 1);
  }
  if (partial_.append(chunk).size() > longest_output_line) {
    read_line(partial_);
    partial_.erase(0, partial_.size() - longest_metric_line);  // a text may span the cut
  }
}

void ProgramOutput::read_line(std::string_view line) {
  std::erase_if(missing_, [&](const std::string& text) { return contains(line, text); });
  for (const auto& text : program_.failure) {
    if (!failing_line_.empty() || !contains(line, text)) continue;
    const auto shown = secrets_.hide(std::string(line));
    const auto at = shown.find(text);
    failing_line_ =
        at == std::string::npos ? text : shown.substr(at - std::min<std::size_t>(at, 100), text.size() + 200);
  }
  for (std::size_t i = 0; i < patterns_.size(); ++i) {
    if (auto reading = patterns_[i].read(line)) readings_[program_.metrics[i].name] = std::move(*reading);
  }
}

void ProgramOutput::judge(SuiteResult& result) {
  read_line(partial_);
  Strings problems;
  if (!failing_line_.empty()) problems.push_back(fmt::format("has failure text: \"{}\"", trim(failing_line_)));
  for (const auto& text : missing_) problems.push_back(fmt::format("lacks \"{}\"", text));
  for (const auto& metric : program_.metrics) {
    const auto& [value, trouble] = readings_.try_emplace(metric.name, MetricReading{NAN, ""}).first->second;
    if (std::isfinite(value)) {
      result.metrics.push_back({metric.name, value, metric.better});
    } else {
      problems.push_back("has no number for " + metric.name + (trouble.empty() ? "" : " (" + trouble + ")"));
    }
  }
  if (problems.empty() || result.status == Status::fail) return;
  add_findings(result, {make_finding("program-failed",
                                     fmt::format("{} {}.", program_.output.empty() ? "The output" : program_.output,
                                                 join(problems, ", and ")))});
}

}  // namespace launchmatrix
