#pragma once

#include "results/record/cell.hpp"
#include "support/text.hpp"

namespace launchmatrix {

/// NCCL 2.27 and 2.28 log this failure at level INFO, and continue without NVLink SHARP.
inline bool reports_nvls_failure(std::string_view line) { return line.contains("Failed to bind NVLink SHARP"); }

/// The provider that aws-ofi-nccl uses, such as "cxi", "efa" or "tcp"; empty if the log does not say.
inline std::string libfabric_provider(std::string_view log) {
  constexpr std::string_view announcement = "selected provider is ";
  const auto lower = to_lower(log);
  const auto at = lower.find(announcement);
  if (at == std::string::npos) return "";
  const auto start = at + announcement.size();
  return lower.substr(start, lower.find_first_of(" ,;(\r\n", start) - start);
}

/// The transports that the "Channel ... via ..." lines of an NCCL log name, each once, and the state of NVLink SHARP.
/// libfabric over TCP is NET/Socket, although the plugin has the same name as over a fabric.
inline Strings transports_in_log(std::string_view log) {
  const auto provider = libfabric_provider(log);
  const bool libfabric_uses_sockets = has(Strings{"tcp", "sockets", "udp", "net"}, provider);
  Strings found;
  const auto add = [&](const std::string& name) {
    if (!has(found, name)) found.push_back(name);
  };
  for (const auto& line : split(log, '\n')) {
    const auto via = line.find(" via ");
    if (via == std::string::npos || !line.contains("Channel ")) continue;
    const auto text = line.substr(via + 5);
    const auto parts = split(text, '/');
    const bool two_parts = parts.size() > 1 && (parts[0] == "NET" || parts[0] == "P2P");
    const auto name = two_parts ? parts[0] + "/" + parts[1].substr(0, parts[1].find(" comm")) : parts.at(0);
    const bool is_libfabric = name.contains("Libfabric") || name.contains("OFI");
    add(is_libfabric && libfabric_uses_sockets ? "NET/Socket" : name + (text.contains("GDRDMA") ? "/GDRDMA" : ""));
    if (is_libfabric && !provider.empty()) add("libfabric provider " + provider);
  }
  if (reports_nvls_failure(log)) {
    add(to_string(Label::nvls_failed));
  } else if (log.contains("NVLS comm ")) {
    add(to_string(Label::nvls_used));
  }
  return found;
}

}  // namespace launchmatrix
