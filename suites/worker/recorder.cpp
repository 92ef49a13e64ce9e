#include "suites/worker/recorder.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "results/store/json.hpp"
#include "suites/worker/failure.hpp"
#include "support/process.hpp"

namespace launchmatrix {

namespace {

constexpr std::chrono::milliseconds stall_poll_interval{250};
constexpr int polls_between_notes = 4;
/// SIGALRM ends the rank if the clean-up after a hang takes longer than this.
constexpr unsigned hang_cleanup_timeout_s = 5;

/// If the record cannot be written, as on a full disk, prints the error and exits.
void write_or_exit(const RankWriter& writer, const nlohmann::json& part, bool flush = false) {
  try {
    writer.write(part);
    if (flush) writer.flush();
  } catch (const std::system_error& error) {
    fmt::print(stderr, "launchmatrix-worker: {}\n", error.what());
    ::_exit(1);
  }
}

}  // namespace

Recorder::Recorder(const fs::path& record)
    : writer_(record), watcher_([this](const std::stop_token& stop) { watch(stop); }) {
  write_or_exit(writer_, {{"process", process_name(::getpid())}});
}

void Recorder::placed(const Rank& rank) {
  nlohmann::json part = rank;
  for (const char* from_shim : {"rank", "host", "given_devices"}) part.erase(from_shim);
  part["placed"] = true;
  write_or_exit(writer_, part);
}

void Recorder::joined(int rank, int world_size) {
  rank_ = rank;
  // Singletons all call themselves rank 0; the launcher's number tells them apart.
  write_or_exit(writer_, world_size == 1 ? nlohmann::json{{"world_size", 1}}
                                         : nlohmann::json{{"rank", rank}, {"world_size", world_size}});
}

void Recorder::rebound(const std::string& cpus) { write_or_exit(writer_, {{"cpus", cpus}}); }

void Recorder::enter(const std::string& suite, const std::string& activity, Phase phase) {
  if (suite == suite_ && activity == activity_) return;
  suite_ = suite;
  activity_ = activity;
  write_or_exit(writer_, {{"suite", suite}, {"activity", activity}, {"worker_phase", to_string(phase)}});
}

void Recorder::write_to_suite(const nlohmann::json& progress) {
  write_or_exit(writer_, {{"suites", {{suite_, progress}}}});
}
void Recorder::passed(const std::string& check) { write_to_suite({{"checks", nlohmann::json::array({check})}}); }
void Recorder::measured(const Point& point) { write_to_suite({{"points", nlohmann::json::array({point})}}); }
void Recorder::label(const std::string& text) { write_to_suite({{"labels", nlohmann::json::array({text})}}); }
void Recorder::finished_suite() { write_to_suite({{"finished", true}}); }
void Recorder::finished_worker() { write_or_exit(writer_, {{"worker_done", true}}); }

void Recorder::fault(const std::exception& error) {
  const auto* failure = dynamic_cast<const Failure*>(&error);
  fmt::print(stderr, "launchmatrix-worker: {}{}\n", rank_ < 0 ? "" : fmt::format("rank {}: ", rank_.load()),
             error.what());
  Fault fault{suite_, error.what()};
  if (failure != nullptr) std::tie(fault.cause, fault.opens_peer) = std::tie(failure->cause(), failure->opens_peer);
  write_or_exit(writer_, {{"faults", nlohmann::json::array({fault})}});
}

void Recorder::fatal(const std::exception& error) {
  fault(error);
  std::fflush(stdout);
  ::_exit(1);
}

void Recorder::watch(const std::stop_token& stop) {
  std::uint64_t seen = 0;
  std::uint64_t written = 0;
  int polls = 0;
  std::unique_lock lock(mutex_);
  std::condition_variable_any timer;
  while (!timer.wait_for(lock, stop, stall_poll_interval, [&] { return stop.stop_requested(); })) {
    // The count is noted every second while it grows, which shows that the launch advances. It is noted again once it
    // stops, so that the harness can tell which rank hangs.
    const auto steps = steps_.load();
    if (const bool stands = std::exchange(seen, steps) == steps;
        (stands || ++polls % polls_between_notes == 0) && std::exchange(written, steps) != steps) {
      write_or_exit(writer_, {{"steps", steps}}, rank_ == 0);
    }
    if (deadline_ == nullptr || Clock::now() < deadline_->end_) continue;
    fault(Failure(fmt::format("{} did not finish within {}", deadline_->what_, format_duration(deadline_->seconds_)),
                  "hang"));
    ::alarm(hang_cleanup_timeout_s);
    if (deadline_->on_expiry_) deadline_->on_expiry_();
    ::_exit(1);
  }
}

Recorder::Deadline::Deadline(Recorder& recorder, std::string what, double seconds, std::function<void()> on_expiry)
    : recorder_(recorder),
      what_(std::move(what)),
      seconds_(seconds),
      end_(seconds_from_now(seconds)),
      on_expiry_(std::move(on_expiry)) {
  const std::scoped_lock lock(recorder_.mutex_);
  recorder_.deadline_ = this;
}

Recorder::Deadline::~Deadline() {
  const std::scoped_lock lock(recorder_.mutex_);
  recorder_.deadline_ = nullptr;
}

}  // namespace launchmatrix
