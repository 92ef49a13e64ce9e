#include "suites/worker/monitoring.hpp"

#include <nlohmann/json.hpp>
#include <thread>

#include "results/store/json.hpp"
#include "results/store/rank_file.hpp"
#include "suites/worker/failure.hpp"

namespace launchmatrix {
namespace {

constexpr std::chrono::seconds health_timeout{2};
constexpr std::chrono::seconds link_survey_timeout{5};

/// Runs `work` on a detached thread. Unlike with std::async, the future's destructor does not block.
template <class Work>
auto start_detached(Work work) {
  std::packaged_task<decltype(work())()> task(std::move(work));
  auto result = task.get_future();
  std::thread(std::move(task)).detach();
  return result;
}

template <class T>
T monitor_answer(std::future<T>& answer, std::chrono::seconds timeout) {
  if (answer.wait_for(timeout) != std::future_status::ready) throw Failure("NVML did not answer");
  return answer.get();
}

void record_health(const fs::path& record, const GpuHealth& health) {
  RankWriter(record).write({{"health", nlohmann::json::array({health})}});
}

}  // namespace

HealthWatch::HealthWatch(const MonitorFactory& open, const std::string& gpu, const fs::path& record) : record_(record) {
  std::promise<void> first_done;
  first_done_ = first_done.get_future();
  done_ = start_detached([open, gpu, record, first = first_.get_future(), again = again_.get_future(),
                          first_done = std::move(first_done)]() mutable {
    auto broken_on_failure = std::move(first_done);
    try {
      const auto monitor = open();
      first.wait();
      record_health(record, monitor->health(gpu));
      broken_on_failure.set_value();
      again.wait();
      record_health(record, monitor->health(gpu));
    } catch (const Failure& failure) {
      record_health(record, {.error = failure.what()});
    }
  });
}

void HealthWatch::read_first() {
  first_.set_value();
  first_done_.wait_for(health_timeout);
}

void HealthWatch::read_again() { again_.set_value(); }

void HealthWatch::finish() {
  try {
    monitor_answer(done_, health_timeout);
  } catch (const std::exception& error) {
    record_health(record_, {.error = error.what(), .timed_out = done_.valid()});
  }
}

bool claim_health(const fs::path& folder, const std::string& gpu) {
  std::error_code refused;
  return !folder.empty() && fs::create_directory(folder / (gpu + ".health"), refused);
}

LinkSurvey::LinkSurvey(const MonitorFactory& open)
    : answer_(start_detached([open, question = question_.get_future()]() mutable {
        const auto monitor = open();
        auto gpus = question.get();
        monitor->add_links(gpus);
        return gpus;
      })) {}

void LinkSurvey::add_links(CeilingsByGpu& gpus) {
  question_.set_value(gpus);
  try {
    gpus = monitor_answer(answer_, link_survey_timeout);
  } catch (const std::exception&) {
    return;  // HealthWatch reports the monitor's error in each launch
  }
}

}  // namespace launchmatrix
