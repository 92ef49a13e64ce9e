#include "harness/judge/program_output.hpp"

#include <fcntl.h>

#include <cmath>
#include <ranges>
#include <utility>

namespace launchmatrix {

ProgramOutput::ProgramOutput(const SiteProgram& program, Secrets secrets)
    : program_(program), secrets_(std::move(secrets)) {
  for (const auto& metric : program.metrics) patterns_.emplace_back(metric.pattern);
}

void ProgramOutput::feed(std::string_view chunk) {
  // A carriage return ends a line too, as it does in a progress bar.
  for (auto end = chunk.find_first_of("\r\n"); end != std::string_view::npos; end = chunk.find_first_of("\r\n")) {
    read_line(partial_.append(chunk.substr(0, end)));
    partial_.clear();
    chunk.remove_prefix(end + 1);
  }
  constexpr std::size_t longest_output_line = std::size_t{1} << 20U;  // bounds the memory for one line
  if (partial_.append(chunk).size() > longest_output_line) {
    read_line(partial_);
    partial_.erase(0, partial_.size() - longest_metric_line);  // a text may span the cut
  }
}

void ProgramOutput::feed_file(const fs::path& file) {
  if (!fs::is_regular_file(file)) return;
  const Fd written = open_file(file, O_RDONLY);
  for (auto text = read_some(written); !text.empty(); text = read_some(written)) feed(text);
  feed("\n");
}

Printed ProgramOutput::take() {
  read_line(std::exchange(partial_, ""));
  return std::exchange(printed_, {});
}

void ProgramOutput::read_line(std::string_view line) {
  if (line.empty()) return;
  for (const auto& text : program_.success) {
    if (line.contains(text)) printed_.success_texts.insert(text);
  }
  for (const auto& text : program_.failure) {
    if (!printed_.failing_line.empty() || !line.contains(text)) continue;
    const auto shown = secrets_.hide(std::string(line));
    const auto at = shown.find(text);
    printed_.failing_line =
        at == std::string::npos ? text : shown.substr(at - std::min<std::size_t>(at, 100), text.size() + 200);
  }
  for (const auto& [rule, pattern] : std::views::zip(program_.metrics, patterns_)) {
    const auto reading = pattern.read(line);
    if (!reading) continue;
    auto& values = printed_.metrics[rule.name][reading->label];
    values.last = *reading;
    if (!reading->trouble.empty()) values.trouble = reading->trouble;
    values.min = values.count == 0 ? reading->value : std::fmin(values.min, reading->value);
    values.max = values.count == 0 ? reading->value : std::fmax(values.max, reading->value);
    values.sum += reading->value;
    ++values.count;
  }
}

}  // namespace launchmatrix
