#include <fmt/format.h>

#include "harness/commands/commands.hpp"
#include "harness/execution/node_survey.hpp"
#include "harness/run/baseline.hpp"
#include "harness/run/launch_queue.hpp"
#include "harness/run/resume.hpp"
#include "harness/run/run_claim.hpp"
#include "harness/run/site_survey.hpp"
#include "results/reports/reports.hpp"
#include "results/verdict/nightly/night.hpp"
#include "support/error.hpp"
#include "support/interrupt.hpp"
#include "support/secrets.hpp"

namespace launchmatrix {
namespace {

/// When the run must stop: at the end of the budget, or early enough before the job's time limit to clean up and
/// report.
Clock::time_point stopping_time(const RunOptions& options, const Allocation& allocation) {
  constexpr double wrap_up_s = 30;  // a short job reserves a quarter of its time instead
  auto stop = options.budget.empty() ? Clock::time_point::max() : seconds_from_now(parse_duration(options.budget));
  if (const auto left = allocation.seconds_left)
    stop = std::min(stop, seconds_from_now(*left - std::min(wrap_up_s, *left / 4)));
  return stop;
}

bool holds_secret(const LoadedMatrix& loaded, const Site& site) {
  Secrets secrets(current_environment());
  for (const auto& [name, stack] : site.stacks()) secrets.add(stack.environment);
  for (const auto& [name, variables] : loaded.matrix.envs) {
    if (std::ranges::any_of(keys_of(variables), looks_secret)) return true;
  }
  const auto states_secret = [&](const Strings& words) { return secrets.hide_each(words) != words; };
  return states_secret({loaded.text}) || states_secret(user_words(loaded.matrix));
}

/// Builds the run folder in a temporary folder and then moves it, so that `runs` never holds a partial run.
RunFolder store_new_run(const LaunchContext& context, const LoadedMatrix& loaded, const RunHeader& header) {
  make_runs_folder(context.folder);
  const AttemptFolder draft(context);
  auto folder = RunFolder::create(draft.path);
  write_file(folder.matrix_file(), "");
  if (holds_secret(loaded, context.site))
    fs::permissions(folder.matrix_file(), fs::perms::owner_read | fs::perms::owner_write);
  write_file(folder.matrix_file(), loaded.text);
  folder.write_header(header);
  folder.move_to(context.folder);
  return folder;
}

LoadedMatrix matrix_to_run(const RunOptions& options, const LaunchContext& context, Site& site,
                           const std::optional<RunFolder>& resumed) {
  if (resumed) return load_stored_matrix(*resumed, options.matrix, site.default_launcher());
  if (options.matrix.file.empty()) {
    // The built-in matrix is fitted to what the survey finds.
    Stack& stack = site.prepare_stack("default", {}, !options.matrix.host);
    site.prepare_launcher(stack, site.default_launcher(), {});
    survey_nodes(context, stack, site.default_launcher(), !options.matrix.host);
  }
  return load_matrix(options.matrix, site);
}

/// Handles a write error, such as a full disk. Failures found so far still count, but a pass counts only if it was
/// stored.
void give_up_storing(const RunFolder& folder, Run& run, const std::string& reason) {
  std::fprintf(stderr, "launchmatrix: %s\n", reason.c_str());
  try {
    folder.tidy();
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): a resumed run tidies too
  }
  if (judge_run(run).verdict == Verdict::pass) run.header = folder.read_header();
  run.header.stopped = reason;
}

int run_or_resume(const RunOptions& options) {
  const auto start = Clock::now();
  auto resumed = options.resume.empty() ? std::nullopt : std::optional(RunFolder::open(options.resume));
  auto site_options = options.matrix.site;
  if (resumed && site_options.worker.empty()) site_options.worker = resumed->read_header().worker;
  Site site(site_options, current_environment());
  LaunchContext context{.site = site,
                        .folder = fs::absolute(resumed ? resumed->path() : options.runs),
                        .stop_at = stopping_time(options, site.allocation())};
  auto sweep = sweep_of(options.sweep);
  Baseline baseline(resumed && options.baseline.empty() ? resumed->read_header().nightly.baseline : options.baseline,
                    options.runs);
  const auto request = request_of(options.matrix, sweep);
  if (!resumed && site.allocation().requeued)
    resumed = run_before_requeue(options.runs, site.allocation().job_id, request);
  std::optional<RunClaim> claim;
  if (resumed) {
    claim.emplace(site.shim(), *resumed);
    sweep = resumed_sweep(resumed->read_header().sweep, sweep);
  }
  if (sweep.pairs && site.allocation().nodes.size() < 2)
    throw InputError("--pairs needs two nodes or more, and this run has one.");

  const LoadedMatrix loaded = matrix_to_run(options, context, site, resumed);
  set_up_stacks(site, loaded);
  const Planner planner(loaded.matrix, site);
  choose_swept_cells(sweep, loaded.cells);
  require_sweep_fits(sweep, site, loaded.cells);
  context.timeout_s = loaded.matrix.timeout_s;
  survey_stacks(context, site, loaded);
  note_unfit_nodes(sweep, site, loaded.uses_gpus());

  Strings planned;
  Strings skipped;
  for (const auto& cell : loaded.cells) {
    if (sweep.sweeps(cell.id)) continue;
    planned.push_back(cell.id);
    if (!planner.plan(cell).skip.empty()) skipped.push_back(cell.id);
  }
  // Ctrl-C also kills the programs that probe the site. Stop here, so that their missing answers are not stored.
  throw_if_interrupted();
  Run run;
  if (resumed) {
    run = resumed->read();
    check_can_resume(run, site, planned, skipped);
    resumed->tidy();
  } else {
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
  if (resumed) {
    resumed->set_damage_aside(run);
    resumed->write_header(run.header);
  }
  RunFolder folder = resumed ? *resumed : store_new_run(context, loaded, run.header);
  if (!claim) claim.emplace(site.shim(), folder);

  context.folder = folder.path();
  fmt::print(stderr, "Running {} in {}\n", count_of(loaded.cells.size(), "cell"), folder.path().string());
  JudgedRun judged;
  try {
    const auto cells = options.budget.empty() ? loaded.cells : baseline.stalest_first(loaded.cells, folder, run.header);
    const RunState state{context, loaded.matrix, planner, cells, folder, run};
    const auto stopped = complete_run(state, baseline.comparison_for(folder, run));
    run.header.stopped = stopped ? stopped->what() : "";
    run.header.wall_s += seconds_since(start);
    folder.write_header(run.header);
    judged = judge_run(run);
    store_night(folder, night_of(run, judged.cells));
  } catch (const std::system_error& error) {
    give_up_storing(folder, run, error.what());
    judged = judge_run(run);
  }

  fmt::print("\n{}", text_report({run, judged, folder}));
  return exit_code_of(judged.verdict);
}

}  // namespace

int run_command(const RunOptions& options) {
  catch_interrupts();
  try {
    return run_or_resume(options);
  } catch (const InputError&) {
    throw_if_interrupted();  // Ctrl-C may be why Slurm or a launcher did not answer
    throw;
  }
}

}  // namespace launchmatrix
