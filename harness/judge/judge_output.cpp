#include <fmt/format.h>

#include <cmath>
#include <expected>

#include "harness/judge/judge.hpp"
#include "harness/judge/program_output.hpp"

namespace launchmatrix {
namespace {

MetricReading value_taken(const MetricRule& rule, const PrintedValues& values) {
  using enum Take;
  if (rule.take.value_or(last) == last) return values.last;
  if (std::isnan(values.sum)) return {NAN, values.trouble};
  if (rule.take == mean) return {values.sum / static_cast<double>(values.count)};
  return {rule.better == Better::higher ? values.min : values.max};
}

/// The metric, or why it has no number.
std::expected<Metric, std::string> read_metric(const MetricRule& rule, const std::vector<RankOutput>& outputs) {
  Metric metric{.name = rule.name, .better = rule.better};
  std::vector<double> extremes;
  bool is_ambiguous = false;
  for (const auto& output : outputs) {
    const auto by_label = output.printed.metrics.find(rule.name);
    if (by_label == output.printed.metrics.end()) continue;
    for (const auto& [label, values] : by_label->second) {
      const auto reading = value_taken(rule, values);
      if (!std::isfinite(reading.value)) return std::unexpected(reading.trouble);
      // Keep the label only if the rank printed several.
      metric.parts.push_back(
          {.ranks = {output.rank}, .value = reading.value, .label = by_label->second.size() > 1 ? label : ""});
      append(extremes, {values.min, values.max});
      is_ambiguous = is_ambiguous || (!rule.take && values.min != values.max);
    }
  }
  if (metric.parts.empty()) return std::unexpected("");
  const auto [least, greatest] = std::ranges::minmax(metric.parts, {}, &Part::value);
  metric.value = rule.better == Better::higher ? least.value : greatest.value;
  std::erase_if(extremes, [](double value) { return !std::isfinite(value); });
  if (is_ambiguous) metric.printed_range = {std::ranges::min(extremes), std::ranges::max(extremes)};
  if (metric.parts.size() == 1) metric.parts.clear();
  return metric;
}

/// If every rank must report, describes a success text or metric that some rank did not print. Otherwise empty.
std::string unreported_by_a_rank(const SiteProgram& program, const std::vector<RankOutput>& by_rank) {
  std::map<std::string, std::vector<const RankOutput*>> lacking;
  for (const auto& output : by_rank) {
    for (const auto& text : program.success) {
      if (!output.printed.success_texts.contains(text)) lacking[fmt::format("\"{}\"", text)].push_back(&output);
    }
    for (const auto& rule : program.metrics) {
      if (!output.printed.metrics.contains(rule.name)) lacking["a number for " + rule.name].push_back(&output);
    }
  }
  using enum ReportedBy;
  const bool several_print_the_same =
      by_rank.size() > 1 &&
      (lacking.size() < program.success.size() + program.metrics.size() ||
       std::ranges::any_of(lacking, [&](const auto& item) { return item.second.size() + 1 < by_rank.size(); }));
  if (lacking.empty() || program.reported_by == any_rank || (!program.reported_by && !several_print_the_same))
    return "";
  const auto& [what, ranks] = *lacking.begin();
  return fmt::format("of rank {} on {}{} lacks {}{}", ranks.front()->rank, ranks.front()->host,
                     ranks.size() > 1 ? fmt::format(" and of {} more", ranks.size() - 1) : "", what,
                     program.reported_by == each_rank
                         ? ""
                         : " (several ranks report, so all must; if only some should, set `reported_by: any-rank`)");
}

}  // namespace

void judge_output(const SiteProgram& program, const Printed& whole, const std::vector<RankOutput>& by_rank,
                  SuiteResult& result) {
  auto outputs = by_rank;
  if (outputs.empty()) outputs.emplace_back().printed = whole;
  // Search each rank's own copy too, since a launcher may interleave lines.
  const auto is_printed = [&](const std::string& text) {
    return whole.success_texts.contains(text) || std::ranges::any_of(outputs, [&](const RankOutput& output) {
             return output.printed.success_texts.contains(text);
           });
  };
  auto failing_line = whole.failing_line;
  for (const auto& output : outputs) failing_line = failing_line.empty() ? output.printed.failing_line : failing_line;

  Strings problems;
  if (!failing_line.empty()) problems.push_back(fmt::format("has failure text: \"{}\"", trim(failing_line)));
  for (const auto& text : program.success) {
    if (!is_printed(text)) problems.push_back(fmt::format("lacks \"{}\"", text));
  }
  for (const auto& rule : program.metrics) {
    if (auto metric = read_metric(rule, outputs)) {
      result.metrics.push_back(std::move(*metric));
    } else {
      problems.push_back("has no number for " + rule.name +
                         (metric.error().empty() ? "" : " (" + metric.error() + ")"));
    }
  }
  if (const auto unreported = unreported_by_a_rank(program, by_rank); problems.empty() && !unreported.empty())
    problems.push_back(unreported);
  if (problems.empty() || result.status == Status::fail) return;
  add_findings(result, {make_finding("program-failed",
                                     fmt::format("{} {}.", program.output.empty() ? "The output" : program.output,
                                                 join(problems, ", and ")))});
}

}  // namespace launchmatrix
