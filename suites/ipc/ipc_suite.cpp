#include "suites/ipc/accumulator.hpp"
#include "suites/worker/suite.hpp"

namespace launchmatrix {
namespace {

/// Lengths in words: fewer than the ranks, odd, and on both sides of each threshold in the accumulator's kernels.
constexpr std::array<std::size_t, 7> awkward_lengths{1, 3, 127, 4095, 4097, 262143, 300001};
constexpr std::size_t descriptor_check_words = 4097;
constexpr int rounds_per_length = 3;

class IpcSuite : public Suite {
 public:
  explicit IpcSuite(Context& context)
      : context_(context),
        capacity_(context.capacity(2, awkward_lengths.back())),
        by_handle_(context),
        by_descriptor_(context) {}

  void check(const std::string& name) override {
    if (name == "open-peers") {
      accumulator();
    } else if (name == "fresh-rounds") {
      for (const auto words : awkward_lengths) check_rounds(accumulator(), words);
    } else if (context_.world.any(!context_.device.can_share(Sharing::descriptor))) {
      context_.recorder.label("no shareable virtual memory");
    } else {
      by_descriptor_.open(descriptor_check_words, Sharing::descriptor);
      check_rounds(by_descriptor_, descriptor_check_words);
    }
  }

  Measurement measurement(const Series& series, std::size_t words) override {
    if (words > capacity_) return too_large();
    Accumulator& sum = accumulator();
    if (series.name == "copy") {
      // The upper bound for `accumulate`: one rank copies while the others are idle.
      auto copy =
          copy_measurement(context_, sum.result(), sum.input(), sum.input(), words, context_.world.local_rank() == 0);
      copy.traffic = 2;
      return copy;
    }
    const Word seed = context_.fresh_seed();
    return {
        .prepare = [=, &sum] { sum.prepare(words, seed); },
        .time = [=, this, &sum](
                    int count) { return time_queued(context_.device, 1, [&](int) { sum.run(words, count); }) / count; },
        .verify = [=, &sum](int) { sum.verify(words, seed); },
        .min_iterations = sum.concurrent() ? 16 : 1,
        .traffic = sum.traffic(),
        .independent = Measurement::Independent::node};
  }

  void close() override {
    by_descriptor_.close();
    by_handle_.close();
  }

 private:
  Accumulator& accumulator() {
    if (!by_handle_.is_open()) by_handle_.open(capacity_, Sharing::handle);
    return by_handle_;
  }

  /// Sums fresh data in each round, to detect a missing barrier or a stale read. The fills are only queued, so only the
  /// sum's own barriers keep peers from reading too early.
  void check_rounds(Accumulator& sum, std::size_t words) {
    for (int round = 0; round < rounds_per_length; ++round) {
      const Word seed = context_.fresh_seed();
      context_.world.together([&] { sum.prepare(words, seed); });
      sum.run(words, 1);
      context_.world.together([&] { sum.verify(words, seed); });
    }
  }

  Context& context_;
  std::size_t capacity_;
  Accumulator by_handle_;
  Accumulator by_descriptor_;
};

}  // namespace

std::unique_ptr<Suite> make_ipc_suite(Context& context) { return std::make_unique<IpcSuite>(context); }

}  // namespace launchmatrix
