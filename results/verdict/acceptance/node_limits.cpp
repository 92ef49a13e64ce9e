#include <compare>
#include <cstdlib>
#include <unordered_map>

#include "results/compare/speed.hpp"
#include "results/verdict/acceptance/limit_checks.hpp"

namespace launchmatrix {
namespace {

Strings words_in_model(const std::string& name) { return split_words(replace_all(to_lower(name), "-", " ")); }

/// By whole words, so that A10 is not A100, nor H200 GH200.
bool model_is(const std::string& name, const std::string& wanted) {
  const auto words = words_in_model(name);
  return std::ranges::all_of(words_in_model(wanted), [&](const std::string& word) { return has(words, word); });
}

/// Compares as many parts as `wanted` has.
std::strong_ordering compare_driver(const std::string& version, const std::string& wanted) {
  const auto parts = split(version, '.');
  const auto wanted_parts = split(wanted, '.');
  for (std::size_t i = 0; i < wanted_parts.size(); ++i) {
    const auto order =
        (i < parts.size() ? parse_int(parts[i]) : 0).value_or(0) <=> parse_int(wanted_parts[i]).value_or(0);
    if (std::is_neq(order)) return order;
  }
  return std::strong_ordering::equal;
}

/// Nothing if the survey did not learn it.
std::optional<LimitObservation> observe_node(const Limit& limit, const Node& node) {
  const auto& gpus = node.worker.gpus;
  if (limit.kind == LimitKind::gpus_per_node) {
    if (gpus.empty() && node.worker.gpu_error.empty()) return std::nullopt;
    const auto count = static_cast<double>(gpus.size());
    return LimitObservation{count >= limit.bound, -count, count_of(gpus.size(), "usable GPU"), node.name,
                            node.shared ? "the job holds only a part of the node" : ""};
  }
  if (limit.kind == LimitKind::model) {
    if (gpus.empty()) return std::nullopt;
    const auto other = std::ranges::find_if(gpus, [&](const Gpu& gpu) {
      return std::ranges::none_of(limit.wanted, [&](const std::string& wanted) { return model_is(gpu.name, wanted); });
    });
    return LimitObservation{other == gpus.end(), 0, (other == gpus.end() ? gpus.front() : *other).name, node.name};
  }
  const auto version = lookup(node.worker.software, "driver");
  if (!version) return std::nullopt;
  const bool met = std::ranges::any_of(limit.wanted, [&](const std::string& wanted) {
    return limit.kind == LimitKind::min_driver ? std::is_gteq(compare_driver(*version, wanted))
                                               : std::is_eq(compare_driver(*version, wanted));
  });
  return LimitObservation{met, -std::strtod(version->c_str(), nullptr), *version, node.name};
}

}  // namespace

LimitCheck check_nodes(const Limit& limit, const SelectedCells& cells, const Nodes& nodes) {
  // For each host that was used, a result of that host alone: failing a shared one would blame its partners too.
  std::unordered_map<std::string, std::pair<const CellRecord*, std::string>> used;
  for (const Rounds* rounds : cells) {
    for (const CellRecord* round : *rounds) {
      const auto hosts = hosts_of(*round);
      const auto passed = std::ranges::find(round->results, Status::pass, &SuiteResult::status);
      for (const auto& host : hosts) {
        auto& own = used[host];
        if (own.first == nullptr && hosts.size() == 1 && passed != round->results.end()) own = {round, passed->suite};
      }
    }
  }
  LimitCheck check;
  for (const auto& node : nodes) {
    if (!limit.cells.empty() && !used.contains(node.host)) continue;
    if (auto observation = observe_node(limit, node)) {
      std::tie(observation->cell, observation->suite) = used[node.host];
      check.observations.push_back(std::move(*observation));
    } else {
      check.unmeasured.push_back(node.name);
    }
  }
  return check;
}

}  // namespace launchmatrix
