#include "harness/run/progress.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace launchmatrix {
namespace {

constexpr const char* clear_line = "\r\033[K";

/// Never throws: a closed terminal or a full log must not end the run.
void show_progress(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

Progress::Progress(std::size_t total, double expected_s)
    : total_(total),
      expected_s_(expected_s),
      on_terminal_(::isatty(STDERR_FILENO) != 0 && lookup(current_environment(), "TERM") != "dumb") {}

Progress::~Progress() {
  if (on_terminal_) show_progress(clear_line);
}

void Progress::running(const std::string& id) {
  running_ = id;
  redraw();
}

void Progress::finished(const CellRecord& cell) {
  ++done_;
  launched_ += cell.was_launched() ? 1 : 0;
  elapsed_at_last_ = seconds_since(start_);
  std::map<std::string, Strings> suites_by_cause;
  bool unexpected = false;
  for (const auto& result : cell.results) {
    if (result.status != Status::fail) continue;
    unexpected = unexpected || !result.expected;
    suites_by_cause[result.findings.front().cause + (result.expected ? " (expected)" : "")].push_back(result.suite);
  }
  Strings failures;
  for (const auto& [cause, suites] : suites_by_cause) failures.push_back(join(suites, ",") + ": " + cause);
  if (on_terminal_ && !unexpected) return;
  const auto* status = unexpected ? "FAIL" : !failures.empty() ? "fail" : passed_everything(cell) ? "pass" : "skip";
  show_progress(fmt::format("{}[{:>{}}/{}] {}  {}  {}{}{}\n", on_terminal_ ? clear_line : "", done_,
                            std::to_string(total_).size(), total_, status, cell.id, format_duration(cell.wall_s),
                            failures.empty() ? "" : "  ", join(failures, "; ")));
}

void Progress::redraw() const {
  if (!on_terminal_ || total_ == 0) return;
  constexpr std::size_t width = 24;
  const auto remaining = static_cast<double>(total_ - done_);
  const double each =
      launched_ == 0 ? expected_s_ / static_cast<double>(total_) : elapsed_at_last_ / static_cast<double>(launched_);
  const double left = std::max(each * remaining - (seconds_since(start_) - elapsed_at_last_), 0.0);
  auto line = fmt::format("[{:<{}}] {}/{}  about {} left  {}", std::string(width * done_ / total_, '#'), width, done_,
                          total_, format_duration(left), running_);
  winsize size{};
  if (::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) line = line.substr(0, size.ws_col - 1U);
  show_progress(clear_line + line);
}

}  // namespace launchmatrix
