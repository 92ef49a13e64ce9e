#include <fmt/format.h>

#include <cctype>
#include <ranges>

#include "results/reports/cause_groups.hpp"
#include "results/reports/headline.hpp"
#include "results/reports/printable.hpp"
#include "results/reports/reports.hpp"
#include "results/reports/summary.hpp"

namespace launchmatrix {
namespace {

constexpr std::size_t max_ticket_rows = 60;

std::string code_span(std::string_view text) {
  const auto line = one_line(text);
  if (trim(line).empty()) return "";
  std::string fence = "`";
  while (line.contains(fence)) fence += '`';
  const auto* pad = fence.size() > 1 ? " " : "";
  return fence + pad + line + pad + fence;
}

/// Whether no renderer makes a link, a mention, an emoji or any other markup of `word`.
bool is_inert(std::string_view word) {
  const auto is_letter = [&](std::size_t i) {
    return i < word.size() && std::isalnum(static_cast<unsigned char>(word[i])) != 0;
  };
  for (std::size_t i = 0; i < word.size(); ++i) {
    const bool safe = is_letter(i) || static_cast<unsigned char>(word[i]) >= 0x80 ||
                      std::string_view(",.;()'\"%/=+-?").contains(word[i]) ||
                      (word[i] == '_' && is_letter(i - 1) && is_letter(i + 1)) ||
                      (word[i] == ':' && (i + 1 == word.size() || is_letter(i - 1)) && word.substr(i + 1, 1) != "/");
    if (!safe) return false;
  }
  return !to_lower(word).contains("www.");
}

/// Text as one line of prose. A backslash does not keep trackers from seeing @name or #12, so such words are code.
std::string prose(std::string_view text) {
  auto words = split_words(one_line(text));
  for (auto& word : words) {
    // At the start of a line, these begin a list, a rule or one of GitLab's quick actions.
    const bool opens_block =
        &word == words.data() && (std::string_view("-+=/").contains(word.substr(0, 1)) ||
                                  (std::string_view(".)").contains(word.substr(word.size() - 1)) &&
                                   is_word(word, ".)") && parse_int(word.substr(0, word.size() - 1))));
    if (opens_block || !is_inert(word)) word = code_span(word);
  }
  return join(words, " ");
}

std::string bullets(const Strings& lines) {
  std::string text;
  for (const auto& line : lines) text += "- " + prose(line) + "\n";
  return text.empty() ? "" : text + "\n";
}

std::string markdown_table(const std::vector<Strings>& rows) {
  std::size_t width = 0;
  for (const auto& row : rows) width = std::max(width, row.size());
  std::string text;
  for (std::size_t i = 0; i < std::min(rows.size(), max_ticket_rows + 1); ++i) {
    Strings entries(width);
    std::ranges::transform(rows[i], entries.begin(),
                           [](const auto& entry) { return replace_all(prose(entry), "|", "\\|"); });
    text += "| " + join(entries, " | ") + " |\n";
    if (i == 0) text += "|" + join(Strings(width, "---"), "|") + "|\n";
  }
  if (rows.size() > max_ticket_rows + 1)
    text += fmt::format("\nAnd {}, which the HTML report shows.\n",
                        count_of(rows.size() - max_ticket_rows - 1, "more row"));
  return text.empty() ? "" : text + "\n";
}

/// Cells that failed or did not run come first, so that a grid that is cut short keeps them.
std::string markdown_grid(const Run& run, const JudgedRun& judged) {
  auto grid = grid_rows(judged.cells, run.header.suites, run.header.sweep);
  for (const auto& id : cells_not_run(run)) {
    grid.push_back({Strings(run.header.suites.size() + 1, "NOT RUN"), true});
    grid.back().entries.front() = id;
  }
  std::ranges::stable_partition(grid.begin() + 1, grid.end(), &GridRow::failed);
  std::vector<Strings> rows(grid.size());
  std::ranges::transform(grid, rows.begin(), &GridRow::entries);
  const auto table = markdown_table(rows);
  return table + (table.contains("GB/s") ? prose(headline_legend) + "\n\n" : "");
}

std::string markdown_group(const CauseGroup& group, const PassingCells& cells) {
  const auto& found = group.occurrences;
  const Finding& first = *group.finding;
  auto text = fmt::format("### {}: {}{}\n\n{}\n\n{} ({})\n\n**Fix:** {}\n\n", group.title(), code_span(first.cause),
                          found.empty() ? "" : " in " + count_of(found.size(), "cell"), prose(first.evidence),
                          prose(first.explanation), to_string(first.confidence), prose(first.fix));
  for (const auto& occurrence : std::views::take(found, max_cells_listed)) {
    const auto& [cell, finding, suites] = occurrence;
    text += fmt::format("- {} ({}) {}\n", code_span(cell->id), prose(occurrence.suites_text()),
                        code_span(shell_join(cell->launch_line)));
    if (finding->evidence != first.evidence) text += "  - " + prose(finding->evidence) + "\n";
    const auto instead = is_error(first) ? alternative_line(*cell, suites.front(), cells) : "";
    if (!instead.empty()) text += "  - " + prose(instead) + "\n";
  }
  if (found.size() > max_cells_listed) text += fmt::format("- and {} more\n", found.size() - max_cells_listed);
  return text + (found.empty() ? "" : "\n");
}

}  // namespace

std::string markdown_report(const ReportInput& input) {
  const auto& [run, judged, folder, details] = input;
  auto text = fmt::format("## {}: {}\n\n", verdict_word(judged.verdict), prose(run.header.name));
  for (const auto& line : verdict_lines(run, judged, folder.path())) text += prose(line) + "\n\n";
  text += bullets(machine_lines(run.header)) + markdown_grid(run, judged) + bullets(label_lines(judged.cells));
  const PassingCells passing(judged.cells);
  for (const auto& group : group_by_cause(judged.cells, judged.findings)) text += markdown_group(group, passing);
  for (const auto& [title, paragraphs, table] : judged.assessment.sections) {
    text += "### " + prose(title) + "\n\n";
    for (const auto& paragraph : paragraphs) text += prose(paragraph) + "\n\n";
    text += markdown_table(table);
  }
  return std::string(trim(text)) + "\n";
}

}  // namespace launchmatrix
