#include "harness/run_header.hpp"

#include <fmt/chrono.h>

#include <set>

#include "support/version.hpp"

namespace launchmatrix {

RunHeader new_run_header(const Matrix& matrix, Strings planned) {
  return {.name = matrix.name,
          .started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
          .version = launchmatrix_version,
          .rounds = matrix.repeat,
          .suites = matrix.suites,
          .planned = std::move(planned),
          .limits = matrix.limits};
}

void add_site(RunHeader& header, const Site& site, const Findings& findings) {
  header.job_id = site.allocation().job_id;
  std::set<std::string> known;
  for (const auto& node : header.nodes) known.insert(node.name);
  for (const auto& [name, stack] : site.stacks()) {
    auto record = stack.record();
    if (std::ranges::none_of(header.stacks, [&](const auto& old) {
          return old.name == record.name && old.software == record.software;
        })) {
      header.stacks.push_back(std::move(record));
    }
    std::ranges::copy_if(stack.nodes, std::back_inserter(header.nodes),
                         [&](const Node& node) { return known.insert(node.name).second; });
  }
  for (const auto& finding : findings) {
    if (!has(header.findings, finding)) header.findings.push_back(finding);
  }
}

}  // namespace launchmatrix
