#include "harness/plan/step.hpp"

#include "support/error.hpp"

namespace launchmatrix {

Nodes Step::surveyed_nodes() const {
  Nodes surveyed;
  for (const auto index : nodes) {
    if (!stack->nodes[index].host.empty()) surveyed.push_back(stack->nodes[index]);
  }
  return surveyed;
}

Environment Step::environment() const {
  // `insert` keeps an existing value, so the first source wins. A user's own launch line already sets its variables.
  auto variables = launch.as_typed ? Environment() : launch.variables;
  for (const auto* more : {&command.environment, &stack->environment}) variables.insert(more->begin(), more->end());
  return variables;
}

Secrets Step::secrets(Strings program) const {
  auto known = known_secrets;
  for (const auto* variables : {&launch.variables, &command.environment, &stack->environment}) known.add(*variables);
  append(program, command.line);
  append(program, wrapper);
  known.add_command(program);
  return known;
}

Strings Step::launcher_words() const {
  auto words = command.line;
  append(words, command.extras);
  return words;
}

RankOptions Step::rank_options(const fs::path& attempt, const fs::path& mps_folder, double timeout_s) const {
  // The shim's deadline comes after the harness's timeout. It ends a rank that the harness can no longer reach.
  constexpr double deadline_margin_s = 10;
  const bool binds_gpus_itself = launch.as_typed || launch.launcher_binds_gpus;
  return {.attempt = attempt,
          .worker = launch.uses_gpus() ? stack->worker : fs::path(),
          .mask = launch.mask,
          .gpus_per_task = binds_gpus_itself ? 0 : launch.gpus_per_task,
          .whole_share = !binds_gpus_itself,
          .always_ask = launch.as_typed,
          .mps = launch.uses_gpus() ? launch.mps : Mps::any,
          .mps_folder = mps_folder,
          .own_nccl_host = launch.nccl_transport == NcclTransport::network,
          .variables = keys_of(launch.variables),
          .deadline_s = timeout_s + deadline_margin_s + (attempt.empty() ? sustain_s : 0)};
}

Strings Step::argv(const fs::path& shim, const RankOptions& options, const Strings& program) const {
  auto words = launcher_words();
  words.push_back(shim.string());
  append(words, rank_arguments(options));
  words.emplace_back("--");
  append(words, wrapper);
  append(words, program);
  return words;
}

int even_gpu_count(const Stack& stack, const NodeIndices& nodes) {
  const int first = stack.nodes[nodes.front()].gpu_count;
  return std::ranges::all_of(nodes, [&](std::size_t index) { return stack.nodes[index].gpu_count == first; }) ? first
                                                                                                              : 0;
}

Step helper_step(const Allocation& allocation, const Stack& stack, const std::string& launcher, NodeIndices nodes,
                 bool gpus, Launch::Sharing sharing) {
  const int count = static_cast<int>(nodes.size());
  Step step{.launch = {.launcher = allocation.step_launcher.empty() ? launcher : allocation.step_launcher,
                       .nodes = count,
                       .tasks = count,
                       .tasks_per_node = 1,
                       .gpus_per_node = gpus ? even_gpu_count(stack, nodes) : 0,
                       .cpu_bind = "none",
                       .memory = gpus ? Memory::device : Memory::host,
                       .sharing = sharing,
                       .launcher_binds_gpus = !allocation.step_launcher.empty()},
            .stack = &stack,
            .nodes = std::move(nodes)};
  for (const auto index : step.nodes) step.launch.hosts.push_back(stack.nodes[index].name);
  // A helper on the local machine needs no launcher.
  if (allocation.kind == Allocation::Kind::this_machine) return step;

  auto starter = step.launcher();
  if (!starter.unusable.empty()) throw InputError("cannot reach the nodes: {}.", starter.unusable);
  starter.auto_pmi = "none";
  starter.words.cpu_bind.emplace("none", Strings{});
  step.launch.cpus_per_task = starter.type == &template_launcher ? stack.nodes.front().cores : 0;
  step.command = launcher_command(step.launch, starter, allocation).value();
  return step;
}

Strings worker_command(const Step& step, const Workload& workload, const Strings& suites, double timeout_s) {
  Strings words{step.stack->worker.string(), "--suites=" + join(suites, ","), "--sizes=" + format_sizes(workload.sizes),
                fmt::format("--call-timeout={}", timeout_s / 2)};
  const Workload defaults;
  if (!step.launch.uses_gpus()) words.emplace_back("--memory=host");
  if (!workload.benchmarks.empty()) words.push_back("--benchmarks=" + join(workload.benchmarks, ","));
  if (workload.nccl_types != defaults.nccl_types) words.push_back("--nccl-types=" + join(workload.nccl_types, ","));
  if (workload.precision != defaults.precision) words.push_back(fmt::format("--precision={}", workload.precision));
  if (step.sustain_s > 0) words.push_back(fmt::format("--sustain={:.2f}", step.sustain_s));
  return words;
}

}  // namespace launchmatrix
