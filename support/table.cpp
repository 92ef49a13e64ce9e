#include "support/text.hpp"

namespace launchmatrix {
namespace {

std::size_t columns_of(std::string_view utf8) {
  return static_cast<std::size_t>(
      std::ranges::count_if(utf8, [](unsigned char byte) { return (byte & 0xc0U) != 0x80; }));
}

}  // namespace

std::string format_table(const std::vector<Strings>& rows, std::string_view indent) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], columns_of(row[i]));
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line(indent);
    for (std::size_t i = 0; i < row.size(); ++i) line.append(row[i]).append(widths[i] - columns_of(row[i]) + 2, ' ');
    text.append(line, 0, line.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text;
}

std::string wrap_text(std::string_view text, std::string_view indent) {
  constexpr std::size_t width = 110;
  std::string wrapped;
  for (const auto& paragraph : split(text, '\n')) {
    std::string line;
    for (const auto& word : split_words(paragraph)) {
      if (!line.empty() && indent.size() + line.size() + word.size() >= width) {
        wrapped.append(indent).append(line).push_back('\n');
        line.clear();
      }
      line.append(line.empty() ? "" : " ").append(word);
    }
    if (!line.empty()) wrapped.append(indent).append(line).push_back('\n');
  }
  return wrapped;
}

}  // namespace launchmatrix
