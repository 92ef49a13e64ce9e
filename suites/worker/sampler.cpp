#include "suites/worker/sampler.hpp"

#include <cmath>

#include "results/statistics.hpp"

namespace launchmatrix {
namespace {

/// A sample should last long enough that the clock and the barrier before it do not show.
constexpr double sample_seconds = 0.5e-3;
/// The most time for one point at the usual precision. An interval half as wide takes four times the samples.
constexpr double usual_point_seconds = 12e-3;

struct Batch {
  Samples by_rank;
  double mean = 0;
  double longest = 0;
};

Batch share_time(const World& world, double own_seconds) {
  Batch batch{world.gather(own_seconds)};
  Samples taking_part;
  std::ranges::copy_if(batch.by_rank, std::back_inserter(taking_part), [](double time) { return !std::isnan(time); });
  batch.mean = mean(taking_part);
  batch.longest = std::ranges::max(taking_part);
  return batch;
}

Batch run_batch(const World& world, const Measurement& measurement, int count) {
  world.barrier();
  return share_time(world, measurement.time(count));
}

/// One sample of `count` operations or, for slow ones that can be timed one by one in a queue, several of one each.
std::vector<Batch> take_samples(const World& world, const Measurement& measurement, int count) {
  if (count > 1 || !measurement.time_each) return {run_batch(world, measurement, count)};
  world.barrier();
  std::vector<Batch> batches;
  for (const double seconds : measurement.time_each(fewest_samples)) batches.push_back(share_time(world, seconds));
  return batches;
}

int count_for(const Measurement& measurement, double reported) {
  const double seconds_each = reported * measurement.parts;
  // Operations so slow that a batch would only cost time are timed alone.
  const double least = std::clamp(10 * sample_seconds / seconds_each, 1.0, 1.0 * measurement.least_iterations);
  return static_cast<int>(std::clamp(sample_seconds / seconds_each, least, 1.0 * measurement.most_iterations));
}

void summarise(const std::vector<Batch>& batches, const Samples& samples, Point& point) {
  const auto interval = median_interval(samples);
  point.time_us = median(samples) * 1e6;
  point.time_us_ci = {interval[0] * 1e6, interval[1] * 1e6};
  point.mean_us = mean(samples) * 1e6;
  point.tail_us = quantile(samples, 0.95) * 1e6;
  point.samples = static_cast<int>(samples.size());
  for (std::size_t rank = 0; rank < batches.front().by_rank.size(); ++rank) {
    Samples own;
    for (const auto& batch : batches) own.push_back(batch.by_rank[rank] * 1e6);
    if (std::isnan(own.front()) || median(own) <= point.slowest_us) continue;
    point.slowest_us = median(own);
    point.slowest_rank = static_cast<int>(rank);
  }
}

}  // namespace

Point sample(Context& context, const Measurement& measurement, const std::string& benchmark, std::size_t bytes) {
  Point point{.benchmark = benchmark, .bytes = bytes, .skipped = measurement.skipped};
  if (!point.skipped.empty()) return point;
  const World& world = context.world;

  // The warm-up may set up connections, so a second batch corrects its estimate.
  int count = count_for(measurement, run_batch(world, measurement, 1).mean);
  world.together([&] {
    measurement.prepare();
    context.device.synchronize();
  });

  context.meeting.wait_for_all();
  const double precision = context.workload.precision;
  const double budget = usual_point_seconds * std::pow(Workload{}.precision / precision, 2);
  std::vector<Batch> batches;
  Samples samples;
  for (double spent = 0;;) {
    const auto taken = take_samples(world, measurement, count);
    if (const int better = count_for(measurement, std::ranges::max(taken, {}, &Batch::mean).mean);
        samples.empty() && 4 * better > 5 * count) {
      count = better;
      continue;
    }
    for (const auto& batch : taken) {
      spent += batch.longest * measurement.parts * count;
      samples.push_back(batch.mean);
      batches.push_back(batch);
    }
    if (samples.size() < fewest_samples) continue;
    const auto [low, high] = median_interval(samples);
    if ((spent >= budget || high - low <= 2 * precision * median(samples)) && context.meeting.all_have_enough()) break;
  }
  world.together([&] { measurement.verify(count); });

  summarise(batches, samples, point);
  point.iterations = count;
  point.gb_per_s = measurement.payload * static_cast<double>(bytes) / point.time_us / 1e3;
  point.bus_gb_per_s = measurement.traffic * static_cast<double>(bytes) / point.time_us / 1e3;
  return point;
}

}  // namespace launchmatrix
