#include "harness/execution/private_mps.hpp"

#include <fmt/format.h>

#include "harness/execution/attempt.hpp"

namespace launchmatrix {
namespace {

/// How long the keepers get to stop once their input is closed.
constexpr double keeper_grace_s = 15;
/// Over a host list, closing the input reaches only one keeper, so the others must be signalled soon.
constexpr double host_list_keeper_grace_s = 2;

}  // namespace

fs::path new_mps_folder() { return "/tmp/launchmatrix-mps-" + random_token(); }

Strings keeper_command(const Site& site, const Step& step, const fs::path& attempt, const fs::path& mps_folder) {
  if (!has_private_mps(step.launch)) return {};
  Step helper = helper_step(site.allocation(), *step.stack, step.launch.launcher, step.nodes, true);
  helper.launch.mps = step.launch.mps;
  return helper_argv(site, helper, "mps", helper.rank_options(attempt, mps_folder, 0));
}

PrivateMps::PrivateMps(const LaunchContext& context, const Step& step, fs::path records, const fs::path& log)
    : context_(context),
      step_(step),
      records_(std::move(records)),
      argv_(keeper_command(context.site, step, records_, folder_)),
      log_(log, nullptr, Secrets(step.stack->environment)),
      // The keepers get the stack's environment, since the cell's variables are for its ranks.
      keepers_(
          context.site.shim(), {argv_, step.stack->environment},
          context.site.allocation().kind == Allocation::Kind::host_list ? host_list_keeper_grace_s : keeper_grace_s) {}

std::optional<Outcome> PrivateMps::failure_to_start(const AttemptFolder& attempt) {
  const auto ready = [&] { return hosts_marked(records_, mps_ready_extension).size() == step_.nodes.size(); };
  const auto start =
      watch_command(context_, keepers_, log_,
                    {.enough = [&] { return ready() || !hosts_marked(records_, mps_failed_extension).empty(); }});
  if (ready() && !keepers_.ended()) return std::nullopt;
  stop_keepers();
  attempt.throw_if_full(log_);
  const auto* silence = start.timed_out_after_s != 0 ? "It did not answer. " : "";
  return Outcome{.argv = argv_,
                 .obstacles = {make_finding("mps-daemon-unreachable",
                                            fmt::format("MPS did not start. {}{}", silence, log_.last_lines()))}};
}

Findings PrivateMps::finish() {
  // A killed keeper leaves no failure mark, but its daemons die with it. So check whether the keepers have ended early.
  const bool lost = keepers_.pump(log_, Clock::now());
  stop_keepers();
  if (!lost && hosts_marked(records_, mps_failed_extension).empty()) return {};
  return {make_finding("mps-server-failed",
                       fmt::format("{}. The log ends: {}", sentence(mps_died_text), log_.last_lines()))};
}

void PrivateMps::stop_keepers() {
  keepers_.stop(log_);
  remove_lost_mps_folders(context_, step_, records_, folder_);
}

}  // namespace launchmatrix
