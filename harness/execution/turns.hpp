#pragma once

#include "harness/execution/scheduler.hpp"
#include "harness/run_loop.hpp"

namespace launchmatrix {

/// Gives the scheduler its turns. Outside a sweep's rounds, it keeps off the nodes that the sweep has given up.
class TurnDriver final : public LaunchDriver {
 public:
  explicit TurnDriver(const Running& running) : running_(running) {}

  Strings nodes() const override;
  std::string launch_trials(const std::vector<Trial>& trials) override;
  std::string launch_planned_cells() override;
  std::string launch_again(const std::set<std::string>& ids) override;
  void store_header() override { running_.folder.write_header(running_.run.header); }

 private:
  Running running_;
};

}  // namespace launchmatrix
