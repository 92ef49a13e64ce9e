#pragma once

#include <set>

#include "harness/matrix/matrix.hpp"
#include "launchers/batch/batch_system.hpp"
#include "results/record/run.hpp"

namespace launchmatrix {

/// One software stack: its environment, its worker and launchers, and what its worker found on the nodes.
struct Stack {
  std::string name;
  StackDefinition definition;
  Environment environment;  ///< after its set-up lines, without the variables in `cleared`
  Strings cleared;
  fs::path worker;
  WorkerInfo info;
  Nodes nodes;  ///< the allocation's, with what this stack's worker found on those that were surveyed
  bool surveyed = false;
  std::map<std::string, Findings> trouble;       ///< why the survey failed, by node
  std::set<std::string> short_when_overlapping;  ///< the nodes on which a helper beside a launch lacks some GPUs
  std::map<std::string, Launcher> launchers;

  StackRecord record() const;
};

struct SiteOptions {
  fs::path host_file;
  fs::path worker;        ///< instead of the one beside launchmatrix
  std::string partition;  ///< to plan for, instead of this machine or job
};

/// The allocation, launchmatrix's own programs, and the stacks. A Site starts nothing on other nodes.
class Site {
 public:
  Site(const SiteOptions& options, const Environment& environment)
      : Site(options, environment,
             options.partition.empty() ? find_allocation(environment, options.host_file)
                                       : submission_system().describe_partition(options.partition)) {}
  Site(const SiteOptions& options, Environment environment, Allocation allocation);

  const Allocation& allocation() const { return allocation_; }
  std::string default_launcher() const { return allocation_.default_launcher(); }
  const fs::path& worker() const { return worker_; }
  const fs::path& shim() const { return shim_; }

  /// These set up a stack or launcher on first use. `prepare_stack` throws InputError if a set-up line fails or the
  /// worker does not exist.
  Stack& prepare_stack(const std::string& name, const StackDefinition& definition, bool gpus);
  const Launcher& prepare_launcher(Stack& stack, const std::string& name, const Matrix& matrix) const;

  const std::map<std::string, Stack, std::less<>>& stacks() const { return stacks_; }
  std::map<std::string, Stack, std::less<>>& stacks() { return stacks_; }

 private:
  Environment environment_;
  Allocation allocation_;
  fs::path shim_;
  fs::path worker_;
  std::map<std::string, Stack, std::less<>> stacks_;
};

/// The environment that shell `lines` leave behind. Throws InputError, naming `what`, if one fails.
Environment after_setup(const Strings& lines, const Environment& environment, const std::string& what);

/// Limits a surveyed `node` to the `slots` of its job, for a batch system that does not bind the job to them.
void limit_to_slots(Node& node, int slots);

}  // namespace launchmatrix
