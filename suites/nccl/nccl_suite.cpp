// NCCL's collectives, sized and timed as nccl-tests does: a size is the larger of a rank's two buffers, calls are
// queued back to back, and each call moves on through the buffers.
#include "suites/nccl/communicator.hpp"
#include "suites/worker/platform.hpp"
#include "support/statistics.hpp"

namespace launchmatrix {
namespace {

constexpr int calls_in_a_batch = 20;

struct NcclType {
  Element element;
  ncclDataType_t type;
  std::size_t per_word;
};

NcclType nccl_type(const std::string& name) {
  if (name == "half") return {Element::float16, ncclFloat16, 4};
  if (name == "bfloat16") return {Element::bfloat16, ncclBfloat16, 4};
  return {Element::float32, ncclFloat32, 2};
}

class NcclSuite : public Suite {
 public:
  explicit NcclSuite(Context& context)
      : context_(context),
        device_(context.device),
        rank_(context.world.rank()),
        ranks_(context.world.size()),
        capacity_(context.capacity(2, checked_lengths.back())),
        nccl_(context) {}

  void check(const std::string& name) override {
    connect();
    if (name == "init") return;
    for (const auto words : checked_lengths) {
      const auto sum = measurement({"allreduce", "allreduce", "float"}, words);
      context_.prepare(sum);
      context_.world.together([&] {
        sum.time(1);
        sum.verify(1);
      });
    }
  }

  Measurement measurement(const Series& series, std::size_t words) override {
    if (words > capacity_) return too_large();
    const bool reduces = series.benchmark == "allreduce";
    const bool whole = reduces || series.benchmark == "broadcast";
    // As in nccl-tests, a rank's part is a multiple of 16 bytes, which NCCL's fast path needs.
    const std::size_t chunk = whole ? words : words / static_cast<std::size_t>(ranks_) / 2 * 2;
    if (chunk == 0) return {.skipped = "less than 16 bytes for each rank"};
    connect();

    const Call call{series.benchmark, nccl_type(series.variant), context_.fresh_seed(), chunk,
                    whole ? chunk : chunk * ranks_};
    const std::size_t slots = std::min<std::size_t>(capacity_ / call.span, calls_in_a_batch);
    const double share = static_cast<double>(call.span) / static_cast<double>(words);
    const double others = (ranks_ - 1.0) / ranks_;
    const auto nth_call = [=, this](int i) { enqueue(call, i % slots * call.span); };
    const auto what = "NCCL's " + call.collective;
    return {.prepare =
                [=, this] {
                  device_.fill(send_.get(), slots * call.span, input_of(call, rank_));
                  device_.fill(receive_.get(), slots * call.span, poison(call.seed));
                },
            .time =
                [=, this](int count) {
                  const auto deadline = nccl_.deadline_for(what);
                  return time_queued(device_, count, nth_call);
                },
            .verify = [=, this](int count) { verify(call, std::min<std::size_t>(count, slots)); },
            .time_each =
                [=, this](int count) {
                  const auto deadline = nccl_.deadline_for(what);
                  // Add a share of the batch's fixed overhead to each call, as nccl-tests does.
                  const auto start = Clock::now();
                  auto seconds = device_.time_each(count, nth_call);
                  const double once = seconds_since(start) - (count + 1) * mean(seconds);
                  for (double& each : seconds) each += std::max(once, 0.0) / calls_in_a_batch;
                  return seconds;
                },
            .min_iterations = calls_in_a_batch,
            .max_iterations = calls_in_a_batch,
            .payload = share,
            .traffic = share * (reduces ? 2 * others
                                : whole ? 1
                                        : others)};
  }

  void close() override {
    // Read the transports last, since NCCL connects a channel only when a collective or a size first needs it.
    for (const auto& transport : nccl_.transports()) context_.recorder.label(transport);
    nccl_.destroy();
  }

