#include "suites/worker/monitoring.hpp"

#include <thread>

#include "suites/worker/failure.hpp"

namespace launchmatrix {
namespace {

/// Unlike that of std::async, this future does not wait when it is dropped.
template <class Work>
auto start_detached(Work work) {
  std::packaged_task<decltype(work())()> task(std::move(work));
  auto result = task.get_future();
  std::thread(std::move(task)).detach();
  return result;
}

template <class T>
T monitor_answer(std::future<T>& answer, int patience_s) {
  if (answer.wait_for(std::chrono::seconds(patience_s)) != std::future_status::ready)
    throw Failure("NVML did not answer");
  return answer.get();
}

}  // namespace

HealthWatch::HealthWatch(const MonitorFactory& open, const std::string& gpu)
    : readings_(start_detached([open, gpu, again = again_.get_future()]() mutable {
        const auto monitor = open();
        std::vector readings{monitor->health(gpu)};
        again.get();
        readings.push_back(monitor->health(gpu));
        return readings;
      })) {}

void HealthWatch::read_again() { again_.set_value(); }

void HealthWatch::record(Recorder& recorder) {
  std::vector<GpuHealth> readings;
  try {
    readings = monitor_answer(readings_, 2);
  } catch (const std::exception& error) {
    readings = {{.error = error.what()}};
  }
  recorder.read_health(readings);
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
    gpus = monitor_answer(answer_, 5);
  } catch (const std::exception&) {
    return;  // each launch's reading of health says what is wrong with the monitor
  }
}

}  // namespace launchmatrix
