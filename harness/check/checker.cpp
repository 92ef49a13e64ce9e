#include "harness/check/checker.hpp"

#include <deque>
#include <list>
#include <numeric>
#include <set>

#include "harness/execution/cell_runner.hpp"
#include "harness/execution/node_survey.hpp"
#include "harness/judge/binary.hpp"
#include "harness/run/site_survey.hpp"
#include "results/reports/rank_table.hpp"
#include "results/reports/reports.hpp"
#include "support/error.hpp"
#include "support/process.hpp"

namespace launchmatrix {
namespace {

/// How long an srun outside a job may wait in Slurm's queue.
constexpr double max_srun_queue_s = 3600;

/// The environment for the node survey. The user's mask is under test, so it must not hide GPUs from the survey.
Environment without_mask() {
  auto environment = current_environment();
  environment.erase(mask_variable);
  return environment;
}

Findings errors_of(const CellRecord& cell) {
  Findings errors;
  for (const auto& result : cell.results) std::ranges::copy_if(result.findings, std::back_inserter(errors), is_error);
  return errors;
}

Strings failed_suites(const CellRecord& cell) {
  Strings suites;
  for (const auto& result : cell.results) {
    if (result.status == Status::fail) suites.push_back(result.suite);
  }
  return suites;
}

std::string lines_to_paste(const std::vector<UserLaunch>& launches) {
  std::string text;
  for (const auto& launch : launches)
    text += "    " + replace_all(launch.text(), "\n", "\n    ") + (launches.size() > 1 ? " &\n" : "\n");
  return text;
}

Axes axes_of(const Launch& launch) {
  Axes axes;
  for (const auto& axis : all_axes()) axes.emplace(axis.name, axis.default_value);
  axes["launcher"] = launch.launcher;
  axes["memory"] = to_string(launch.memory);
  axes["gpu_bind"] = launch.gpu_bind;
  axes["cpu_bind"] = launch.cpu_bind;
  axes["pmi"] = launch.pmi;
  axes["mps"] = to_string(launch.mps);
  for (const auto& [axis, count] : {std::pair{"nodes", launch.nodes},
                                    {"tasks_per_node", launch.tasks_per_node},
                                    {"cpus_per_task", launch.cpus_per_task},
                                    {"gpus_per_task", launch.gpus_per_task}}) {
    if (count != 0) axes[axis] = std::to_string(count);
  }
  return axes;
}

}  // namespace

Matrix check_matrix(const CheckOptions& options) {
  Matrix matrix{.name = "check", .suites = {"placement"}, .timeout_s = parse_duration(options.timeout)};
  matrix.workload.sizes = parse_sizes("1KiB,1MiB");
  const auto defaults = options.host ? Strings{"ipc", "mpi"} : Strings{"ipc", "mpi", "nccl"};
  for (const auto& suite : options.suites.empty() ? defaults : options.suites) {
    try {
      if (const auto name = one_of(suite, known_suites()); !has(matrix.suites, name)) matrix.suites.push_back(name);
    } catch (const InputError& error) {
      throw InputError("--suites: {}", error.what());
    }
    if (options.host && !runs_on_host(matrix.suites.back()))
      throw InputError("--suites: {} needs a GPU, which --host leaves out.", suite);
  }
  return matrix;
}

Checker::Checker(const CheckOptions& options, Secrets secrets)
    : secrets_(std::move(secrets)),
      matrix_(check_matrix(options)),
      uses_gpus_(!options.host),
      site_({.worker = options.worker}, without_mask()),
      stack_(site_.prepare_stack("default", {}, uses_gpus_)),
      folder_(RunFolder::create(options.runs / "checks")),
      header_(new_run_header(matrix_, {})) {
  const Launcher& srun = site_.prepare_launcher(stack_, "srun", matrix_);
  // Without a survey, ranks are still judged by what they report.
  if (site_.allocation().is_slurm()) survey_nodes({site_, folder_.path()}, stack_, "srun", uses_gpus_);
  surroundings_ = {lookup(stack_.info.software, "mpi").value_or(""), srun.auto_pmi,
                   !srun.unusable.empty() || srun.version >= task_sharing_slurm_version,
                   site_.allocation().manages_gpus ? stack_.nodes.front().gpu_count : 0};
  add_site(header_, site_, {});
}

CellRecord Checker::launch(const std::vector<UserLaunch>& launches, const std::string& id) {
  LaunchContext context{site_, folder_.path(), matrix_.timeout_s};
  std::list<Stack> stacks;
  std::vector<Step> steps;
  for (const auto& user : launches) {
    Stack& stack = stacks.emplace_back(stack_);
    stack.environment = user.environment;
    stack.cleared.clear();
    Step& step = steps.emplace_back(Step{user.line.asked, {checked_words(user.line)}, &stack});
    step.known_secrets = secrets_;
    step.launch.as_typed = true;
    step.launch.memory = uses_gpus_ ? Memory::device : Memory::host;
    // Outside a job, srun waits for its own allocation, whose nodes have not been surveyed.
    if (step.launch.launcher == "srun" && !site_.allocation().is_slurm()) {
      context.queue_s = max_srun_queue_s;
    } else {
      step.nodes.resize(stack.nodes.size());
      std::ranges::iota(step.nodes, 0);
    }
  }
  auto cell = run_cell(context, matrix_, steps, std::to_string(header_.planned.size() + 1));
  // Number the id if it is taken, as with several launches on one line of a script.
  cell.id = has(header_.planned, id) ? fmt::format("{} ({})", id, header_.planned.size() + 1) : id;
  cell.axes = axes_of(steps.front().launch);
  header_.planned.push_back(cell.id);
  header_.wall_s = seconds_since(start_);
  folder_.write_header(header_);
  folder_.append_cell(cell);
  return cell;
}

void Checker::warn(const Finding& finding) const {
  say("Warning  {}\n{}", finding.cause, format_finding(finding, "      "));
}

void Checker::warn_of_programs(const std::vector<UserLaunch>& launches, const CellRecord& cell) const {
  std::vector<Gpu> gpus;
  for (const auto& rank : cell.ranks) append(gpus, rank.gpus);
  for (const auto& user : launches) {
    if (user.line.program.empty()) continue;
    const auto& name = user.line.program.front();
    const auto path = find_program(name, user.environment);
    if (!path) {
      say("\n{} was not found here, so its MPI and GPU code were not compared with the worker's.\n", name);
      continue;
    }
    for (const auto& finding : compare_binaries(name, read_binary(*path), read_binary(stack_.worker), gpus)) {
      say("\n");
      warn(finding);
    }
  }
}

void Checker::search_for_cure(const std::vector<UserLaunch>& launches, const CellRecord& failed,
                              const std::string& name) {
  // Breadth first, so that one change comes before two.
  std::deque<std::pair<std::vector<UserLaunch>, Findings>> failures{{launches, errors_of(failed)}};
  std::set<std::string> tried{lines_to_paste(launches)};
  std::string best;
  auto still_failing = failed_suites(failed);
  for (; !failures.empty() && !still_failing.empty(); failures.pop_front()) {
    const auto& [base, errors] = failures.front();
    std::vector<std::vector<UserLaunch>> candidates;
    for (std::size_t job = 0; job < base.size(); ++job) {
      const auto variants = variants_of(base[job], errors, surroundings_);
      candidates.resize(std::max(candidates.size(), variants.size()), base);
      for (std::size_t i = 0; i < variants.size(); ++i) candidates[i][job] = variants[i];
    }
    for (const auto& candidate : candidates) {
      const auto lines = lines_to_paste(candidate);
      if (still_failing.empty() || tried.size() > max_variants || !tried.insert(lines).second) continue;
      say("\nTrying\n{}", lines);
      const auto cell = launch(candidate, fmt::format("{}, variant {}", name, tried.size() - 1));
      if (auto failing = failed_suites(cell); failing.size() < still_failing.size()) {
        best = lines;
        still_failing = std::move(failing);
      }
      if (passed_everything(cell)) break;
      say("  failed: {}\n", errors_of(cell).front().cause);
      failures.emplace_back(candidate, errors_of(cell));
    }
  }
  if (best.empty()) {
    say("\n{}\n",
        tried.size() > 1 ? "None of these changes helped." : "No change to the launch line is known for this.");
  } else if (still_failing.empty()) {
    say("\nThe smallest change that passed. Use this instead:\n{}", best);
  } else {
    say("\nNo change passed everything. With this one, only {} still fails:\n{}", join(still_failing, ", "), best);
  }
}

void Checker::check(const std::vector<UserLaunch>& launches, const std::string& name) {
  for (const auto& user : launches) secrets_.add(user.environment);
  say("Checking {}, with launchmatrix's worker in place of the program:\n{}", name, lines_to_paste(launches));
  const auto cell = launch(launches, name);
  all_passed_ = all_passed_ && passed_everything(cell);
  if (!cell.ranks.empty()) say("\n{}", format_ranks(cell.ranks, ""));
  say("\n{}{}", text_grid({cell}, matrix_.suites), text_findings({cell}, folder_.path(), false));
  warn_of_programs(launches, cell);
  if (!passed_everything(cell)) search_for_cure(launches, cell, name);
  say("\n");
}

}  // namespace launchmatrix
