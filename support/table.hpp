#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/text.hpp"

namespace launchmatrix {

/// Rows as left-aligned columns, each line behind `indent`.
std::string format_table(const std::vector<Strings>& rows, std::string_view indent = "");

/// `text` broken between words into lines of at most 110 columns, each behind `indent`.
std::string wrap_text(std::string_view text, std::string_view indent);

}  // namespace launchmatrix
