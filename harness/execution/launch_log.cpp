#include "harness/execution/launch_log.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <utility>

#include "support/text.hpp"

namespace launchmatrix {

LaunchLog::LaunchLog(fs::path path, std::function<void(std::string_view)> listener, Secrets secrets)
    : path_(std::move(path)), listener_(std::move(listener)), secrets_(std::move(secrets)) {
  if (!path_.empty()) file_ = open_file(path_, O_WRONLY | O_CREAT | O_APPEND);
}

void LaunchLog::add(std::string_view text) {
  if (listener_) listener_(text);
  undecided_ += text;
  // A secret never spans lines, so hold back only the unfinished last line, or only the end of that line if it is very
  // long.
  constexpr std::size_t longest_secret = 16384;
  auto decided = undecided_.find_last_of("\r\n") + 1;
  if (undecided_.size() - decided > 4 * longest_secret) {
    undecided_ = secrets_.hide(std::move(undecided_));
    decided = undecided_.size() - std::min(undecided_.size(), longest_secret);
  }
  keep(secrets_.hide(undecided_.substr(0, decided)));
  undecided_.erase(0, decided);
}

void LaunchLog::keep(std::string_view text) {
  scanner_.feed(text);
  const auto early = text.substr(0, kept_bytes - head_.size());
  head_ += early;
  if (file_) write_all(file_, early, path_);
  tail_ += text.substr(early.size());
  if (tail_.size() > 2 * kept_bytes) {
    dropped_ += tail_.size() - kept_bytes;
    tail_.erase(0, tail_.size() - kept_bytes);
  }
}

void LaunchLog::start_over(const std::string& note) {
  finish();
  if (file_) write_all(file_, fmt::format("[{}]\n", note), path_);
  scanner_ = {};
  head_.clear();
  tail_.clear();
  dropped_ = 0;
}

Findings LaunchLog::finish() {
  keep(secrets_.hide(std::exchange(undecided_, "")));
  if (file_) write_all(file_, (dropped_ > 0 ? fmt::format("\n[{} bytes left out]\n", dropped_) : "") + tail_, path_);
  return scanner_.finish();
}

std::string LaunchLog::last_lines() const {
  constexpr std::size_t max_bytes = 1000;
  constexpr std::ptrdiff_t max_lines = 4;
  const std::string_view all = tail_.empty() ? head_ : tail_;
  auto lines =
      split(replace_all(std::string(all.substr(all.size() - std::min(all.size(), max_bytes))), {"\0", 1}, ""), '\n');
  std::erase_if(lines, [](const std::string& line) { return line.find_first_not_of("-=") == std::string::npos; });
  lines.erase(lines.begin(), lines.end() - std::min(std::ssize(lines), max_lines));
  return join(lines, " | ");
}

}  // namespace launchmatrix
