#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "launchers/node/mask.hpp"
#include "launchers/shim/grant.hpp"
#include "launchers/shim/modes.hpp"
#include "launchers/shim/output_copier.hpp"
#include "launchers/shim/supervisor.hpp"
#include "results/store/json.hpp"
#include "results/store/rank_file.hpp"
#include "support/error.hpp"
#include "support/index_set.hpp"
#include "support/process.hpp"

namespace launchmatrix {
namespace {

/// The time between SIGTERM and SIGKILL for a rank.
constexpr double rank_sigterm_grace_s = 1;

/// Creates `path`. Returns false if another rank already has.
bool claim_file(const fs::path& path) {
  const Fd file(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file && errno != EEXIST) throw_errno("cannot create " + path.string());
  return static_cast<bool>(file);
}

/// Takes the record file of the launcher's local rank, or the next free one under a launcher that gives none.
fs::path claim_record(const fs::path& attempt, RankRecord& record) {
  if (attempt.empty()) return {};
  for (;; ++record.local_rank) {
    auto path = attempt / fmt::format("{}.{}{}", record.host, record.local_rank, record_extension);
    if (claim_file(path)) return path;
  }
}

/// The first of the `candidates` that the fewest of the node's ranks have taken.
std::size_t claim_gpu(const fs::path& attempt, const Grant& grant, const GpuIndices& candidates) {
  for (int users = 0; !attempt.empty(); ++users) {
    for (const auto i : candidates) {
      if (claim_file(attempt / fmt::format("{}.{}{}", grant.gpus[i].uuid, users, gpu_claim_extension))) return i;
    }
  }
  return candidates.front();
}

std::optional<Fault> apply_mask_and_mps(const RankOptions& options, RankRecord& record, Environment& environment) {
  const auto grant = find_grant(options, environment);
  record.granted = uuids_of(grant.gpus);
  if (grant.fault) return grant.fault;
  if (!grant.outside_job.empty() && (options.mask == "inherit" || grant.gpus.empty())) {
    return Fault{"",
                 fmt::format("the launcher left {} visible, which the job does not hold", join(grant.outside_job, ",")),
                 "gpu-outside-job"};
  }
  const auto resolved = resolve_mask(options.mask, options.gpus_per_task, record.local_rank, grant.gpus, record.cpus);
  if (!resolved) return Fault{"", resolved.error(), "mask-invalid"};
  auto shown = *resolved;
  if (options.mask == "nearest") shown = {claim_gpu(options.attempt, grant, shown)};

  // A process can use only one MIG instance. Under a user's own launch line, CUDA takes the first.
  const bool has_mig = std::ranges::any_of(shown, [&](std::size_t i) { return is_mig_instance(grant.gpus[i].uuid); });
  if (has_mig && options.always_ask) shown.resize(1);
  if (options.mps == Mps::per_gpu || has_mig)
    shown = {shown[static_cast<std::size_t>(record.local_rank) % shown.size()]};
  if (options.mps == Mps::off) environment[mps_pipe_variable] = no_mps_folder;
  if (!options.mps_folder.empty()) {
    environment[mps_pipe_variable] = mps_pipe_folder(options, grant.gpus[shown.front()].uuid);
  }

  const bool under_mps = options.mps != Mps::off && options.mps != Mps::any;
  Strings names;
  for (const auto i : shown) {
    record.masked.push_back(grant.gpus[i].uuid);
    // An MPS daemon numbers the GPUs anew.
    names.push_back(under_mps ? grant.gpus[i].uuid : grant.entries[i]);
  }
  if (under_mps || has_mig || options.mask != "inherit" || options.gpus_per_task != 0)
    environment[mask_variable] = join(names, ",");
  return std::nullopt;
}

int give_up(const RankWriter& writer, const Fault& fault) {
  fmt::print(stderr, "{}{}: {}\n", shim_error_start, host_name(), fault.text);
  writer.write({{"faults", nlohmann::json::array({fault})}, {"closed", true}, {"exit_code", 1}});
  return 1;
}

/// Removes the files that the CUDA driver leaves in /dev/shm for a process that exported an IPC event, as MPIs do.
void remove_driver_files(pid_t child) {
  const auto start = fmt::format("cuda.shm.{:x}.{:x}.", ::getuid(), child);
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator("/dev/shm", ignored)) {
    if (entry.path().filename().string().starts_with(start)) fs::remove(entry.path(), ignored);
  }
}

int supervise_program(const Spawn& program, double deadline_s, const RankWriter& writer,
                      std::span<OutputCopier> copiers) {
  Supervisor supervisor;
  pid_t child = 0;
  try {
    child = supervisor.start(program);
  } catch (const std::system_error& error) {
    return give_up(writer, {"", error.what(), "program-not-found"});
  }
  writer.write({{"process", process_name(child)}});
  for (auto& copier : copiers) copier.start();
  const bool overdue = !ends_while_advancing(
      deadline_s, [&] { return std::vector{writer.path()}; },
      [&](double seconds) { return supervisor.wait(seconds_from_now(seconds)) != Supervisor::Event::deadline; });
  const bool stopped = overdue || supervisor.told_to_stop();
  supervisor.terminate();
  supervisor.wait_for_all(rank_sigterm_grace_s);
  if (!supervisor.kill_all()) return give_up(writer, {"", "the rank did not end on SIGKILL", "unkillable-rank"});

  remove_driver_files(child);
  for (auto& copier : copiers) {
    if (!copier.finish()) writer.write({{"output_cut", true}});
  }
  const int status = supervisor.status_of(child).value();
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  writer.write({{"closed", true},
                {"exit_code", shell_status(status)},
                {"signal", signal},
                {"overdue", overdue},
                {"stopped", stopped}});
  if (signal != 0) {
    // End as the child did, so that the launcher reports the same status. The child has written any core file.
    const rlimit no_core{};
    ::setrlimit(RLIMIT_CORE, &no_core);
    ::signal(signal, SIG_DFL);
    ::raise(signal);
  }
  return shell_status(status);
}

}  // namespace

