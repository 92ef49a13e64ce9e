#include "harness/plan/scripts.hpp"

#include <fmt/format.h>

#include "harness/execution/private_mps.hpp"
#include "launchers/batch/batch_system.hpp"

namespace launchmatrix {
namespace {

std::string export_lines(const Environment& variables, const Secrets& secrets) {
  std::string text;
  for (const auto& [name, value] : variables) {
    const bool is_secret = looks_secret(name) || secrets.hide(value) != value;
    text += fmt::format("export {}={}\n", name, is_secret ? "${" + name + ":?}" : shell_quote(value));
  }
  return text;
}

std::string setup_lines(const Stack& stack) {
  return stack.definition.setup.empty()
             ? ""
             : Secrets(stack.environment).shell_lines(join(stack.definition.setup, "\n")) + "\n";
}

constexpr const char* own_gpus_line =
    R"sh(IFS=, read -ra gpus <<<"${CUDA_VISIBLE_DEVICES:-$(nvidia-smi --query-gpu=index --format=csv,noheader | paste -sd,)}")sh";
constexpr const char* own_instances_line =
    R"sh(IFS=, read -ra gpus <<<"${CUDA_VISIBLE_DEVICES:-$(nvidia-smi -L | grep -o 'MIG-[0-9a-f-]*' | paste -sd,)}")sh";
constexpr const char* uuids_line =
    R"sh(uuids() { nvidia-smi --query-gpu=uuid --format=csv,noheader -i "$1" | paste -sd,; })sh";

/// Sets `rank` as the shim did: from the launcher's `variable` or, without one, by the first number that no other rank
/// of the node has taken.
std::string local_rank_lines(const std::string& variable) {
  if (!variable.empty()) return fmt::format("  rank=${{{}:?}}\n", variable);
  return "  rank=0\n"
         "  until mkdir \"$numbers/$(hostname).$rank\" 2>/dev/null; do [[ -w $numbers ]] || exit; rank=$((rank + 1)); "
         "done\n";
}

/// The body of a shell function that gives each local rank of `job` the GPUs that it had, and starts the program.
std::string placing_lines(const Launch& launch, const std::vector<Rank>& ranks, int job,
                          const std::string& local_rank_variable) {
  // An MPS server numbers its GPUs anew, so masks under MPS hold UUIDs.
  const bool on_mig = !ranks.empty() && is_mig_instance(ranks.front().gpu);
  const bool by_uuid = launch.uses_gpus() && launch.mps != Mps::off && !on_mig;
  const bool masks = launch.uses_gpus() && (on_mig || launch.mask != "inherit" || by_uuid ||
                                            (launch.gpus_per_task != 0 && !launch.launcher_binds_gpus));
  if (!masks && launch.nccl_transport != NcclTransport::network) return "";
  auto text = local_rank_lines(local_rank_variable);
  if (masks) {
    std::map<int, std::string> by_local_rank;
    for (const auto& rank : ranks) {
      if (rank.job != job) continue;
      Strings entries;
      for (const auto& gpu : rank.gpus) {
        const auto entry =
            fmt::format("${{gpus[{}]}}", std::ranges::find(rank.granted, gpu.uuid) - rank.granted.begin());
        entries.push_back(by_uuid ? "$(uuids " + entry + ")" : entry);
      }
      by_local_rank.emplace(rank.local_rank, '"' + join(entries, ",") + '"');
    }
    Strings table;
    for (const auto& [local_rank, mask] : by_local_rank) table.push_back(mask);
    text += fmt::format("  {}\n{}  masks=({})\n  export CUDA_VISIBLE_DEVICES=${{masks[rank]}}\n",
                        on_mig ? own_instances_line : own_gpus_line, by_uuid ? fmt::format("  {}\n", uuids_line) : "",
                        join(table, " "));
  }
  if (has_private_mps(launch))
    text += fmt::format("  export CUDA_MPS_PIPE_DIRECTORY=$mps-$(hostname){}\n",
                        launch.mps == Mps::per_gpu ? "/${CUDA_VISIBLE_DEVICES:0:17}" : "");
  if (launch.nccl_transport == NcclTransport::network) {
    for (const auto& [name, value] : nccl_network_variables("$(hostname)-$rank"))
      text += fmt::format("  export {}={}\n", name, value);
  }
  return text + "  exec \"$@\"\n";
}

std::string mps_lines(const Allocation& allocation, const Step& step) {
  if (!has_private_mps(step.launch)) return "";
  const auto each_daemon =
      step.launch.mps == Mps::on
          ? std::string("  daemon \"$mps-$(hostname)\"\n")
          : fmt::format(
                "  {}\n  {}\n  for gpu in \"${{gpus[@]}}\"; do\n    uuid=$(uuids \"$gpu\")\n"
                "    CUDA_VISIBLE_DEVICES=$uuid daemon \"$mps-$(hostname)/${{uuid:0:17}}\"\n  done\n",
                own_gpus_line, uuids_line);
  // One node's daemon needs no launcher, if the script runs on that node.
  const auto helper = helper_step(allocation, *step.stack, step.launch.launcher, step.nodes, true);
  const auto starter = allocation.kind == Allocation::Kind::host_list ? helper.launcher_words()
                       : step.launch.nodes == 1                       ? Strings()
                                                                      : helper.command.line;
  return fmt::format(
      "\n# Private MPS daemons, which stop when this script ends.\n"
      "export mps=/tmp/mps-$UID-$$\n"
      "keep_mps() {{\n"
      "  daemon() {{ CUDA_MPS_PIPE_DIRECTORY=$1 CUDA_MPS_LOG_DIRECTORY=$1 sh -c 'mkdir -p \"$0\"; "
      "nvidia-cuda-mps-control -d' \"$1\" || echo failed; pipes+=(\"$1\"); }}\n"
      "  mkdir -m 700 \"$mps-$(hostname)\" || {{ echo failed; exit 1; }}\n"
      "{}"
      "  echo ready; cat\n"
      "  for pipe in \"${{pipes[@]}}\"; do echo quit | CUDA_MPS_PIPE_DIRECTORY=$pipe nvidia-cuda-mps-control; done\n"
      "  rm -r \"$mps-$(hostname)\"\n"
      "}}\n"
      "coproc keeper {{ {}bash -c \"$(declare -f keep_mps); keep_mps\"; }}\n"
      "trap 'exec {{keeper[1]}}>&-; wait' EXIT\n"
      "for _ in $(seq {}); do read -r word <&\"${{keeper[0]}}\" && [[ $word == ready ]] || exit; done\n",
      each_daemon,
      starter.empty() ? "" : shell_join(starter) + (helper.launcher().needs_x_option() ? " -x mps --stdin all " : " "),
      step.launch.nodes);
}

}  // namespace

std::string repeat_script(const Site& site, const Step& step, const Strings& program, double timeout_s,
                          const SiteProgram* own) {
  auto text =
      "#!/usr/bin/env bash\n# Repeats one launch. It needs the same nodes, and prints the worker's own report.\n" +
      setup_lines(*step.stack);
  auto cleared = step.stack->cleared;
  std::erase(cleared, mask_variable);  // without node records, only this keeps ranks on the job's GPUs
  if (!cleared.empty()) text += "unset " + shell_join(cleared) + "\n";

  if (own != nullptr) {
    text += "cd \"$(mktemp -d ./repeat-XXXXXX)\" || exit\n";
    for (const auto& input : own->inputs) text += fmt::format("ln -s {} .\n", shell_quote(input.string()));
  }

  const auto mps_folder = new_mps_folder();
  const auto keeper = keeper_command(site, step, "", mps_folder);
  if (!keeper.empty()) {
    text += fmt::format(
        "coproc mps {{ {}; }}\ntrap 'exec {{mps[1]}}>&-; wait' EXIT\ngrep -m {} {} <&\"${{mps[0]}}\" || exit\n",
        shell_join(keeper), step.nodes.size(), shell_quote(mps_ready_line));
  }
  const Secrets secrets = step.secrets(program);
  text += export_lines(step.command.environment, secrets);
  if (!step.launch.as_typed) text += export_lines(step.launch.variables, secrets);
  return text +
         secrets.shell_words(
             step.argv(site.shim(), step.rank_options("", keeper.empty() ? "" : mps_folder, timeout_s), program)) +
         "\n";
}

std::string job_script(const Allocation& allocation, const std::vector<Step>& steps, const std::vector<Rank>& ranks,
                       const std::string& local_rank_variable) {
  const Step& first = steps.front();
  std::string text = "#!/bin/bash\n";
  int tasks = 0;
  for (const auto& step : steps) tasks += step.launch.tasks_per_node;
  const Node& node = first.stack->nodes[first.nodes.front()];
  text += batch_system_of(allocation)
              .script_directives({first.launch.nodes, node.cpus,
                                  allocation.manages_gpus && first.launch.uses_gpus() ? node.gpu_count : 0},
                                 tasks);
  text += setup_lines(*first.stack) + mps_lines(allocation, first);

  for (std::size_t job = 0; job < steps.size(); ++job) {
    const Step& step = steps[job];
    const Secrets secrets = step.secrets();
    // Over a host list there is no batch job to supply the nodes, so the launch line must name the hosts.
    auto line =
        secrets.shell_words(allocation.kind == Allocation::Kind::host_list ? step.launcher_words() : step.command.line);
    text += (steps.size() > 1 ? "(\n" : "") + export_lines(step.launch.variables, secrets);
    if (step.launch.uses_gpus() && step.launch.mps == Mps::off) {
      text += fmt::format("export {}={}  # keeps a site's MPS daemon from taking the ranks\n", mps_pipe_variable,
                          no_mps_folder);
      if (step.launcher().needs_x_option()) line += fmt::format(" -x {}", mps_pipe_variable);
    }
    if (has_private_mps(step.launch) && step.launcher().needs_x_option()) line += " -x mps";
    const auto body =
        placing_lines(step.launch, ranks, steps.size() > 1 ? static_cast<int>(job) + 1 : 0, local_rank_variable);
    const bool counts_ranks = !body.empty() && local_rank_variable.empty();
    if (counts_ranks) text += "numbers=$(mktemp -d \"$PWD/.ranks-XXXXXX\")  # where the ranks number themselves\n";
    if (!body.empty()) {
      text += "place() {\n" + body + "}\n";
      line += fmt::format(R"sh( bash -c "$(declare -f place); {}place \"\$@\"" -)sh",
                          counts_ranks ? "$(declare -p numbers); " : "");
    }
    text += fmt::format("{} {}\"${{@:-./your_program}}\"{}{}\n", line,
                        step.wrapper.empty() ? "" : secrets.shell_words(step.wrapper) + " ",
                        counts_ranks ? "\nstatus=$?; rm -r \"$numbers\"; exit $status" : "",
                        steps.size() > 1 ? "\n) & jobs+=($!)" : "");
  }
  return steps.size() > 1 ? text + "for job in \"${jobs[@]}\"; do wait \"$job\" || failed=1; done\nexit ${failed:-0}\n"
                          : text;
}

}  // namespace launchmatrix
