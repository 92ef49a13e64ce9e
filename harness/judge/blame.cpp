#include "harness/judge/blame.hpp"

#include <fmt/format.h>

#include <csignal>
#include <cstring>

#include "harness/diagnosis/log_diagnosis.hpp"
#include "harness/judge/placement/placement.hpp"
#include "results/causes/causes.hpp"
#include "results/record/workload.hpp"
#include "support/units.hpp"

namespace launchmatrix {
namespace {

/// The best error that names a cause and not only a symptom, such as a crash. Null if there is none.
const Finding* first_cause(const Findings& findings) {
  const auto found = std::ranges::find_if(
      findings, [](const Finding& finding) { return is_error(finding) && !is_symptom_only(finding.cause); });
  return found == findings.end() ? nullptr : &*found;
}

/// A finding if the records show that MIG, a device cgroup or a PID namespace separates `rank` from another rank of its
/// node.
std::optional<Finding> isolation_of(const RankRecord& rank, const RankRecords& ranks, const std::string& evidence,
                                    Confidence confidence) {
  for (const auto& peer : ranks) {
    if (peer.host != rank.host || !peer.placed || !rank.placed) continue;
    // MIG is no obstacle to a network transport, so it does not explain a failure that names no cause.
    if (confidence == Confidence::certain && is_mig_instance(rank.gpu) && peer.gpu != rank.gpu)
      return make_finding("mig-limits",
                          fmt::format("{}\nIt is on the MIG instance {}, and rank {} on another.", evidence,
                                      short_uuid(rank.gpu), peer.rank),
                          confidence);
    if (peer.denied_devices != rank.denied_devices) {
      return make_finding("ipc-cgroup-isolation",
                          fmt::format("{}\nIt may not open {}, and rank {} may not open {}.", evidence,
                                      join(rank.denied_devices, ","), peer.rank, join(peer.denied_devices, ",")),
                          confidence);
    }
    if (peer.pid_namespace != rank.pid_namespace) {
      return make_finding("ipc-namespace-isolation",
                          fmt::format("{}\nIt is in {}, and rank {} in {}.", evidence, rank.pid_namespace, peer.rank,
                                      peer.pid_namespace),
                          confidence);
    }
  }
  return std::nullopt;
}

std::string where(const RankRecord& rank) {
  if (rank.activity.empty()) return "before the program reported";
  return fmt::format("in {}{}", rank.suite.empty() ? "" : rank.suite + ", ", rank.activity);
}

/// Corrects `finding` by what the records show about isolation, since libraries fail or hang on it without naming it.
Finding with_isolation(Finding finding, const RankRecord& rank, const RankRecords& ranks, const std::string& suite) {
  // NCCL takes two instances of one GPU for the same GPU.
  const bool is_mig_refusal = is_mig_instance(rank.gpu) && finding.cause == CauseId("ranks-share-one-gpu") &&
                              std::ranges::count(ranks, rank.gpu, &RankRecord::gpu) == 1;
  const bool names_isolation = is_mig_refusal || finding.cause == CauseId("ipc-cgroup-isolation") ||
                               finding.cause == CauseId("ipc-namespace-isolation");
  const bool vague = finding.cause != CauseId("wrong-result") &&
                     (is_symptom_only(finding.cause) || finding.confidence == Confidence::possible);
  if (vague && rank.worker_phase == Phase::mpi_init) {
    // Shared-memory transports find their peers by process id and need no GPU, so only a namespace can break MPI_Init.
    const auto shown = isolation_of(rank, ranks, finding.evidence, Confidence::likely);
    return shown && shown->cause == CauseId("ipc-namespace-isolation") ? *shown : finding;
  }
  const bool may_hide_it = spans_nodes(suite) && vague && rank.worker_phase != Phase::host_control;
  if (!names_isolation && !may_hide_it) return finding;
  if (auto shown =
          isolation_of(rank, ranks, finding.evidence, names_isolation ? Confidence::certain : Confidence::likely))
    return *shown;
  // The text suggests isolation but the records show none. Trust the records, or an expected isolation failure would
  // hide a real fault. A site's program has no such records.
  if (names_isolation && rank.placed) return make_finding("peer-access-failed", finding.evidence, Confidence::likely);
  return finding;
}

Finding explain_fault(const Launch& launch, const RankRecords& ranks, const RankRecord& rank, const Fault& fault) {
  auto evidence = fmt::format("In {}: {}.", name_of(rank), fault.text);
  if (fault.opens_peer && !has_cause(diagnose_log(fault.text), "too-many-peers")) {
    if (auto shown = isolation_of(rank, ranks, evidence, Confidence::certain)) return *shown;
  }
  if (fault.cause == CauseId("mpi-not-gpu-aware")) evidence += " MPI works on host buffers.";
  const auto own_mask = launch.variables.contains(mask_variable) ? rank.given_devices : std::nullopt;
  auto finding = fault.cause.empty() ? explain_text(fault.text, evidence, own_mask)
                                     : make_finding(CauseId::stored(fault.cause), evidence);
  return with_isolation(std::move(finding), rank, ranks, fault.suite);
}

/// A rank that ended early without being stopped. Signals that a launcher sends after a failure rank last.
const RankRecord* first_to_die(const RankRecords& ranks) {
  const RankRecord* early = nullptr;
  for (const auto& rank : ranks) {
    if (!rank.closed || rank.stopped || (rank.worker_done && rank.exit_code == 0)) continue;
    if (rank.signal != 0 && rank.signal != SIGKILL && rank.signal != SIGTERM && rank.signal != SIGABRT) return &rank;
    if (early == nullptr || (early->signal == SIGKILL && rank.signal != SIGKILL)) early = &rank;
  }
  return early;
}

Finding explain_death(const Launch& launch, const Outcome& outcome, const RankRecord& rank) {
  const auto how = rank.signal != 0 ? fmt::format("died of signal {} ({})", rank.signal, ::strsignal(rank.signal))
                                    : fmt::format("exited with code {}", rank.exit_code);
  const auto evidence = fmt::format("{} {} {}.", sentence(name_of(rank)), how, where(rank));
  const auto* logged = first_cause(outcome.log);
  if (logged != nullptr && logged->confidence != Confidence::possible) {
    return with_isolation(
        make_finding(CauseId::stored(logged->cause), evidence + "\n" + logged->evidence, logged->confidence), rank,
        outcome.ranks, rank.suite);
  }
  const bool touched_bad_memory = rank.signal == SIGSEGV || rank.signal == SIGBUS;
  if (rank.suite == "mpi" && launch.uses_gpus()) {
    if (rank.worker_phase == Phase::host_control) return make_finding("mpi-broken", evidence);
    if (rank.worker_phase == Phase::check && touched_bad_memory)
      return make_finding("mpi-not-gpu-aware", evidence + " The same calls worked on host buffers.",
                          Confidence::likely);
  }
  if (rank.signal == SIGILL) return make_finding("cpu-arch-mismatch", evidence, Confidence::likely);
  if (rank.exit_code == 0) return make_finding("incomplete-results", evidence);
  return with_isolation(
      make_finding("crash", rank.signal != 0 ? evidence : evidence + "\nThe log ends: " + outcome.last_lines), rank,
      outcome.ranks, rank.suite);
}

Finding explain_hang(const Outcome& outcome) {
  const auto& ranks = outcome.ranks;
  const auto after = format_duration(outcome.timed_out_after_s);
  if (ranks.empty())
    return make_finding("hang", fmt::format("No rank started within {}. {}", after, outcome.last_lines));
  const auto progress = [](const RankRecord& rank) {
    return std::tuple(rank.worker_done, rank.placed, rank.worker_phase == Phase::mpi_finalize, rank.steps);
  };
  const auto [last, first] = std::ranges::minmax_element(ranks, {}, progress);
  const auto who =
      progress(*last) == progress(*first) && ranks.size() > 1 ? "all ranks stood" : name_of(*last) + " stood";
  return with_isolation(
      make_finding("hang", fmt::format("The launch was stopped after {}, while {} {}.", after, who, where(*last))),
      *last, ranks, last->suite);
}

}  // namespace

Finding explain_text(const std::string& text, const std::string& evidence, const std::optional<std::string>& own_mask) {
  if (text.contains("CUDA error 100") || text.contains("CUDA error 101,")) {
    return own_mask ? make_finding("mask-invalid", fmt::format("{}\n{} is \"{}\".", evidence, mask_variable, *own_mask))
                    : make_finding("no-gpu-in-step", evidence);
  }
  const auto findings = diagnose_log(text);
  const auto* cause = first_cause(findings);
  return cause != nullptr ? make_finding(CauseId::stored(cause->cause), evidence, cause->confidence)
                          : make_finding("crash", evidence);
}

Findings explain_faults(const Launch& launch, const RankRecords& ranks, const std::string& suite) {
  Findings findings;
  for (const auto& rank : ranks) {
    // A rank's later faults follow from its first.
    const auto fault = std::ranges::find(rank.faults, suite, &Fault::suite);
    if (fault != rank.faults.end()) findings.push_back(explain_fault(launch, ranks, rank, *fault));
  }
  // Drop the hangs, crashes and uncertain findings of ranks that only waited for a failed rank or lost their connection
  // to it.
  const auto follows = [](const Finding& finding) {
    return finding.cause == CauseId("hang") || finding.cause == CauseId("crash") ||
           finding.confidence == Confidence::possible;
  };
  if (!std::ranges::all_of(findings, follows)) std::erase_if(findings, follows);
  return fold_by_cause(findings);
}

Findings blame(const Launch& launch, const Outcome& outcome, const std::string& suite) {
  if (!outcome.obstacles.empty()) return outcome.obstacles;
  if (auto outside = explain_faults(launch, outcome.ranks, ""); has_cause(outside, "unkillable-rank")) return outside;
  const auto* dead = first_to_die(outcome.ranks);
  auto faults = explain_faults(launch, outcome.ranks, suite);
  // If a rank died of a signal and reported no fault, the other ranks' symptoms are consequences of its death.
  const bool silent_death = dead != nullptr && dead->signal != 0 && dead->faults.empty();
  if (!faults.empty() && !(silent_death && is_symptom_only(faults.front().cause))) return faults;
  if (dead != nullptr) return {explain_death(launch, outcome, *dead)};

  const auto* logged = first_cause(outcome.log);
  // srun prints the same text for an impossible binding and for an inherited one. Here the launch itself asked for it.
  const auto unbound = std::ranges::find(outcome.log, "cpu-bind-unsatisfied", &Finding::cause);
  if (outcome.ranks.empty() && unbound != outcome.log.end() && is_error(*unbound) &&
      (!launch.as_typed || launch.cpu_bind.contains("_cpu:"))) {
    // The planner has made sure that the job holds the cores that such a cell asks for.
    const bool was_planned = !launch.as_typed && launch.launcher_binds_gpus && launch.binds_to(CpuBind::cores);
    return {was_planned ? make_finding("step-short-of-resources", unbound->evidence, Confidence::likely) : *unbound};
  }
  // Stopping a step makes Slurm say that it was cancelled.
  if (logged != nullptr && outcome.timed_out_after_s != 0 && logged->cause == CauseId("job-cancelled"))
    logged = nullptr;
  if (logged != nullptr &&
      ((outcome.ranks.empty() && logged == outcome.log.data()) || logged->confidence != Confidence::possible))
    return {*logged};
  if (outcome.timed_out_after_s != 0) return {explain_hang(outcome)};
  const auto ending = fmt::format("{} ended with status {}", launch.launcher, outcome.status);
  const auto said = outcome.last_lines.empty() ? "" : "\nThe log ends: " + outcome.last_lines;
  if (outcome.ranks.empty())
    return {make_finding("launch-failed", fmt::format("{}, and no rank reported.{}", ending, said))};
  const auto cut = std::ranges::find(outcome.ranks, false, &RankRecord::closed);
  const auto detail =
      cut == outcome.ranks.end() ? "" : fmt::format(", and the record of {} breaks off {}", name_of(*cut), where(*cut));
  return {make_finding(outcome.status == 0 ? CauseId("incomplete-results") : CauseId("crash"),
                       fmt::format("{}{}.{}", ending, detail, said))};
}

}  // namespace launchmatrix
