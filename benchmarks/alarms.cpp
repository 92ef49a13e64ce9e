// Measures false alarms and missed slowdowns on seeded histories of 1,000 series.
#include <fmt/format.h>

#include "tests/unit/simulated_site.hpp"

int main() {
  using namespace launchmatrix;
  constexpr std::size_t series = 1000;
  constexpr int sites = 10;
  // A history of runs without --baseline keeps its spikes.
  for (const bool judged : {true, false}) {
    std::array<int, 2> alarms{};
    std::array<double, 3> caught{};
    for (unsigned seed = 1; seed <= sites; ++seed) {
      SimulatedSite mixed(seed, series, 0.01, 0.05);
      for (int night = 0; night < 130; ++night)
        alarms.at(night < 30 ? 0 : 1) += mixed.night(judged || night >= 30).empty() ? 0 : 1;
      SimulatedSite steady(seed, series, 0.01, 0.01);
      for (int night = 0; night < 30; ++night) steady.night(judged);
      caught[0] += 100.0 / sites * share_caught(steady, series, {1.08});
      caught[1] += 100.0 / sites * share_caught(steady, series, {1.05, 1.05, 1.05});
      caught[2] += 100.0 / sites * share_caught(steady, series, drift_to(0.08));
    }
    fmt::print("First 30 nights {} --baseline:\n", judged ? "with" : "without");
    if (judged) fmt::print("  false alarms on {} of those {} nights\n", alarms[0], 30 * sites);
    fmt::print("  false alarms on {} of {} later nights\n", alarms[1], 100 * sites);
    fmt::print("  caught: 8% step at once {:.1f}%, 5% step in three nights {:.1f}%, drift by 8% {:.1f}%\n", caught[0],
               caught[1], caught[2]);
  }
}