 private:
  /// Short, odd, and long enough for each of NCCL's protocols.
  static constexpr std::array<std::size_t, 3> checked_lengths{1, 4097, 262145};

  struct Call {
    std::string collective;
    NcclType type;
    Word seed;
    std::size_t chunk;  ///< one rank's part, in words
    std::size_t span;   ///< the larger buffer
  };

  void connect() {
    if (nccl_.get() != nullptr) return;
    nccl_.connect();
    context_.world.together([&] {
      send_ = device_.allocate(capacity_);
      receive_ = device_.allocate(capacity_);
      device_.fill(send_.get(), capacity_, contribution(Element::float32, 0, rank_, ranks_));
    });
  }

  Pattern input_of(const Call& call, int rank) const {
    return contribution(call.type.element, call.seed, rank, ranks_);
  }

  void enqueue(const Call& call, std::size_t offset) {
    const Word* send = send_.get() + offset;
    Word* receive = receive_.get() + offset;
    const std::size_t count = call.chunk * call.type.per_word;
    const auto type = call.type.type;
    auto* stream = static_cast<cudaStream_t>(device_.native_stream());
    if (call.collective == "allreduce") {
      nccl_.check(ncclAllReduce(send, receive, count, type, ncclSum, nccl_.get(), stream), "ncclAllReduce");
    } else if (call.collective == "broadcast") {
      nccl_.check(ncclBroadcast(send, receive, count, type, 0, nccl_.get(), stream), "ncclBroadcast");
    } else if (call.collective == "all-gather") {
      nccl_.check(ncclAllGather(send, receive, count, type, nccl_.get(), stream), "ncclAllGather");
    } else if (call.collective == "reduce-scatter") {
      nccl_.check(ncclReduceScatter(send, receive, count, type, ncclSum, nccl_.get(), stream), "ncclReduceScatter");
    } else {
      nccl_.check(ncclGroupStart(), "ncclGroupStart");
      for (int peer = 0; peer < ranks_; ++peer) {
        nccl_.check(ncclSend(send + peer * call.chunk, count, type, peer, nccl_.get(), stream), "ncclSend");
        nccl_.check(ncclRecv(receive + peer * call.chunk, count, type, peer, nccl_.get(), stream), "ncclRecv");
      }
      nccl_.check(ncclGroupEnd(), "ncclGroupEnd");
    }
  }

  void verify(const Call& call, std::size_t slots) {
    // Verifies that `words` words at offset `to` equal those at offset `from` of `source`.
    const auto expect = [&](std::size_t to, Pattern source, std::size_t from, std::size_t words) {
      source.first = from;
      device_.verify(receive_.get() + to, words, source, "NCCL's " + call.collective);
    };
    const auto sum = total(call.type.element, call.seed, ranks_);
    if (call.collective == "allreduce" || call.collective == "broadcast") {
      expect(0, call.collective == "allreduce" ? sum : input_of(call, 0), 0, slots * call.span);
      return;
    }
    const std::size_t own = call.collective == "all-gather" ? 0 : rank_ * call.chunk;
    for (std::size_t offset = 0; offset < slots * call.span; offset += call.span) {
      if (call.collective == "reduce-scatter") {
        expect(offset, sum, offset + own, call.chunk);
        continue;
      }
      for (int peer = 0; peer < ranks_; ++peer)
        expect(offset + peer * call.chunk, input_of(call, peer), offset + own, call.chunk);
    }
  }

  Context& context_;
  Device& device_;
  int rank_;
  int ranks_;
  std::size_t capacity_;
  Buffer send_;
  Buffer receive_;
  NcclCommunicator nccl_;
};

}  // namespace

std::unique_ptr<Suite> make_nccl_suite(Context& context) { return std::make_unique<NcclSuite>(context); }

void add_nccl_suite(Platform& platform) {
  platform.suites["nccl"] = make_nccl_suite;
  platform.before_mpi["nccl"] = capture_nccl_log;
}

}  // namespace launchmatrix
