#include "harness/plan/site.hpp"

#include <cstring>

#include "launchers/node/survey.hpp"
#include "launchers/variables.hpp"
#include "support/error.hpp"
#include "support/process.hpp"

namespace launchmatrix {
namespace {

/// `name` is a path, the suffix or name of a worker beside this program, or a program on PATH.
fs::path find_worker(const std::string& name, const Environment& environment) {
  Strings candidates;
  if (!has(name, '/'))
    candidates = {sibling_program("launchmatrix-worker-" + name).string(), sibling_program(name).string()};
  candidates.push_back(name);
  for (const auto& candidate : candidates) {
    if (const auto found = find_program(candidate, environment)) return found->lexically_normal();
  }
  throw InputError("the worker {} does not exist, or cannot be run.{}", name,
                   has(name, '/') ? "" : " It was sought as " + join(candidates, ", as ") + " on PATH.");
}

}  // namespace

Environment after_setup(const Strings& lines, const Environment& environment, const std::string& what) {
  if (lines.empty()) return environment;
  // Each line gets `|| exit`, since the `module` function does not work under `set -e`.
  std::string script = "exec 3>&1 1>&2\n";
  for (const auto& line : lines) script += fmt::format("{{ {}\n}} 3>&- || exit\n", line);
  const auto answer = capture({"bash", "-c", script + "env -0 >&3"}, environment);
  if (answer.status != 0 || answer.out.empty()) {
    throw InputError("the set-up lines of {} ended with status {}: {}", what, answer.status, answer.error);
  }
  Environment changed;
  for (const char* entry = answer.out.c_str(); *entry != '\0'; entry += std::strlen(entry) + 1)
    add_assignment(changed, entry);
  return changed;
}

StackRecord Stack::record() const {
  StackRecord record{name, worker.string(), split(lookup(environment, "LOADEDMODULES").value_or(""), ':'),
                     info.software, software_variables(environment)};
  // Take the library versions from a surveyed node, since a login node has no GPU driver.
  const Node& answered = *std::ranges::min_element(nodes, {}, [](const Node& node) { return node.host.empty(); });
  for (const auto& [library, version] : answered.worker.software) record.software[library] = version;
  for (const auto& [launcher_name, launcher] : launchers) {
    if (!launcher.version_text.empty()) record.software[launcher_name] = launcher.version_text;
  }
  return record;
}

Site::Site(const SiteOptions& options, Environment environment, Allocation allocation)
    : environment_(std::move(environment)),
      allocation_(std::move(allocation)),
      shim_(sibling_program("launchmatrix-shim")),
      worker_(options.worker.empty()              ? sibling_program("launchmatrix-worker")
              : has(options.worker.string(), '/') ? fs::absolute(options.worker)
                                                  : options.worker) {}

Stack& Site::prepare_stack(const std::string& name, const StackDefinition& definition, bool gpus) {
  if (const auto found = stacks_.find(name); found != stacks_.end()) return found->second;
  Stack stack{.name = name,
              .definition = definition,
              .environment = after_setup(definition.setup, environment_, "the stack " + name)};
  stack.cleared = shape_variables(stack.environment, allocation_);
  for (const auto& variable : stack.cleared) stack.environment.erase(variable);

  stack.worker = find_worker(definition.worker.empty() ? worker_.string() : definition.worker, stack.environment);

  stack.nodes = allocation_.nodes;
  if (allocation_.grants_cpus) {
    stack.info = ask_worker(stack.worker, stack.environment, false);
  } else {
    // Until they are surveyed, other hosts are taken to be like this one.
    const Node here = survey_this_node(stack.worker, stack.environment, gpus);
    stack.info = here.worker;
    stack.surveyed = allocation_.kind == Allocation::Kind::this_machine;
    for (auto& node : stack.nodes) {
      const Node granted = std::exchange(
          node, stack.surveyed ? here : Node{.cpus = here.cpus, .cores = here.cores, .gpu_count = here.gpu_count});
      node.name = granted.name;
      limit_to_slots(node, granted.cores);
    }
  }
  keep_mask_on_this_host(allocation_, stack.environment);
  return stacks_.emplace(name, std::move(stack)).first->second;
}

const Launcher& Site::prepare_launcher(Stack& stack, const std::string& name, const Matrix& matrix) const {
  if (const auto found = stack.launchers.find(name); found != stack.launchers.end()) return found->second;
  const auto program = name == "mpirun" ? stack.definition.launcher : "";
  return stack.launchers[name] =
             find_launcher(name, program, !program.empty() || !stack.definition.setup.empty(), matrix.launchers,
                           {stack.environment, allocation_, lookup(stack.info.software, "mpi").value_or("")});
}

void limit_to_slots(Node& node, int slots) {
  if (slots == 0 || slots >= node.cores) return;
  node.cpus = slots * (node.cpus / node.cores);
  node.cores = slots;
  node.shared = true;
}

}  // namespace launchmatrix
