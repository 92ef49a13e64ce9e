#include <fmt/format.h>

#include <system_error>

#include "results/reports/html/page_data.hpp"
#include "results/reports/printable.hpp"
#include "support/text.hpp"

namespace launchmatrix {
namespace {

constexpr std::size_t longest_excerpt_line = 400;
constexpr std::size_t lines_around_quote = 6;

bool is_quoted(std::string_view line, const Findings& findings) {
  // Evidence may leave out a launcher's prefix, or cut a long line short.
  constexpr std::size_t telling_length = 24;
  line = trim(line);
  if (line.size() < telling_length) return false;
  return std::ranges::any_of(findings, [&](const Finding& finding) {
    return finding.evidence.contains(line.substr(0, 2 * telling_length)) ||
           finding.evidence.contains(line.substr(line.size() - telling_length));
  });
}

}  // namespace

std::string log_excerpt(std::string_view log, const Findings& findings) {
  const auto lines = split_lines(log);
  const std::size_t last_lines = has_error(findings) ? 25 : 8;
  const auto quoted = static_cast<std::size_t>(
      std::ranges::find_if(lines, [&](auto line) { return is_quoted(line, findings); }) - lines.begin());

  std::string excerpt;
  std::size_t left_out = 0;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (i + last_lines < lines.size() && (i + lines_around_quote < quoted || i > quoted + lines_around_quote)) {
      ++left_out;
      continue;
    }
    if (left_out > 0) excerpt += fmt::format("[{} left out]\n", count_of(std::exchange(left_out, 0), "line"));
    excerpt.append(lines[i].substr(0, longest_excerpt_line))
        .append(lines[i].size() > longest_excerpt_line ? "…\n" : "\n");
  }
  return printable(excerpt);
}

std::string read_log_excerpt(const fs::path& folder, const std::string& name, const Findings& findings) {
  try {
    const auto path = fs::weakly_canonical(folder / name);
    if (*path.lexically_relative(folder).begin() == ".." || !fs::is_regular_file(path))
      return "[This log is not in the run's folder]";
    return log_excerpt(read_file(path), findings);
  } catch (const std::system_error& error) {
    return fmt::format("[This log cannot be read: {}]", error.code().message());
  }
}

}  // namespace launchmatrix
