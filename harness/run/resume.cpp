#include "harness/run/resume.hpp"

#include <set>

#include "launchers/variables.hpp"
#include "support/error.hpp"
#include "support/process.hpp"

namespace launchmatrix {
namespace {

bool began_for(const RunFolder& folder, const std::string& job_id, const std::string& request) {
  try {
    const auto header = folder.read_header();
    return header.job_id == job_id && header.request == request;
  } catch (const std::runtime_error&) {
    return false;  // a damaged, foreign or newer run must not end this job
  }
}

bool has_work_left(const Run& run) {
  const RunHeader& header = run.header;
  return unfinished_launches(run) > 0 || !run.damaged_lines.empty() ||
         (header.sweep.is_open_ended() && !header.sweep.finished) ||
         (!header.nightly.baseline.empty() && !header.nightly.compared);
}

}  // namespace

std::string request_of(const MatrixOptions& options, const Sweep& sweep) {
  const auto environment = current_environment();
  Strings parts{
      options.file.empty() ? "" : fs::absolute(options.file).string() + options.text, options.site.worker.string(),
      fmt::format("{} {} {} {} {}", options.host, options.repeat, sweep.each_node, sweep.pairs, sweep.duration_s),
      join(sweep.listed, ","), lookup(environment, "LOADEDMODULES").value_or("")};
  append(parts, options.only);
  for (const auto& [name, value] : software_variables(environment)) parts.push_back(name + "=" + value);
  return fmt::format("{:016x}", std::hash<std::string>()(shell_join(parts)));
}

std::optional<RunFolder> run_before_requeue(const fs::path& runs, const std::string& job_id,
                                            const std::string& request) {
  if (!fs::is_directory(runs)) return std::nullopt;
  for (const auto& entry : fs::directory_iterator(runs)) {
    if (entry.is_symlink() || !RunFolder::is_run(entry.path())) continue;
    auto folder = RunFolder::open(entry.path());
    if (began_for(folder, job_id, request) && has_work_left(folder.read())) return folder;
  }
  return std::nullopt;
}

void check_can_resume(const Run& run, const Site& site, const Strings& planned, const Strings& skipped) {
  const RunHeader& header = run.header;
  auto unswept = header.planned;
  std::erase_if(unswept, [&](const std::string& id) { return !header.sweep.cell_of(id).empty(); });
  if (unswept != planned || (!header.job_id.empty() && site.allocation().job_id.empty())) {
    throw InputError(
        "cannot resume here: the run began in another kind of place. From a login node, use `launchmatrix submit "
        "--resume`.");
  }
  if (site.worker() != (header.worker.empty() ? sibling_program("launchmatrix-worker") : fs::path(header.worker)))
    throw InputError("cannot resume with another --worker. Leave it out, or start a new run.");
  std::set<std::string> settled(header.skipped.begin(), header.skipped.end());
  for (const auto& rounds : rounds_by_cell(run)) {
    if (std::ranges::count(rounds, false, &CellRecord::retry) >= header.rounds) settled.insert(rounds.front()->id);
  }
  for (const auto& id : skipped) {
    if (!settled.contains(id))
      throw InputError("cannot resume here: {} fitted where the run began, and would now be skipped.", id);
  }
}

}  // namespace launchmatrix
