#pragma once

#include <string_view>
#include <vector>

namespace launchmatrix {

/// Views of the lines of `text`, without their line feeds and otherwise as they are. The last may lack its own.
inline std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  for (std::size_t start = 0; start < text.size(); start += lines.back().size() + 1)
    lines.push_back(text.substr(start, text.find('\n', start) - start));
  return lines;
}

}  // namespace launchmatrix
