#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "harness/check/job_script/job_script.hpp"
#include "harness/check/shell/unknown_text.hpp"
#include "results/store/json.hpp"
#include "support/text.hpp"

namespace launchmatrix {
namespace {

std::vector<ScriptLaunch> launches_by_line(const JobScript& script) {
  auto launches = script.launches;
  append(launches, script.partly_known);
  std::ranges::stable_sort(launches, {}, &ScriptLaunch::line);
  return launches;
}

bool is_checkable(const ScriptLaunch& launch) { return !launch.launch.launcher.empty(); }

nlohmann::json count_or_null(int count) { return count > 0 ? nlohmann::json(count) : nlohmann::json(); }

nlohmann::json text_or_null(const std::string& text) {
  return is_known(text) ? nlohmann::json(text) : nlohmann::json();
}

nlohmann::json script_mask_json(const LaunchLine& line) {
  if (join(line.program, " ").contains(fmt::format("{}=", mask_variable))) return nullptr;
  return text_or_null(lookup(line.asked.variables, mask_variable).value_or("inherit"));
}

/// Variables are listed without their values, since scripts export tokens too.
nlohmann::json script_launch_json(const ScriptLaunch& launch) {
  const auto& asked = launch.launch.asked;
  return {{"line", launch.line},
          {"command", launch.text},
          {"checkable", is_checkable(launch)},
          {"group", launch.group},
          {"launcher", asked.launcher},
          {"nodes", count_or_null(asked.nodes)},
          {"tasks", count_or_null(asked.tasks)},
          {"tasks_per_node", count_or_null(asked.tasks_per_node)},
          {"cpus_per_task", count_or_null(asked.cpus_per_task)},
          {"gpus_per_task", asked.gpus_per_task == 0 ? "all" : count_or_null(asked.gpus_per_task)},
          {"gpus_per_node", count_or_null(asked.gpus_per_node)},
          {"gpu_bind", text_or_null(asked.gpu_bind)},
          {"cpu_bind", text_or_null(asked.cpu_bind)},
          {"pmi", text_or_null(asked.pmi)},
          {"mask", script_mask_json(launch.launch)},
          {"program", launch.launch.program},
          {"exported", keys_of(launch.exported)},
          {"unset", launch.unset}};
}

std::string describe_script_launch(const ScriptLaunch& launch, const std::vector<ScriptLaunch>& all) {
  const auto fields = script_launch_json(launch);
  Strings facts;
  for (const std::string key : {"nodes", "tasks", "tasks_per_node", "cpus_per_task", "gpus_per_task", "gpus_per_node",
                                "gpu_bind", "cpu_bind", "pmi", "mask"}) {
    const auto& value = fields.at(key);
    if (!value.is_null()) facts.push_back(key + "=" + (value.is_string() ? value.get<std::string>() : value.dump()));
  }
  Strings beside;
  for (const auto& other : all) {
    if (&other != &launch && other.group == launch.group) beside.push_back(std::to_string(other.line));
  }

  std::vector<Strings> rows = {{"Asks for:", join(facts, " ")}};
  if (!launch.exported.empty()) rows.push_back({"Exported:", join(keys_of(launch.exported), " ")});
  if (!launch.unset.empty()) rows.push_back({"Unset:", join(launch.unset, " ")});
  if (!beside.empty()) rows.push_back({"Runs beside:", "line " + join(beside, ", line ")});
  if (is_checkable(launch)) {
    rows.push_back({"Checked as:", shell_join(checked_words(launch.launch)) + " WORKER"});
  } else {
    rows.push_back({"Not checked:", "a part of it is unresolved"});
  }
  return fmt::format("\nLine {}: {}\n{}", launch.line, launch.text, format_table(rows, "  "));
}

}  // namespace

std::string describe_script(const JobScript& script) {
  std::string text;
  if (const auto options = options_for_check(script); !options.empty()) text += "Job:    " + shell_join(options) + "\n";
  for (const auto& command : script.setup) text += "Set-up: " + command + "\n";
  const auto launches = launches_by_line(script);
  for (const auto& launch : launches) text += describe_script_launch(launch, launches);
  if (launches.empty()) text += "\nNo launch could be read from this script.\n";

  if (!script.unresolved.empty()) text += "\nUnresolved:\n";
  for (const auto& entry : script.unresolved) {
    text += fmt::format("  Line {}: {}\n{}", entry.line, entry.text, wrap_text(entry.reason, "    "));
  }
  for (const auto& warning : script.warnings) {
    text += fmt::format("\n{}:\n{}", warning.severity == Severity::note ? "Note" : "Warning",
                        format_finding(warning, "  "));
  }
  return text.substr(text.starts_with('\n') ? 1 : 0);
}

nlohmann::json script_json(const JobScript& script) {
  auto launches = nlohmann::json::array();
  for (const auto& launch : launches_by_line(script)) launches.push_back(script_launch_json(launch));
  auto unresolved = nlohmann::json::array();
  for (const auto& entry : script.unresolved) {
    unresolved.push_back(
        {{"line", entry.line}, {"text", entry.text}, {"reason", entry.reason}, {"hides_launch", entry.hides_launch}});
  }
  return {{"scheduler", script.scheduler.empty() ? nlohmann::json() : nlohmann::json(script.scheduler)},
          {"sbatch_options", script.sbatch_options},
          {"setup", script.setup},
          {"launches", launches},
          {"unresolved", unresolved},
          {"warnings", script.warnings}};
}

}  // namespace launchmatrix
