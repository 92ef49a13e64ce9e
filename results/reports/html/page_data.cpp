#include "results/reports/html/page_data.hpp"

#include <cmath>

#include "results/store/json.hpp"

namespace launchmatrix {

std::size_t PageStore::add(const nlohmann::json& value) {
  const auto [line, is_new] = lines_.try_emplace(script_text(value), lines_.size());
  if (is_new) text_.append(line->first).push_back('\n');
  return line->second;
}

std::string script_text(const nlohmann::json& value) {
  std::string text;
  for (const char letter : to_text(value)) {
    if (letter == '<') {
      text += "\\u003c";
    } else {
      text += letter;
    }
  }
  return text;
}

double shortened(double value) {
  if (!std::isnormal(value)) return value;
  const double scale = std::pow(10, std::max(0.0, 3 - std::floor(std::log10(std::abs(value)))));
  return std::round(value * scale) / scale;
}

}  // namespace launchmatrix
