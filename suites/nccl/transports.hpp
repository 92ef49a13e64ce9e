#pragma once

#include "support/text.hpp"

namespace launchmatrix {

/// The transports that the "Channel ... via ..." lines of an NCCL log name, each once.
inline Strings transports_in_log(std::string_view log) {
  Strings found;
  for (const auto& line : split(log, '\n')) {
    const auto via = line.find(" via ");
    if (via == std::string::npos || !contains(line, "Channel ")) continue;
    const auto text = line.substr(via + 5);
    const auto parts = split(text, '/');
    const bool two_parts = parts.size() > 1 && (parts[0] == "NET" || parts[0] == "P2P");
    auto name = two_parts ? parts[0] + "/" + parts[1].substr(0, parts[1].find(" comm")) : parts.at(0);
    if (contains(text, "GDRDMA")) name += "/GDRDMA";
    if (!has(found, name)) found.push_back(name);
  }
  return found;
}

}  // namespace launchmatrix
