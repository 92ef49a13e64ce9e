#include "suites/worker/sampler.hpp"

#include <fmt/format.h>

#include <cmath>
#include <ranges>

namespace launchmatrix {
namespace {

/// Limits for `verify_fresh_data`, which repeats the operation to catch intermittent faults.
constexpr double max_verification_seconds = 2e-3;
constexpr int max_verified_operations = 128;
/// The first sample is taken again if it calls for more than this many times its iterations.
constexpr double max_iteration_growth = 1.25;

}  // namespace

Sampler::Sampler(Context& context, std::function<Measurement()> make, Series series, std::size_t bytes)
    : context_(context), make_(std::move(make)), measurement_(make_()), series_(std::move(series)), bytes_(bytes) {
  if (!measurement_.skipped.empty()) return;
  if (measurement_.independent == Measurement::Independent::rank)
    partners_ = context.world.gather(measurement_.partner);
  // Concurrent jobs must time the same point at the same time, so they cannot interleave.
  finished_ = !measurement_.interleaves || context.job_barrier.has_other_jobs();
  if (!finished_) context.prepare(measurement_);
  // Estimate the count from a warm-up. That may include connection set-up, so `take_samples` corrects the count.
  count_ = iterations_for(measurement_, run_batch(1).mean);
  if (finished_) {
    context.prepare(measurement_);
    context.job_barrier.wait_for_all();
    while (!has_enough() || !context.job_barrier.all_have_enough()) take_samples();
  }
  context.world.together([&] { measurement_.verify(finished_ ? count_ : 1); });
}

void Sampler::finish_interleaved(std::list<Sampler>& samplers) {
  const Sampler* previous = nullptr;
  while (!std::ranges::all_of(samplers, &Sampler::finished_)) {
    for (auto& sampler : samplers) {
      if (sampler.finished_) continue;
      // Warm up again: another benchmark may have left another rank's context active on the GPU.
      if (previous == nullptr || previous->series_.name != sampler.series_.name) sampler.run_batch(1);
      sampler.take_samples();
      sampler.finished_ = sampler.has_enough();
      previous = &sampler;
    }
  }
}

void Sampler::verify_fresh_data() const {
  if (!measurement_.skipped.empty()) return;
  const auto start = Clock::now();
  for (int operation = 0; operation < max_verified_operations; ++operation) {
    const Measurement fresh = make_();
    context_.prepare(fresh);
    fresh.time(1);
    context_.world.together([&] { fresh.verify(1); });
    if (context_.world.any(seconds_since(start) > max_verification_seconds)) return;
  }
}

std::string Sampler::name() const { return fmt::format("{} at {}", series_.name, format_size(bytes_)); }

Sampler::Batch Sampler::share_time(double own_seconds) const {
  Batch batch{context_.world.gather(own_seconds)};
  Samples taking_part;
  std::ranges::copy_if(batch.by_rank, std::back_inserter(taking_part), [](double time) { return !std::isnan(time); });
  batch.mean = mean(taking_part);
  batch.longest = std::ranges::max(taking_part);
  return batch;
}

Sampler::Batch Sampler::run_batch(int count) const {
  context_.world.barrier();
  return share_time(measurement_.time(count));
}

/// Takes one sample of `count_` operations, or several samples of one operation each if `time_each` applies.
void Sampler::take_samples() {
  std::vector<Batch> taken;
  if (count_ > 1 || !measurement_.time_each) {
    taken.push_back(run_batch(count_));
  } else {
    context_.world.barrier();
    for (const double seconds : measurement_.time_each(min_samples)) taken.push_back(share_time(seconds));
  }
  if (const int better = iterations_for(measurement_, std::ranges::max(taken, {}, &Batch::mean).mean);
      samples_.empty() && better > max_iteration_growth * count_) {
    count_ = better;
    return take_samples();
  }
  for (auto& batch : taken) {
    spent_ += batch.longest * measurement_.parts * count_;
    samples_.push_back(batch.mean);
    batches_.push_back(std::move(batch));
  }
}

std::vector<Part> Sampler::parts(const Samples& median_us_by_rank) const {
  std::vector<Part> parts;
  for (const auto& [rank, partner] : std::views::enumerate(partners_)) {
    if (std::isnan(median_us_by_rank[rank])) continue;
    auto& part = parts.emplace_back(Part{{static_cast<int>(rank)}, median_us_by_rank[rank]});
    if (partner >= 0) part.ranks.push_back(partner);
  }
  if (measurement_.independent != Measurement::Independent::node || context_.world.nodes().size() == 1) return parts;
  for (const auto& ranks : context_.world.nodes()) {
    auto times = list_of<Samples>(ranks, [&](const auto& rank) { return median_us_by_rank[rank]; });
    parts.push_back({ranks, mean(times)});
  }
  return parts;
}

Point Sampler::point() const {
  Point point{.benchmark = series_.name, .bytes = bytes_, .skipped = measurement_.skipped};
  if (!point.skipped.empty()) return point;
  const auto interval = median_interval(samples_);
  point.time_us = median(samples_) * 1e6;
  point.time_us_ci = {interval[0] * 1e6, interval[1] * 1e6};
  point.mean_us = mean(samples_) * 1e6;
  point.tail_us = quantile(samples_, 0.95) * 1e6;
  point.samples = static_cast<int>(samples_.size());
  point.iterations = count_;
  point.gb_per_s = measurement_.payload * static_cast<double>(bytes_) / point.time_us / 1e3;
  point.bus_gb_per_s = measurement_.traffic * static_cast<double>(bytes_) / point.time_us / 1e3;
  Samples by_rank;
  for (std::size_t rank = 0; rank < batches_.front().by_rank.size(); ++rank) {
    auto own = list_of<Samples>(batches_, [&](const auto& batch) { return batch.by_rank[rank] * 1e6; });
    by_rank.push_back(std::isnan(own.front()) ? no_part : median(own));
    if (!(by_rank.back() > point.slowest_us)) continue;
    point.slowest_us = by_rank.back();
    point.slowest_rank = static_cast<int>(rank);
  }
  point.parts = parts(by_rank);
  return point;
}

}  // namespace launchmatrix
