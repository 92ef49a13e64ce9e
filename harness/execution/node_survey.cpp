#include "harness/execution/node_survey.hpp"

#include <future>
#include <numeric>

#include "harness/judge/blame.hpp"
#include "launchers/node/survey.hpp"
#include "results/store/run_folder.hpp"
#include "support/error.hpp"
#include "support/interrupt.hpp"

namespace launchmatrix {
namespace {

/// A driver that is not persistent can take minutes to wake a node's GPUs.
constexpr double waking_s = 150;

struct SurveyAnswer {
  std::map<std::size_t, Node> nodes;  ///< by their place in the stack
  Findings trouble;                   ///< why some are missing
  double half_s = 0;                  ///< how long it took half of them to answer; zero if they did not
};

std::vector<fs::path> node_files(const fs::path& folder) {
  std::vector<fs::path> files;
  std::ranges::copy_if(fs::directory_iterator(folder), std::back_inserter(files),
                       [](const fs::path& file) { return file.extension() == ".node"; });
  return files;
}

/// One launch of `helper`. Once half of several nodes have answered, it does not wait long for the others.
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
  while (helper.nodes.size() > 1 && answer.half_s == 0) {
    survey.pump(log, std::min(seconds_from_now(0.25), context.stop_at));
    const double waited_s = seconds_since(start);
    if (2 * node_files(attempt.path).size() >= helper.nodes.size()) answer.half_s = waited_s;
    with_timeout.timeout_s = answer.half_s > 0 ? waited_s + 2 : timeout_s - waited_s;
    if (survey.ended() || waited_s >= timeout_s || Clock::now() >= context.stop_at) break;
  }
  const auto outcome = watch_command(with_timeout, survey, log);
  attempt.throw_if_full(log);
  if (log.head().contains(folder_unseen_text))
    answer.trouble = {make_finding("runs-folder-not-shared", std::string(trim(log.head())))};

  std::map<std::string, std::size_t> indices;
  for (const auto index : helper.nodes) {
    const bool by_name = !context.site.allocation().step_launcher.empty();
    indices.emplace(by_name ? helper.stack->nodes[index].name : std::to_string(indices.size()), index);
  }
  for (const auto& file : node_files(attempt.path)) {
    Node found = read_node_file(file);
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
    found.shared = node.shared;
    if (allocation.grants_cpus) std::tie(found.cpus, found.cores) = std::tie(node.cpus, node.cores);
    if (allocation.manages_gpus) found.gpu_count = node.gpu_count;
    // Without device cgroups, a job that holds no GPU sees those of other jobs.
    if (found.gpu_count == 0) found.worker.gpus.clear();
    node = std::move(found);
  }
}

/// Launchers give up on all nodes when one does not answer, so each of `silent` gets a launch of its own.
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
  if (nodes.empty()) return;

  throw_if_job_ended(context.site);
  if (stack.nodes.size() == 1 || (allocation.step_launcher.empty() && !stack.launchers.at(launcher).picks_hosts())) {
    for (const auto index : nodes) stack.trouble[stack.nodes[index].name] = answer.trouble;
  } else {
    ask_one_by_one(context, stack, launcher, gpus, nodes,
                   answer.half_s > 0 ? std::max(context.timeout_s, 3 * answer.half_s) : longest_s);
    throw_if_job_ended(context.site);
  }
  // On a few nodes of many, a lost mount is their own fault.
  const auto is_blind = [](const auto& entry) { return has_cause(entry.second, "runs-folder-not-shared"); };
  if (const auto blind = std::ranges::count_if(stack.trouble, is_blind); 2 * blind >= std::ssize(stack.nodes)) {
    throw InputError("{}\nChoose a folder on a file system that all nodes share, with --runs (runs-folder-not-shared).",
                     std::ranges::find_if(stack.trouble, is_blind)->second.front().evidence);
  }
}

}  // namespace launchmatrix
