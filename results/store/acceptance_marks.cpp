#include "results/store/acceptance_marks.hpp"

#include <fmt/chrono.h>

namespace launchmatrix {

const std::string& Accepted::time_for(const CellSuite& part) const {
  const auto found = parts.find(part);
  return found == parts.end() ? whole : std::max(whole, found->second);
}

std::string iso_time(std::chrono::system_clock::time_point time) {
  return fmt::format("{:%FT%T}.{:06}Z", fmt::gmtime(std::chrono::system_clock::to_time_t(time)),
                     time.time_since_epoch() / std::chrono::microseconds(1) % 1'000'000);
}

void accept_run(const RunFolder& folder, const std::set<CellSuite>& parts) {
  const auto now = iso_time(std::chrono::system_clock::now());
  if (parts.empty()) return replace_file(folder.path() / accepted_file, now + '\n');
  auto all = read_accepted(folder).parts;
  for (const auto& part : parts) all[part] = now;
  std::string text;
  for (const auto& [part, time] : all) text += fmt::format("{}\t{}\t{}\n", time, part.first, part.second);
  replace_file(folder.path() / accepted_parts_file, text);
}

Accepted read_accepted(const RunFolder& folder) {
  const auto text_of = [&](const char* name) {
    return fs::exists(folder.path() / name) ? read_file(folder.path() / name) : "";
  };
  Accepted accepted{text_of(accepted_file)};
  for (const auto& line : split(text_of(accepted_parts_file), '\n')) {
    if (const auto fields = split(line, '\t'); fields.size() == 3) accepted.parts[{fields[1], fields[2]}] = fields[0];
  }
  return accepted;
}

}  // namespace launchmatrix
