#include "harness/execution/node_survey.hpp"

#include <future>
#include <numeric>
#include <ranges>

#include "harness/execution/attempt.hpp"
#include "harness/judge/blame.hpp"
#include "launchers/node/survey.hpp"
#include "results/store/run_folder.hpp"
#include "support/error.hpp"
#include "support/interrupt.hpp"

namespace launchmatrix {
namespace {

/// Without persistence mode, the driver can take minutes to initialize a node's GPUs.
constexpr double waking_s = 150;
/// Once half of the nodes have answered, the others get this much longer before they are asked one by one.
constexpr double straggler_wait_s = 2;
/// A node that is asked alone gets this multiple of the time that half of the nodes took.
constexpr double straggler_time_factor = 3;

struct SurveyAnswer {
  std::map<std::size_t, Node> nodes;  ///< by their index in the stack
  Findings trouble;                   ///< why some nodes did not answer
  double half_s = 0;                  ///< the time until half of the nodes had answered; zero if fewer did
};

/// Surveys the nodes of `helper` in one launch.
SurveyAnswer ask_nodes(const LaunchContext& context, const Step& helper, double timeout_s) {
  const AttemptFolder attempt(context);
  auto options = helper.rank_options(attempt.path, "", 0);
  options.worker = helper.stack->worker;
  auto argv = helper_argv(context.site, helper, "survey", options);
  if (helper.launch.uses_gpus()) argv.emplace_back("--gpus");

  SurveyAnswer answer;
  LaunchLog log("");
  const auto start = Clock::now();
  SupervisedProcess survey(context.site.shim(), Spawn{argv, helper.environment()});
  LaunchContext with_timeout = context;
  with_timeout.timeout_s = timeout_s;
  Watch watch;
  while (helper.nodes.size() > 1 && answer.half_s == 0) {
    survey.pump(log, std::min(seconds_from_now(0.25), context.stop_at));
    const double waited_s = seconds_since(start);
    if (2 * hosts_marked(attempt.path, ".node").size() >= helper.nodes.size()) answer.half_s = waited_s;
    watch.first_timeout_s = answer.half_s > 0 ? waited_s + straggler_wait_s : timeout_s - waited_s;
    if (survey.ended() || waited_s >= timeout_s || Clock::now() >= context.stop_at) break;
  }
  const auto outcome = watch_command(with_timeout, survey, log, watch);
  attempt.throw_if_full(log);
  const auto all_answered = [&] { return hosts_marked(attempt.path, ".node").size() >= helper.nodes.size(); };
  // Only the batch system's own launcher is sure to have run on every node if it reports success.
  if (outcome.status == 0 && outcome.timed_out_after_s == 0 && !wait_for_files(context, all_answered) &&
      helper.launch.launcher_binds_gpus && helper.nodes.size() == 1 && !outcome.launcher_complained())
    throw Interrupted(fmt::format("what {} wrote in {} is not visible here (records-late)", helper.launch.hosts.front(),
                                  context.folder.string()));
  if (log.head().contains(folder_unseen_text))
    answer.trouble = {make_finding("runs-folder-not-shared", std::string(trim(log.head())))};

  std::map<std::string, std::size_t> indices;
  for (const auto& [position, index] : std::views::enumerate(helper.nodes)) {
    indices.emplace(helper.stack->nodes[index].name, index);
    if (context.site.allocation().step_launcher.empty()) indices.emplace(std::to_string(position), index);
  }
  for (const auto& host : hosts_marked(attempt.path, ".node")) {
    Node found = read_node_file(node_file(attempt.path, host));
    if (const auto index = indices.find(found.name); index != indices.end())
      answer.nodes[index->second] = std::move(found);
  }
  if (answer.trouble.empty() && answer.nodes.size() < helper.nodes.size())
    answer.trouble = blame(helper.launch, outcome, "");
  return answer;
}

void keep_answer(const Allocation& allocation, Stack& stack, SurveyAnswer& answer) {
  for (auto& [index, found] : answer.nodes) {
    Node& node = stack.nodes[index];
    found.name = node.name;
    found.shared = allocation.nodes[index].shared;
    if (!allocation.grants_cpus) limit_to_slots(found, allocation.nodes[index].cores);
    if (allocation.grants_cpus) std::tie(found.cpus, found.cores) = std::tie(node.cpus, node.cores);
    if (allocation.manages_gpus) found.gpu_count = node.gpu_count;
    // Without device cgroups, a job that holds no GPU sees those of other jobs.
    if (found.gpu_count == 0) found.worker.gpus.clear();
    node = std::move(found);
  }
}

/// Surveys each node of `silent` in its own launch, since a launcher gives up on all nodes when one does not answer.
void ask_one_by_one(const LaunchContext& context, Stack& stack, const std::string& launcher, bool gpus,
                    const NodeIndices& silent, double timeout_s) {
  const Allocation& allocation = context.site.allocation();
  const auto at_once = room_for_launches(silent.size());
  for (std::size_t first = 0; first < silent.size(); first += at_once) {
    std::map<std::size_t, std::future<SurveyAnswer>> asked;
    for (auto i = first; i < std::min(first + at_once, silent.size()); ++i) {
      asked[silent[i]] = std::async(std::launch::async, ask_nodes, std::cref(context),
                                    helper_step(allocation, stack, launcher, {silent[i]}, gpus), timeout_s);
    }
    for (const auto& [index, future] : asked) future.wait();
    for (auto& [index, future] : asked) {
      auto answer = future.get();
      if (answer.nodes.empty()) stack.trouble[stack.nodes[index].name] = answer.trouble;
      keep_answer(allocation, stack, answer);
    }
  }
}

/// Slurm before 23.11 may give an overlapping step only the GPUs beside the job's cores, so those nodes are asked
/// again.
void ask_without_overlap(const LaunchContext& context, Stack& stack, const std::string& launcher, double timeout_s) {
  const Allocation& allocation = context.site.allocation();
  for (std::size_t index = 0; index < stack.nodes.size(); ++index) {
    if (!allocation.manages_gpus || !has_short_mask(stack.nodes[index])) continue;
    stack.short_when_overlapping.insert(stack.nodes[index].name);
    auto answer = ask_nodes(
        context, helper_step(allocation, stack, launcher, {index}, true, Launch::Sharing::helper_alone), timeout_s);
    keep_answer(allocation, stack, answer);
  }
}

}  // namespace

void survey_nodes(const LaunchContext& context, Stack& stack, const std::string& launcher, bool gpus) {
  if (std::exchange(stack.surveyed, true)) return;
  const Allocation& allocation = context.site.allocation();
  NodeIndices nodes(stack.nodes.size());
  std::iota(nodes.begin(), nodes.end(), 0);
  make_runs_folder(context.folder);
  const double longest_s = std::max(context.timeout_s, waking_s);
  auto answer = ask_nodes(context, helper_step(allocation, stack, launcher, nodes, gpus), longest_s);
  keep_answer(allocation, stack, answer);
  std::erase_if(nodes, [&](std::size_t index) { return answer.nodes.contains(index); });
  if (!nodes.empty()) wait_for_batch_system(context);
  if (stack.nodes.size() == 1 || (allocation.step_launcher.empty() && !stack.launchers.at(launcher).picks_hosts())) {
    for (const auto index : nodes) stack.trouble[stack.nodes[index].name] = answer.trouble;
  } else if (!nodes.empty()) {
    ask_one_by_one(context, stack, launcher, gpus, nodes,
                   answer.half_s > 0 ? std::max(context.timeout_s, straggler_time_factor * answer.half_s) : longest_s);
    wait_for_batch_system(context);
  }
  if (gpus) ask_without_overlap(context, stack, launcher, longest_s);

  // If half of the nodes cannot see the runs folder, the folder is wrong. If fewer cannot, those nodes are faulty.
  const auto lacks_folder = [](const auto& entry) { return has_cause(entry.second, "runs-folder-not-shared"); };
  if (const auto count = std::ranges::count_if(stack.trouble, lacks_folder); 2 * count >= std::ssize(stack.nodes)) {
    throw InputError("{}\nChoose a folder on a file system that all nodes share, with --runs (runs-folder-not-shared).",
                     std::ranges::find_if(stack.trouble, lacks_folder)->second.front().evidence);
  }
}

}  // namespace launchmatrix
