// Plants one degraded part at a time in a simulated machine, and lets the product launch and judge as it does for real.
#include <gtest/gtest.h>

#include <regex>

#include "results/verdict/verdict.hpp"
#include "tests/simulations/planted_machine.hpp"
#include "tests/unit/simulated_driver.hpp"

namespace launchmatrix {
namespace {

enum class Use { plain, limits, sweep, burn_in, nightly };
constexpr std::array use_names{"plain", "limits", "sweep", "burn-in", "nightly"};

constexpr int rounds_over_time = 12;
constexpr int healthy_nights = 10;
/// A slowdown that comes and goes is promised to be found once it has shown in this many planned launches.
constexpr int strikes_of_a_fault_that_comes_and_goes = 4;

class PlantedRun {
 public:
  explicit PlantedRun(unsigned seed)
      : random_(seed), use_(static_cast<Use>(seed % use_names.size())), machine_(seed, between(0.005, 0.03)) {
    using enum Plant::Fault;
    // A plain run does not judge speed, and one launch has no later.
    plant_.fault =
        use_ == Use::plain ? pick({corrupting, sick, absent}) : pick({slow, slow, slow, corrupting, sick, absent});
    plant_.part = pick({Plant::Part::gpu, Plant::Part::link, Plant::Part::node});
    if (use_ != Use::sweep) plant_.onset = pick({Plant::Onset::start, Plant::Onset::late, Plant::Onset::now_and_then});
    const bool is_swept = use_ == Use::sweep || use_ == Use::burn_in;
    // In a burn-in of more nodes, a link is used too seldom to be slow now and then.
    const bool needs_few = plant_.part == Plant::Part::link && plant_.onset != Plant::Onset::start;
    const int nodes = !is_swept || needs_few ? 4 : use_ == Use::sweep ? pick({8, 9, 16, 32}) : 8;
    const int first = std::uniform_int_distribution(0, nodes / 2 - 1)(random_) * 2 + 1;
    plant_.nodes = {fmt::format("n{}", first), fmt::format("n{}", first + 1)};
    if (plant_.part != Plant::Part::link) plant_.nodes.erase(plant_.nodes.begin() + pick({0, 1}));
    plant_.gpu = pick({0, 1, 2, 3});
    // The stated thresholds are 10% among twins, 25% among few pairs, and the limit here is 15% above the usual.
    if (plant_.fault == slow)
      plant_.slowdown = std::exp(between(std::log(needs_few && is_swept ? 1.45 : 1.3), std::log(4.0)));
    if (plant_.fault == slow && use_ == Use::sweep) plant_.slowdown = std::exp(between(std::log(1.15), std::log(2.0)));

    RunHeader& header = healthy_.header;
    header.suites = {"copy", "mpi"};
    for (int node = 1; node <= nodes; ++node)
      header.nodes.push_back(PlantedMachine::node_named(fmt::format("n{}", node)));
    if (is_swept) header.sweep = {.each_node = true, .pairs = true, .node_cells = {"one"}, .pair_cells = {"two"}};
    if (!is_swept) header.planned = {"all"};
    if (use_ == Use::burn_in || plant_.onset != Plant::Onset::start) header.rounds = rounds_over_time;
    if (plant_.onset == Plant::Onset::late)
      plant_.from_round = std::uniform_int_distribution(4, rounds_over_time)(random_);
    for (const auto& [suite, figure] : {std::pair("copy", "host-to-device"), std::pair("mpi", "bandwidth-inter")}) {
      if (use_ == Use::limits)
        header.limits.push_back({.text = figure,
                                 .kind = LimitKind::max_latency,
                                 .bound = 1.15 * PlantedMachine::usual_us,
                                 .suite = suite,
                                 .figures = {figure},
                                 .sizes = {PlantedMachine::bytes}});
    }
  }

  /// Nothing if the fault did not show in enough launches to be found.
  std::optional<JudgedRun> judge() {
    History history;
    for (int night = 0; use_ == Use::nightly && night < healthy_nights; ++night)
      history.add(night_of(run(nullptr)), "");
    machine_.plant(plant_);
    auto judged = judge_run(run(use_ == Use::nightly ? &history : nullptr));
    const bool comes_and_goes = plant_.fault == Plant::Fault::slow && plant_.onset == Plant::Onset::now_and_then;
    if (machine_.strikes() < (comes_and_goes ? strikes_of_a_fault_that_comes_and_goes : 1)) return std::nullopt;
    return judged;
  }

