#include "harness/verdict/program_output.hpp"

#include <charconv>
#include <cmath>
#include <regex>

#include "harness/verdict/judge.hpp"
#include "support/error.hpp"

namespace launchmatrix {
namespace {
/// std::regex recurses for each character, so metrics are sought in lines of up to this length.
constexpr std::size_t longest_metric_line = 4096;
constexpr std::size_t longest_output_line = std::size_t{1} << 20U;
}  // namespace

struct ProgramOutput::Patterns {
  std::vector<std::regex> of_metrics;
};

ProgramOutput::ProgramOutput(const SiteProgram& program)
    : program_(program), patterns_(std::make_unique<Patterns>()), missing_(program.success) {
  for (const auto& metric : program.metrics) patterns_->of_metrics.emplace_back(metric.pattern);
}

ProgramOutput::~ProgramOutput() = default;

void ProgramOutput::feed(std::string_view chunk) {
  for (auto end = chunk.find('\n'); end != std::string_view::npos; end = chunk.find('\n')) {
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
    const auto at = line.find(text);
    if (at != std::string_view::npos && failing_line_.empty())
      failing_line_ = line.substr(at - std::min<std::size_t>(at, 100), text.size() + 200);
  }
  for (std::size_t i = 0; line.size() <= longest_metric_line && i < program_.metrics.size(); ++i) {
    std::cmatch match;
    if (!std::regex_search(line.data(), line.data() + line.size(), match, patterns_->of_metrics[i])) continue;
    // Fortran writes exponents with D.
    const auto number = replace_all(to_lower(trim(match.str(1))), "d", "e");
    double value = NAN;
    const auto* end =
        std::from_chars(number.data() + (number.starts_with('+') ? 1 : 0), number.data() + number.size(), value).ptr;
    values_[program_.metrics[i].name] = end == number.data() + number.size() ? value : NAN;
  }
}

void ProgramOutput::judge(SuiteResult& result) {
  read_line(partial_);
  Strings problems;
  if (!failing_line_.empty()) problems.push_back(fmt::format("has failure text: \"{}\"", trim(failing_line_)));
  for (const auto& text : missing_) problems.push_back(fmt::format("lacks \"{}\"", text));
  for (const auto& metric : program_.metrics) {
    if (const auto found = values_.find(metric.name); found != values_.end() && std::isfinite(found->second)) {
      result.metrics.push_back({metric.name, found->second, metric.better});
    } else {
      problems.push_back("has no number for " + metric.name);
    }
  }
  if (problems.empty() || result.status == Status::fail) return;
  add_findings(result, {make_finding("program-failed",
                                     fmt::format("{} {}.", program_.output.empty() ? "The output" : program_.output,
                                                 join(problems, ", and ")))});
}

void check_metric_pattern(const std::string& pattern) {
  try {
    if (std::regex(pattern).mark_count() == 0)
      throw InputError("the pattern needs a group in brackets around the number.");
  } catch (const std::regex_error& error) {
    throw InputError("\"{}\" is not a regular expression: {}", pattern, error.what());
  }
}

}  // namespace launchmatrix
