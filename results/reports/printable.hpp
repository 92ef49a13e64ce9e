#pragma once

#include <string>
#include <string_view>

namespace launchmatrix {

/// Valid UTF-8 that cannot steer a terminal or break XML. Line feeds and tabs stay, other control characters become
/// their pictures (␛), and what is not UTF-8 or turns the direction of writing becomes U+FFFD.
std::string printable(std::string_view text);

/// The same, with spaces for line feeds and tabs.
std::string one_line(std::string_view text);

/// The same, as the text of an element or a quoted attribute in XML or HTML.
std::string markup_text(std::string_view text);

}  // namespace launchmatrix
