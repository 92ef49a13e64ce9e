#include <fmt/format.h>

#include <ranges>

#include "suites/device/host_device.hpp"
#include "suites/mpi/traffic.hpp"
#include "suites/worker/suite.hpp"

namespace launchmatrix {
namespace {

/// In words, from 8 B to over 2 MiB: on both sides of the eager, IPC and pipelining thresholds of common MPIs,
/// whatever sizes are timed.
constexpr std::array<std::size_t, 6> threshold_lengths{1, 65, 513, 2049, 16385, 262145};

/// A send and a receive buffer in one kind of memory.
struct MessageBuffers {
  MessageBuffers(const World& world, Device& memory, std::size_t words, std::size_t receive_slots) : device(memory) {
    world.together([&] {
      send = device.allocate(words);
      receive = device.allocate(words * receive_slots);
      device.fill(send.get(), words, poison(0));
      device.synchronize();
    });
  }

  Device& device;
  Buffer send;
  Buffer receive;
};

class MpiSuite : public Suite {
 public:
  explicit MpiSuite(Context& context)
      : context_(context),
        world_(context.world),
        phases_(std::max(partners_of(0, world_.nodes(), false).size(), partners_of(0, world_.nodes(), true).size())),
        capacity_(context.capacity(1 + phases_, threshold_lengths.back())) {}

  void check(const std::string& name) override {
    if (name == host_check) {
      HostDevice host;
      MessageBuffers control(world_, host, threshold_lengths.back(), 1);
      check_messages(control);
      check_allreduce(control);
    } else if (name == "allreduce") {
      check_allreduce(buffers());
    } else {
      check_messages(buffers());
    }
  }

  Measurement measurement(const Series& series, std::size_t words) override {
    if (words > capacity_) return too_large();
    return series.benchmark == "allreduce" ? reduction(buffers(), words) : point_to_point(series, words);
  }

 private:
  MessageBuffers& buffers() {
    if (buffers_) return *buffers_;
    world_.together([&] {
      if (!context_.uses_gpus || mpi_claims_gpu_support() != false) return;
      throw Failure(fmt::format("{} says that it has no CUDA support (MPIX_Query_cuda_support)", World::library()),
                    "mpi-not-gpu-aware");
    });
    return buffers_.emplace(world_, context_.device, capacity_, phases_);
  }

  Pattern message_of(int rank, Word seed) const { return contribution(Element::fixed64, seed, rank, world_.size()); }

  /// Passes messages around a ring, so that every rank sends and receives.
  void check_messages(MessageBuffers& memory) {
    const int next = (world_.rank() + 1) % world_.size();
    const int previous = (world_.rank() + world_.size() - 1) % world_.size();
    for (const auto words : threshold_lengths) {
      const Word seed = context_.fresh_seed();
      world_.together([&] {
        memory.device.fill(memory.send.get(), words, message_of(world_.rank(), seed));
        memory.device.fill(memory.receive.get(), words, poison(seed));
        memory.device.synchronize();
      });
      send_and_receive({memory.send.get(), memory.receive.get(), words}, next, previous);
      world_.together([&] {
        memory.device.verify(memory.receive.get(), words, message_of(previous, seed),
                             fmt::format("rank {}'s message", previous));
      });
    }
  }

  void check_allreduce(MessageBuffers& memory) {
    for (const auto words : threshold_lengths) {
      const auto sum = reduction(memory, words);
      context_.prepare(sum);
      sum.time(1);
      world_.together([&] { sum.verify(1); });
    }
  }

  Measurement reduction(MessageBuffers& memory, std::size_t words) {
    const Word seed = context_.fresh_seed();
    const int ranks = world_.size();
    const Messages messages{memory.send.get(), memory.receive.get(), words};
    return {.prepare =
                [=, this, &memory] {
                  memory.device.fill(memory.send.get(), words,
                                     contribution(Element::int32, seed, world_.rank(), ranks));
                  memory.device.fill(messages.receive, words, poison(seed));
                },
            .time = [=](int count) { return time_allreduce(messages, count); },
            .verify =
                [=, &memory](int) {
                  memory.device.verify(messages.receive, words, total(Element::int32, seed, ranks), "MPI_Allreduce");
                },
            // Average several calls: when ranks take turns on a GPU, the time of a single call varies periodically.
            .min_iterations = 8,
            .traffic = 2.0 * (ranks - 1) / ranks};
  }

  /// Each phase receives into a slot of its own, so that all can be verified at the end.
  Measurement point_to_point(const Series& series, std::size_t words) {
    MessageBuffers& memory = buffers();
    const auto phases = partners_of(world_.rank(), world_.nodes(), series.variant == "inter");
    const Word seed = context_.fresh_seed();
    const bool one_way = series.benchmark == "bandwidth";
    const auto timer = one_way ? time_bandwidth : series.benchmark == "latency" ? time_latency : time_bidirectional;
    const double ways = series.benchmark == "bidirectional" ? 2 : 1;
    const auto prepare = [=, this, &memory] {
      memory.device.fill(memory.send.get(), words, message_of(world_.rank(), seed));
      memory.device.fill(memory.receive.get(), words * phases.size(), poison(seed));
    };
    const auto time = [=, this, &memory](int count) {
      double seconds = no_part;
      for (const auto& [phase, partner] : std::views::enumerate(phases)) {
        if (phase > 0) world_.barrier();
        if (partner.rank < 0) continue;
        const double own = timer({memory.send.get(), memory.receive.get() + phase * words, words}, partner, count);
        if (partner.leads) seconds = own;  // no rank leads twice
      }
      return seconds;
    };
    const auto verify = [=, this, &memory](int) {
      for (const auto& [phase, partner] : std::views::enumerate(phases)) {
        if (partner.rank < 0 || (one_way && partner.leads)) continue;
        memory.device.verify(memory.receive.get() + phase * words, words, message_of(partner.rank, seed),
                             fmt::format("rank {}'s message", partner.rank));
      }
    };
    const auto led = std::ranges::find_if(phases, &Partner::leads);
    return {.prepare = prepare,
            .time = time,
            .verify = verify,
            .parts = timer == time_latency ? 2 : window_for(words),
            .payload = ways,
            .traffic = ways,
            .interleaves = true,
            .independent = Measurement::Independent::rank,
            .partner = led == phases.end() ? -1 : led->rank};
  }

  Context& context_;
  const World& world_;
  std::size_t phases_;
  std::size_t capacity_;
  std::optional<MessageBuffers> buffers_;
};

}  // namespace

std::unique_ptr<Suite> make_mpi_suite(Context& context) { return std::make_unique<MpiSuite>(context); }

}  // namespace launchmatrix
