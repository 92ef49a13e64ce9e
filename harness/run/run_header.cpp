#include <fmt/chrono.h>

#include <boost/crc.hpp>
#include <fstream>
#include <set>

#include "harness/run/site_survey.hpp"
#include "support/version.hpp"

namespace launchmatrix {
namespace {

/// Adds `input` to the checksum. A data set can be terabytes, so only a file's size and first bytes count, and only the
/// names and sizes of a folder's entries.
void add_input(boost::crc_32_type& checksum, const fs::path& input) {
  constexpr std::size_t max_bytes_read = std::size_t{16} << 20U;
  std::error_code unreadable;
  std::set<std::string> entries{std::to_string(fs::file_size(input, unreadable))};
  for (const auto& entry : fs::directory_iterator(input, unreadable))
    entries.insert(fmt::format("{} {}", entry.path().filename().string(), entry.file_size(unreadable)));
  auto text = join({entries.begin(), entries.end()}, "\n");
  if (fs::is_regular_file(input, unreadable)) {
    std::string start(std::min<std::size_t>(fs::file_size(input), max_bytes_read), '\0');
    std::ifstream(input, std::ios::binary).read(start.data(), std::ssize(start));
    text += start;
  }
  checksum.process_bytes(text.data(), text.size());
}

}  // namespace

RunHeader new_run_header(const Matrix& matrix, Strings planned) {
  RunHeader header{.name = matrix.name,
                   .started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
                   .version = launchmatrix_version,
                   .rounds = matrix.repeat,
                   .suites = matrix.suites,
                   .planned = std::move(planned),
                   .limits = matrix.limits};
  for (const auto& program : matrix.programs) {
    boost::crc_32_type checksum;
    for (const auto& input : program.inputs) add_input(checksum, input);
    if (!program.inputs.empty()) header.inputs[program.name] = fmt::format("{:08x}", checksum.checksum());
  }
  for (const auto& entry : matrix.expect) append(header.expected_causes, entry.causes);
  return header;
}

void add_site(RunHeader& header, const Site& site, const Findings& findings) {
  header.job_id = site.allocation().job_id;
  header.partition = site.allocation().partition;
  auto known = list_of<std::set<std::string>>(header.nodes, &Node::name);
  for (const auto& [name, stack] : site.stacks()) {
    auto record = stack.record();
    const auto is_same = [&](const auto& old) { return old.name == record.name && old.software == record.software; };
    if (std::ranges::none_of(header.stacks, is_same)) header.stacks.push_back(std::move(record));
    std::ranges::copy_if(stack.nodes, std::back_inserter(header.nodes),
                         [&](const Node& node) { return known.insert(node.name).second; });
  }
  for (const auto& finding : findings) {
    if (!has(header.findings, finding)) header.findings.push_back(finding);
  }
}

}  // namespace launchmatrix
