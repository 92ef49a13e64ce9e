#include <fmt/format.h>

#include <cmath>

#include "results/record/cell.hpp"
#include "results/verdict/sweep/assess_sweep.hpp"
#include "support/units.hpp"

namespace launchmatrix {
namespace {

/// The bound on the failure rate has 95% confidence, as the report says.
constexpr double failure_bound_alpha = 0.05;

struct FailureRate {
  std::size_t launches = 0;
  std::size_t failures = 0;
  std::set<std::string> causes;

  void add(const Finding* failure) {
    ++launches;
    if (failure == nullptr) return;
    ++failures;
    causes.insert(failure->cause);
  }
  std::string share() const {
    return format_figure(100.0 * static_cast<double>(failures) / static_cast<double>(launches)) + "%";
  }
};

}  // namespace

void assess_burn_in(const Run& run, Assessment& assessment) {
  const Sweep& sweep = run.header.sweep;
  if (sweep.burned_s < sweep.duration_s) {
    assessment.claims.push_back(
        Claim::unproven(Claim::Kind::run, "--duration",
                        fmt::format("The burn-in ran for {} of its {}.", format_duration(sweep.burned_s),
                                    format_duration(sweep.duration_s))));
  }
  if (sweep.is_open_ended() && !sweep.finished && unfinished_launches(run) == 0)
    assessment.claims.push_back(
        Claim::unproven(Claim::Kind::run, "rounds",
                        fmt::format("The run stopped between two rounds{}. Continue it with --resume.",
                                    run.header.stopped.empty() ? "" : ": " + run.header.stopped)));
  if (run.header.rounds == 1 && sweep.duration_s == 0) return;

  Section section{.title = sweep.duration_s > 0 ? "Burn-in" : "Repeats"};
  FailureRate total;
  for (const auto& rounds : rounds_by_cell(run)) {
    FailureRate rate;
    for (const auto* launch : rounds) {
      const auto* failure = unexpected_failure(*launch);
      // Retries run mostly on suspects, so they would bias the rate upwards.
      if (launch->retry || (!launch->was_launched() && failure == nullptr)) continue;
      rate.add(failure);
      total.add(failure);
    }
    if (rate.failures == 0) continue;
    if (section.table.empty()) section.table.push_back({"cell", "launches", "failed", "rate", "cause"});
    section.table.push_back({rounds.front()->id, std::to_string(rate.launches), std::to_string(rate.failures),
                             rate.share(), join({rate.causes.begin(), rate.causes.end()}, ", ")});
  }
  if (total.launches == 0) return;
  const auto in_rounds = fmt::format("{} of {} launches failed unexpectedly in {}", total.failures, total.launches,
                                     count_of(run.header.rounds, "round"));
  const double bound = 1 - std::pow(failure_bound_alpha, 1 / static_cast<double>(total.launches));
  section.paragraphs.push_back(total.failures > 0
                                   ? fmt::format("{}, a failure rate of {}.", in_rounds, total.share())
                                   : fmt::format("{}. With 95% confidence, the failure rate is below {}%.", in_rounds,
                                                 format_figure(100 * bound)));
  assessment.sections.push_back(std::move(section));
}

}  // namespace launchmatrix
