#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

#include "support/files.hpp"
#include "support/process.hpp"

namespace launchmatrix {
namespace {

/// Field indices in /proc/PID/stat, counted from the field after the command's name.
enum StatField : std::size_t { state_field = 0, parent_field = 1, threads_field = 17, start_field = 19 };

/// Empty if there is no such process.
Strings stat_fields(pid_t pid) {
  std::string stat;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", pid)), stat);
  auto fields = split_words(stat.substr(stat.rfind(')') + 1));
  return fields.size() > start_field ? fields : Strings();
}

}  // namespace

std::vector<pid_t> own_children() {
  std::vector<pid_t> children;
  for (const auto& entry : fs::directory_iterator("/proc")) {
    const auto pid = parse_int(entry.path().filename().string());
    const auto fields = pid ? stat_fields(*pid) : Strings();
    if (!fields.empty() && parse_int(fields[parent_field]) == ::getpid()) children.push_back(*pid);
  }
  return children;
}

std::string process_name(pid_t pid) {
  const auto fields = stat_fields(pid);
  // A process that is stuck in a driver often shows as a zombie, but with a thread left.
  if (fields.empty() || (fields[state_field] == "Z" && fields[threads_field] == "1")) return "";
  return fmt::format("{}@{}", pid, fields[start_field]);
}

bool process_lives(const std::string& name) {
  const auto pid = parse_int(name.substr(0, name.find('@')));
  return pid && process_name(*pid) == name;
}

}  // namespace launchmatrix
