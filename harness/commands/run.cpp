#include <fmt/core.h>

#include "harness/baseline.hpp"
#include "harness/commands/commands.hpp"
#include "harness/execution/interrupt.hpp"
#include "harness/execution/scheduler.hpp"
#include "harness/reading/misspelt_variables.hpp"
#include "harness/resume.hpp"
#include "harness/run_header.hpp"
#include "harness/sweep/node_states.hpp"
#include "harness/verdict/blame.hpp"
#include "launchers/variables.hpp"
#include "results/nightly/night_file.hpp"
#include "results/reports/reports.hpp"
#include "results/sweep/host_ranges.hpp"
#include "support/error.hpp"

namespace launchmatrix {
namespace {

/// The budget, or the job's time limit less what it takes to clean up and report.
Clock::time_point stopping_time(const RunOptions& options, const Allocation& allocation) {
  auto stop = options.budget.empty() ? Clock::time_point::max() : seconds_from_now(parse_duration(options.budget));
  if (const auto left = allocation.seconds_left)
    stop = std::min(stop, seconds_from_now(*left - std::min(30.0, *left / 4)));
  return stop;
}

void survey_stacks(const Venue& venue, Site& site, const LoadedMatrix& loaded) {
  for (auto& [name, stack] : site.stacks()) {
    const auto usable = std::ranges::find_if(stack.launchers, [](const auto& entry) {
      return entry.second.unusable.empty() && entry.second.broken.empty();
    });
    if (usable != stack.launchers.end()) survey_nodes(venue, stack, usable->first, loaded.uses_gpus());
  }
}

/// One finding for each cause, however many nodes it kept from answering.
Findings survey_findings(const Stack& stack) {
  std::map<std::string, Strings> by_cause;
  for (const auto& [node, trouble] : stack.trouble) by_cause[trouble.front().cause].push_back(node);
  Findings findings;
  for (const auto& [cause, nodes] : by_cause) {
    auto& finding = findings.emplace_back(stack.trouble.at(nodes.front()).front());
    finding.evidence = fmt::format("{} did not answer the survey. {}", format_host_list(nodes), finding.evidence);
  }
  return findings;
}

/// A node that is broken fails the run even if no cell lands on it.
Findings site_findings(const Site& site, const LoadedMatrix& loaded) {
  Findings findings;
  for (const auto& [name, stack] : site.stacks()) {
    append(findings, survey_findings(stack));
    append(findings, misspelt_variables(stack.environment));
    for (const auto& node : stack.nodes) {
      if (loaded.uses_gpus() && !node.host.empty())
        append(findings, judge_node(node, stack.nodes, site.allocation().manages_gpus));
    }
  }
  for (const auto& [name, variables] : loaded.matrix.envs) append(findings, misspelt_variables(variables));
  return findings;
}

void store_matrix(const RunFolder& folder, const LoadedMatrix& loaded) {
  write_file(folder.matrix_file(), "");
  for (const auto& [name, variables] : loaded.matrix.envs) {
    if (std::ranges::any_of(keys_of(variables), looks_secret))
      fs::permissions(folder.matrix_file(), fs::perms::owner_read | fs::perms::owner_write);
  }
  write_file(folder.matrix_file(), loaded.text);
}

LoadedMatrix matrix_to_run(const RunOptions& options, const Venue& venue, Site& site,
                           const std::optional<RunFolder>& resumed) {
  if (resumed) return load_stored_matrix(*resumed, options.matrix, site.usual_launcher());
  if (options.matrix.file.empty()) {
    // The built-in matrix is fitted to what the survey finds.
    Stack& stack = site.prepare_stack("default", {}, !options.matrix.host);
    site.prepare_launcher(stack, site.usual_launcher(), {});
    survey_nodes(venue, stack, site.usual_launcher(), !options.matrix.host);
  }
  return load_matrix(options.matrix, site);
}

}  // namespace

int run_command(const RunOptions& options) {
  const auto start = Clock::now();
  catch_interrupts();
  auto resumed = options.resume.empty() ? std::nullopt : std::optional(RunFolder::open(options.resume));
  auto site_options = options.matrix.site;
  if (resumed && site_options.worker.empty()) site_options.worker = resumed->read_header().worker;
  Site site(site_options, current_environment());
  Venue venue{.site = site,
              .folder = fs::absolute(resumed ? resumed->path() : options.runs),
              .stop_at = stopping_time(options, site.allocation())};
  auto sweep = sweep_of(options.sweep);
  Baseline baseline(resumed && options.baseline.empty() ? resumed->read_header().nightly.baseline : options.baseline,
                    options.runs);
  const auto request = request_of(options.matrix, sweep);
  if (!resumed && !site.allocation().recurs)
    resumed = run_before_requeue(options.runs, site.allocation().job_id, request);
  if (resumed) sweep = resumed_sweep(resumed->read_header().sweep, sweep);
  if (sweep.pairs && site.allocation().nodes.size() < 2)
    throw InputError("--pairs needs two nodes or more, and this run has one.");

  const LoadedMatrix loaded = matrix_to_run(options, venue, site, resumed);
  const Planner planner(loaded.matrix, site, loaded.cells);
  choose_swept_cells(sweep, loaded.cells);
  require_sweep_fits(sweep, site, loaded.cells);
  venue.timeout_s = loaded.matrix.timeout_s;
  survey_stacks(venue, site, loaded);
  note_unfit_nodes(sweep, site, loaded.uses_gpus());

  Strings planned;
  Strings skipped;
  for (const auto& cell : loaded.cells) {
    if (sweep.sweeps(cell.id)) continue;
    planned.push_back(cell.id);
    if (!planner.place(cell).skip.empty()) skipped.push_back(cell.id);
  }
  const RunFolder folder = resumed ? *resumed : RunFolder::create(options.runs);
  Run run;
  if (resumed) {
    run = folder.read();
    require_same_ground(run, site, planned, skipped);
    folder.prepare_to_resume();
  } else {
    store_matrix(folder, loaded);
    run.header = new_run_header(loaded.matrix, planned);
    run.header.skipped = skipped;
    run.header.request = request;
    run.header.matrix_file = options.matrix.file.empty() ? "" : fs::absolute(options.matrix.file).string();
    run.header.worker = site_options.worker.empty() ? "" : site.worker().string();
    run.header.selection = options.matrix.only;
    run.header.host_only = options.matrix.host;
  }
  run.header.sweep = sweep;
  run.header.no_skips = run.header.no_skips || options.no_skips;
  run.header.nightly.baseline = baseline.asked();
  run.header.nightly.compared = false;
  add_site(run.header, site, site_findings(site, loaded));
  folder.write_header(run.header);

  venue.folder = folder.path();
  fmt::print(stderr, "Running {} in {}\n", count_of(loaded.cells.size(), "cell"), folder.path().string());
  try {
    const auto cells = options.budget.empty() ? loaded.cells : baseline.stalest_first(loaded.cells, folder, run.header);
    const Running running{venue, loaded.matrix, planner, cells, folder, run};
    run.header.stopped = baseline.run_and_compare(running);
    run.header.wall_s += seconds_since(start);
    folder.write_header(run.header);
    store_night(folder, run);
  } catch (const std::system_error& error) {
    // Such as a full disk. What has been found still counts.
    fmt::print(stderr, "launchmatrix: {}\n", error.what());
    run.header.stopped = error.what();
  }

  fmt::print("\n{}", text_report(run, folder.path(), false));
  return exit_code_of(judge_run(run).verdict);
}

}  // namespace launchmatrix
