#include "harness/execution/node_survey.hpp"

#include <future>
#include <numeric>

#include "harness/execution/interrupt.hpp"
#include "harness/verdict/blame.hpp"
#include "launchers/survey.hpp"
#include "results/run_folder.hpp"
#include "support/error.hpp"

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
SurveyAnswer ask_nodes(const Venue& venue, const Step& helper, double timeout_s) {
  const AttemptFolder attempt(venue);
  auto options = helper.rank_options(attempt.path, "", 0);
  options.worker = helper.stack->worker;
  auto argv = helper_argv(venue.site, helper, "survey", options);
  if (helper.launch.uses_gpus()) argv.emplace_back("--gpus");

  SurveyAnswer answer;
  LaunchLog log("");
  const auto start = Clock::now();
  Warded survey(venue.site.shim(), Spawn{argv, helper.environment()});
  Venue patient = venue;
  patient.timeout_s = timeout_s;
  while (helper.nodes.size() > 1 && answer.half_s == 0) {
    survey.pump(log, std::min(seconds_from_now(0.25), venue.stop_at));
    const double waited_s = seconds_since(start);
    if (2 * node_files(attempt.path).size() >= helper.nodes.size()) answer.half_s = waited_s;
    patient.timeout_s = answer.half_s > 0 ? waited_s + 2 : timeout_s - waited_s;
    if (survey.ended() || waited_s >= timeout_s || Clock::now() >= venue.stop_at) break;
  }
  const auto outcome = watch_command(patient, survey, log);
  attempt.throw_if_full(log);
  if (log.head().contains(folder_unseen_text))
    answer.trouble = {make_finding("runs-folder-not-shared", std::string(trim(log.head())))};

  std::map<std::string, std::size_t> places;
  for (const auto place : helper.nodes) {
    const bool by_name = venue.site.allocation().is_slurm();
    places.emplace(by_name ? helper.stack->nodes[place].name : std::to_string(places.size()), place);
  }
  for (const auto& file : node_files(attempt.path)) {
    Node found = read_node_file(file);
    if (const auto place = places.find(found.name); place != places.end())
      answer.nodes[place->second] = std::move(found);
  }
  if (answer.trouble.empty() && answer.nodes.size() < helper.nodes.size())
    answer.trouble = blame(helper.launch, outcome, "");
  return answer;
}

void keep_answer(const Allocation& allocation, Stack& stack, SurveyAnswer& answer) {
  for (auto& [place, found] : answer.nodes) {
    Node& node = stack.nodes[place];
    found.name = node.name;
    found.shared = node.shared;
    if (allocation.is_slurm()) std::tie(found.cpus, found.cores) = std::tie(node.cpus, node.cores);
    if (allocation.manages_gpus) found.gpu_count = node.gpu_count;
    // Without device cgroups, a job that holds no GPU sees those of other jobs.
    if (found.gpu_count == 0) found.worker.gpus.clear();
    node = std::move(found);
  }
}

/// Launchers give up on all nodes when one does not answer, so each of `silent` gets a launch of its own.
void ask_one_by_one(const Venue& venue, Stack& stack, const std::string& launcher, bool gpus, const NodeIndices& silent,
                    double timeout_s) {
  const Allocation& allocation = venue.site.allocation();
  const auto at_once = room_for_launches(silent.size());
  for (std::size_t first = 0; first < silent.size(); first += at_once) {
    std::map<std::size_t, std::future<SurveyAnswer>> asked;
    for (auto i = first; i < std::min(first + at_once, silent.size()); ++i) {
      asked[silent[i]] = std::async(std::launch::async, ask_nodes, std::cref(venue),
                                    helper_step(allocation, stack, launcher, {silent[i]}, gpus), timeout_s);
    }
    for (const auto& [place, future] : asked) future.wait();
    for (auto& [place, future] : asked) {
      auto answer = future.get();
      if (answer.nodes.empty()) stack.trouble[stack.nodes[place].name] = answer.trouble;
      keep_answer(allocation, stack, answer);
    }
  }
}

}  // namespace

void survey_nodes(const Venue& venue, Stack& stack, const std::string& launcher, bool gpus) {
  if (std::exchange(stack.surveyed, true)) return;
  const Allocation& allocation = venue.site.allocation();
  NodeIndices nodes(stack.nodes.size());
  std::iota(nodes.begin(), nodes.end(), 0);
  make_runs_folder(venue.folder);
  const double longest_s = std::max(venue.timeout_s, waking_s);
  auto answer = ask_nodes(venue, helper_step(allocation, stack, launcher, nodes, gpus), longest_s);
  keep_answer(allocation, stack, answer);
  std::erase_if(nodes, [&](std::size_t place) { return answer.nodes.contains(place); });
  if (nodes.empty()) return;

  throw_if_job_ended(venue.site);
  if (stack.nodes.size() == 1 || !(allocation.is_slurm() || stack.launchers.at(launcher).picks_hosts())) {
    for (const auto place : nodes) stack.trouble[stack.nodes[place].name] = answer.trouble;
  } else {
    ask_one_by_one(venue, stack, launcher, gpus, nodes,
                   answer.half_s > 0 ? std::max(venue.timeout_s, 3 * answer.half_s) : longest_s);
    throw_if_job_ended(venue.site);
  }
  // On a few nodes of many, a lost mount is their own fault.
  const auto is_blind = [](const auto& entry) { return has_cause(entry.second, "runs-folder-not-shared"); };
  if (const auto blind = std::ranges::count_if(stack.trouble, is_blind); 2 * blind >= std::ssize(stack.nodes)) {
    throw InputError("{}\nChoose a folder on a file system that all nodes share, with --runs (runs-folder-not-shared).",
                     std::ranges::find_if(stack.trouble, is_blind)->second.front().evidence);
  }
}

}  // namespace launchmatrix
