// Checks that the ranks form one MPI world, and prints their placement. The harness compares that with the cell.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "results/reports/rank_table.hpp"
#include "results/store/json.hpp"
#include "suites/worker/suite.hpp"

namespace launchmatrix {
namespace {

class PlacementSuite : public Suite {
 public:
  explicit PlacementSuite(Context& context) : context_(context) {}

  void check(const std::string& /*name*/) override {
    const auto texts = context_.world.gather_text(to_text(context_.placement));
    context_.world.together([&] {
      std::vector<Rank> ranks;
      for (const auto& text : texts) {
        ranks.push_back(nlohmann::json::parse(text));
        if (ranks.back().rank != std::ssize(ranks) - 1) throw Failure("MPI_Gatherv mixed up the ranks", "mpi-broken");
      }
      if (!ranks.empty()) fmt::print("{}", format_ranks(ranks, ""));
    });
  }

  Measurement measurement(const Series& /*series*/, std::size_t /*words*/) override { return {.skipped = "not timed"}; }

 private:
  Context& context_;
};

}  // namespace

std::unique_ptr<Suite> make_placement_suite(Context& context) { return std::make_unique<PlacementSuite>(context); }

}  // namespace launchmatrix
