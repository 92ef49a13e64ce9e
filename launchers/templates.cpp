#include "launchers/launcher.hpp"
#include "support/error.hpp"

namespace launchmatrix {
namespace {

using Placeholders = std::map<std::string, std::string>;

Placeholders placeholders_of(const Launch& launch) {
  return {{"nodes", std::to_string(launch.nodes)},
          {"tasks", std::to_string(launch.tasks)},
          {"tasks_per_node", std::to_string(launch.tasks_per_node)},
          {"cpus_per_task", std::to_string(std::max(launch.cpus_per_task, 1))},
          {"gpus_per_node", std::to_string(launch.gpus_per_node)},
          {"gpus_per_task", std::to_string(launch.gpus_per_task)},
          {"hosts", join(launch.hosts, ",")},
          {"name", ""},
          {"value", ""}};
}

/// Fills in the placeholders in one pass, so that braces in a value stay as they are.
std::string fill_word(const std::string& word, const Placeholders& values) {
  std::string filled;
  for (std::size_t at = 0; at < word.size();) {
    const auto close = word[at] == '{' && (at == 0 || word[at - 1] != '$') ? word.find('}', at) : std::string::npos;
    if (close == std::string::npos) {
      filled += word[at++];
      continue;
    }
    const auto name = word.substr(at + 1, close - at - 1);
    if (!values.contains(name))
      throw InputError("unknown placeholder {{{}}}. {}", name, suggest(name, keys_of(values)));
    filled += values.at(name);
    at = close + 1;
  }
  return filled;
}

void append_filled(Strings& to, const Strings& words, const Placeholders& values) {
  for (const auto& word : words) to.push_back(fill_word(word, values));
}

CommandOrReason template_command(const Launch& launch, const Launcher& launcher, const Allocation& allocation) {
  const auto& words = launcher.words;
  auto values = placeholders_of(launch);
  Command command;
  const auto& brokers = allocation.brokers;
  if (launch.is_helper() && !words.helper.empty() &&
      std::ranges::all_of(launch.hosts, [&](const auto& host) { return has(brokers, host); })) {
    const auto rank_of = [&](const auto& host) {
      return std::to_string(std::ranges::find(brokers, host) - brokers.begin());
    };
    values["host_numbers"] = join(list_of(launch.hosts, rank_of), ",");
    append_filled(command.line, words.helper, values);
    return command;
  }
  if (words.runs_one_at_a_time && has_private_mps(launch) && allocation.kind != Allocation::Kind::this_machine)
    return std::unexpected(fmt::format("{} cannot keep MPS daemons beside a launch; use `mps: site`", launch.launcher));
  append_filled(command.line, words.command, values);
  command.line.front() = launcher.program;
  append_filled(command.line, launch.gpus_per_task != 0 ? words.gpus_per_task : words.all_gpus, values);
  if (const auto binding = words.cpu_bind.find(launch.cpu_bind); binding != words.cpu_bind.end()) {
    append_filled(command.line, binding->second, values);
  } else if (!launch.binds_to(CpuBind::unstated)) {
    return std::unexpected(fmt::format("{} has no words for cpu_bind: {}", launch.launcher, launch.cpu_bind));
  }
  for (const auto& [name, value] : launch.variables) {
    values["name"] = name;
    values["value"] = value;
    append_filled(command.line, words.env, values);
  }
  if (allocation.kind != Allocation::Kind::this_machine) append_filled(command.extras, words.hosts, values);
  return command;
}

}  // namespace

const std::map<std::string, LauncherTemplate>& built_in_templates() {
  static const std::map<std::string, LauncherTemplate> templates{
      {"aprun",
       {.command = {"aprun", "-n", "{tasks}", "-N", "{tasks_per_node}", "-d", "{cpus_per_task}"},
        .cpu_bind = {{"none", {"-cc", "none"}}, {"cores", {"-cc", "depth"}}},
        .site_mps_variable = "CRAY_CUDA_MPS",
        .runs_one_at_a_time = true}},
      {"pals",
       {.command = {"mpiexec", "-n", "{tasks}", "--ppn", "{tasks_per_node}", "--depth={cpus_per_task}"},
        .cpu_bind = {{"none", {"--cpu-bind", "none"}}, {"cores", {"--cpu-bind", "depth"}}},
        .hosts = {"--hosts", "{hosts}"}}},
      // Without gpu-affinity=off, Flux hides every GPU from a job that did not ask for one.
      {"flux",
       {.command = {"flux", "run", "-N", "{nodes}", "-n", "{tasks}", "-c", "{cpus_per_task}"},
        .cpu_bind = {{"none", {"-o", "cpu-affinity=off"}}, {"cores", {"-o", "cpu-affinity=per-task"}}},
        .hosts = {"--requires=host:{hosts}"},
        .gpus_per_task = {"-g", "{gpus_per_task}", "-o", "gpu-affinity=per-task"},
        .all_gpus = {"-o", "gpu-affinity=off"},
        .helper = {"flux", "exec", "-r", "{host_numbers}"}}},
      // One resource set for each node.
      {"jsrun",
       {.command = {"jsrun", "-n", "{nodes}", "-r", "1", "-a", "{tasks_per_node}", "-c", "ALL_CPUS", "-g", "ALL_GPUS"},
        .cpu_bind = {{"none", {"-b", "none"}}, {"cores", {"-b", "packed:{cpus_per_task}"}}},
        .runs_one_at_a_time = true}},
  };
  return templates;
}

void check_placeholders(const std::string& word) { fill_word(word, placeholders_of({})); }

const LauncherType template_launcher{"", template_command};

}  // namespace launchmatrix
