#include "harness/plan/suite_groups.hpp"

#include "harness/plan/planner.hpp"

namespace launchmatrix {

const SiteProgram& program_named(const Matrix& matrix, const std::string& name) {
  return *std::ranges::find(matrix.programs, name, &SiteProgram::name);
}

std::vector<SuiteGroup> suite_groups(const Matrix& matrix, const Step& step) {
  const auto runs = [&](const std::string& suite) {
    return has(matrix.suites, suite) && !Planner::suite_skip(step.launch, suite);
  };
  std::vector<SuiteGroup> groups;
  const bool has_programs = std::ranges::any_of(matrix.programs, runs, &SiteProgram::name);
  Strings suites;
  // A site's program does not report its placement or MPI world, so the worker checks those first, with the same
  // launch.
  std::ranges::copy_if(suite_names(), std::back_inserter(suites),
                       [&](const std::string& suite) { return runs(suite) || (has_programs && suite == "placement"); });
  const bool needs_no_mpi = step.launch.as_typed && suites == Strings{"placement"};
  if (!suites.empty())
    groups.push_back({needs_no_mpi ? SuiteGroup::Kind::placement_only : SuiteGroup::Kind::worker, suites});
  if (runs("eigen")) groups.push_back({SuiteGroup::Kind::eigen, {"eigen"}});

  for (const auto& program : matrix.programs) {
    if (runs(program.name)) groups.push_back({SuiteGroup::Kind::program, {program.name}});
  }
  if (has_programs && step.launch.uses_gpus()) groups.push_back({SuiteGroup::Kind::health, {"placement"}});
  return groups;
}

Strings program_of(const SuiteGroup& group, const Matrix& matrix, const Step& step) {
  if (group.kind == SuiteGroup::Kind::program) return program_named(matrix, group.suites.front()).command;
  if (group.kind == SuiteGroup::Kind::eigen)
    return {(step.stack->worker.parent_path() / "launchmatrix-eigen").string()};
  auto words = worker_command(step, matrix.workload, group.suites, matrix.timeout_s);
  if (group.kind != SuiteGroup::Kind::worker) words.emplace_back("--no-mpi");
  return words;
}

}  // namespace launchmatrix
