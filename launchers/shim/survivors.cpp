#include <nlohmann/json.hpp>
#include <thread>

#include "launchers/shim/modes.hpp"
#include "launchers/shim/protocol.hpp"
#include "results/store/rank_file.hpp"
#include "support/process.hpp"
#include "support/units.hpp"

namespace launchmatrix {

int report_survivors(const fs::path& attempt) {
  Strings processes;
  for (const auto& file : rank_record_files(attempt)) {
    if (file.stem().stem() != host_name()) continue;
    for (const auto& line : split(read_file(file), '\n')) {
      const auto part = nlohmann::json::parse(line, nullptr, false);
      if (part.contains("process")) processes.push_back(part.at("process"));
    }
  }
  const auto deadline = seconds_from_now(dying_s);
  while (std::ranges::any_of(processes, process_lives) && Clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  if (const auto left = std::ranges::find_if(processes, process_lives); left != processes.end())
    write_file(attempt / (host_name() + survivor_extension), left->substr(0, left->find('@')));
  return 0;
}

}  // namespace launchmatrix