int run_rank(const RankOptions& options, const Strings& program) {
  auto environment = current_environment();
  RankRecord record;
  record.rank = launcher_rank(environment).value_or(-1);
  record.local_rank = launcher_local_rank(environment).value_or(0);
  record.host = host_name();
  record.cpus = format_indices(own_cpus());
  record.step_cpus = parse_int(lookup(environment, "SLURM_CPUS_ON_NODE").value_or("")).value_or(0);
  record.given_devices = lookup(environment, mask_variable);
  for (const auto& name : options.variables) {
    if (environment.contains(name)) record.variables[name] = environment[name];
  }
  const auto path = claim_record(options.attempt, record);
  if (launcher_local_rank(environment) == record.local_rank)
    record.local_rank_variable = local_rank_variable(environment);
  const RankWriter writer(path);
  writer.write(record);

  if (!options.worker.empty()) {
    const auto fault = apply_mask_and_mps(options, record, environment);
    const auto visible = lookup(environment, mask_variable);
    writer.write({{"granted", record.granted},
                  {"masked", record.masked},
                  {"visible_devices", visible ? nlohmann::json(*visible) : nlohmann::json()}});
    if (fault) return give_up(writer, *fault);
  }
  if (options.own_nccl_host) {
    for (const auto& [name, value] : nccl_network_variables(fmt::format("{}-{}", record.host, record.local_rank)))
      environment[name] = value;
  }
  environment["LAUNCHMATRIX_LOCAL_RANK"] = std::to_string(record.local_rank);
  environment[host_variable] = record.host;
  if (!path.empty()) environment[record_variable] = path;

  Spawn spawn{.argv = program, .environment = environment, .dies_with_parent = true};
  std::vector<OutputCopier> copiers;
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    if (!options.copy_output) break;
    spawn.descriptors.at(descriptor) =
        copiers.emplace_back(descriptor, output_copy(options.attempt, record, descriptor)).program_end();
  }
  return supervise_program(spawn, options.deadline_s, writer, copiers);
}

}  // namespace launchmatrix
