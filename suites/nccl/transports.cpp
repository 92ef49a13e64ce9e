#include "suites/nccl/transports.hpp"

#include "results/record/cell.hpp"
#include "results/record/links.hpp"

namespace launchmatrix {

namespace {

/// The provider that aws-ofi-nccl uses, such as "cxi", "efa" or "tcp"; empty if the log does not say.
std::string libfabric_provider(std::string_view log) {
  constexpr std::string_view announcement = "selected provider is ";
  const auto lower = to_lower(log);
  const auto at = lower.find(announcement);
  if (at == std::string::npos) return "";
  const auto start = at + announcement.size();
  return lower.substr(start, lower.find_first_of(" ,;(\r\n", start) - start);
}

/// HPC-X's plugin has one name for verbs and for UCX, and says at its start which it uses.
bool rdma_plugin_uses_ucx(std::string_view log) {
  const auto at = log.find("P2P plugin ");
  return at != std::string_view::npos && log.substr(at, log.find('\n', at) - at).contains("UCX");
}

}  // namespace

Strings transports_in_log(std::string_view log, std::size_t first) {
  const auto provider = libfabric_provider(log);
  const bool libfabric_uses_sockets = has(Strings{"tcp", "sockets", "udp", "net"}, provider);
  const bool uses_ucx = rdma_plugin_uses_ucx(log);
  log.remove_prefix(first);
  Strings found;
  const auto add = [&](const std::string& name) {
    if (!has(found, name)) found.push_back(name);
  };
  for (const auto line : split_lines(log)) {
    const auto via = line.find(" via ");
    if (via == std::string::npos || !(line.contains("Channel ") || line.contains("CollNet "))) continue;
    const auto text = line.substr(via + 5);
    const auto parts = split(text, '/');
    const bool two_parts = parts.size() > 1 && has(Strings{"NET", "P2P", "COLLNET"}, parts[0]);
    auto name = two_parts ? parts[0] + "/" + parts[1].substr(0, parts[1].find(" comm")) : parts.at(0);
    name = uses_ucx && name.contains("RDMA Plugin") ? "NET/UCX" : canonical_transport(name);
    const bool is_libfabric = name == "NET/Libfabric";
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