  /// Whether the planted part is named, and no other. The pairs of a bad node may be named with their other ends.
  bool is_named_in(const JudgedRun& judged) const {
    const std::set<std::string> planted(plant_.nodes.begin(), plant_.nodes.end());
    const auto uuid = PlantedMachine::uuid_of(plant_.nodes.front(), plant_.gpu);
    const bool is_swept = healthy_.header.sweep.covers_nodes();
    std::set<std::string> nodes;
    std::set<std::string> gpus;
    for (const auto& claim : judged.assessment.claims) {
      if (claim.state == Claim::State::proven) continue;
      const bool is_of_sweep = claim.kind == Claim::Kind::node || claim.kind == Claim::Kind::link;
      if (is_of_sweep && (claim.state != Claim::State::failed ||
                          (claim.kind == Claim::Kind::link) != (plant_.part == Plant::Part::link)))
        return false;
      if (plant_.part == Plant::Part::node && claim.reason.contains("the pair") && !is_swept) continue;
      if (is_of_sweep || !is_swept) nodes.merge(matches(is_swept ? claim.subject : claim.reason, "\\bn[0-9]+"));
      gpus.merge(matches(claim.reason, "GPU-[0-9]+"));
    }
    return nodes == planted && (plant_.part != Plant::Part::gpu || gpus == std::set{uuid});
  }

  std::string text() const {
    return fmt::format("{}: {} {} {} {} from round {}, {:.2f} times", use_names.at(std::to_underlying(use_)),
                       std::array{"slow", "corrupting", "sick", "absent"}.at(std::to_underlying(plant_.fault)),
                       std::array{"GPU of", "link", "node"}.at(std::to_underlying(plant_.part)),
                       join(plant_.nodes, "+"), plant_.onset == Plant::Onset::now_and_then ? "now and then" : "always",
                       plant_.from_round, plant_.slowdown);
  }

 private:
  static std::set<std::string> matches(const std::string& text, const char* pattern) {
    const std::regex expression(pattern);
    return {std::sregex_token_iterator(text.begin(), text.end(), expression), std::sregex_token_iterator()};
  }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[random_() % choices.size()];
  }
  double between(double least, double most) { return std::uniform_real_distribution(least, most)(random_); }

  Run run(const History* history) {
    Run run = healthy_;
    SimulatedDriver(run, [this](const SweepLaunch& trial) { return machine_.launch(trial); }).run_all(history);
    return run;
  }

  std::mt19937 random_;
  Use use_;
  PlantedMachine machine_;
  Plant plant_;
  Run healthy_;
};

TEST(Plants, NoneOf1000PassesAnd99PercentNameTheRightPartAlone) {
  int named = 0;
  int unseen = 0;
  const unsigned first_seed = parse_int(lookup(current_environment(), "FIRST_SEED").value_or("")).value_or(0);
  for (unsigned seed = first_seed; seed < first_seed + 1000 + unseen; ++seed) {
    PlantedRun planted(seed);
    const auto judged = planted.judge();
    if (!judged) {
      ASSERT_LT(++unseen, 100);
      continue;
    }
    EXPECT_NE(judged->verdict, Verdict::pass) << "seed " << seed << ", " << planted.text();
    if (planted.is_named_in(*judged)) {
      ++named;
      continue;
    }
    fmt::print("Seed {}, {}, was not named alone:\n", seed, planted.text());
    for (const auto& node : judged->assessment.node_verdicts) {
      if (node.status == NodeStatus::untested) fmt::print("  {} {}\n", node.node, node.reason);
    }
    for (const auto& claim : judged->assessment.claims) {
      if (claim.state != Claim::State::proven) fmt::print("  {}\n", claim.reason);
    }
  }
  fmt::print("{} of 1,000 were named alone. {} more showed in too few launches to count.\n", named, unseen);
  EXPECT_GE(named, 990);
}

}  // namespace
}  // namespace launchmatrix
