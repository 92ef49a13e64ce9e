// Copies between host and GPU, within a GPU, and from the next rank's GPU. All ranks copy at once, as applications do.
#include <set>

#include "suites/ipc/peer_buffers.hpp"
#include "suites/worker/suite.hpp"

namespace launchmatrix {
namespace {

class CopySuite : public Suite {
 public:
  explicit CopySuite(Context& context) : context_(context), capacity_(context.capacity(3, 1024)), peers_(context) {
    context.world.together([&] {
      first_ = context.device.allocate(capacity_);
      second_ = context.device.allocate(capacity_);
      host_ = context.device.allocate_pinned(capacity_);
    });
  }

  void check(const std::string& /*name*/) override {
    Device& device = context_.device;
    const Pattern data{.seed = context_.fresh_seed()};
    context_.world.together([&] {
      device.fill(first_.get(), capacity_, data);
      device.fill(second_.get(), capacity_, poison(data.seed));
      device.copy(host_.get(), first_.get(), capacity_);
      device.copy(second_.get(), host_.get(), capacity_);
      device.verify(second_.get(), capacity_, data, "a copy to the host and back");
    });
  }

  Measurement measurement(const Series& series, std::size_t words) override {
    if (words > capacity_) return too_large();
    if (series.name == "peer") return from_peer(words);
    Word* from = series.name == "host-to-device" ? host_.get() : first_.get();
    Word* to = series.name == "device-to-host" ? host_.get() : second_.get();
    auto measurement = copy_measurement(context_, to, from, from, words);
    if (series.name == "on-device") measurement.traffic = 2;
    return measurement;
  }

  void close() override { peers_.close(); }

 private:
  Measurement from_peer(std::size_t words) {
    const World& world = context_.world;
    const auto gpus = context_.gpus_of_node();
    const auto denied =
        world.gather(std::hash<std::string>()(join(context_.placement.denied_devices, ",")), World::Scope::node);
    const auto self = static_cast<std::size_t>(world.local_rank());
    auto peer = (self + 1) % gpus.size();
    while (peer != self && gpus[peer] == gpus[self]) peer = (peer + 1) % gpus.size();

    if (!world.any(peer != self)) return {.skipped = to_string(Skip::no_second_gpu)};
    // Only skip: the ipc suite reports this failure, and failing here would lose the other timings.
    if (world.any(std::set(denied.begin(), denied.end()).size() > 1))
      return {.skipped = "a cgroup hides the peer's GPU"};
    if (world.any(is_mig_instance(context_.placement.gpu))) return {.skipped = "MIG instances have no peer access"};
    if (!peers_.is_open()) peers_.open(capacity_, Sharing::handle, static_cast<int>(peer));
    auto copy = copy_measurement(context_, second_.get(), peers_.addresses()[peer], peers_.own(), words, peer != self);
    copy.partner = world.node_ranks()[peer];
    return copy;
  }

  Context& context_;
  std::size_t capacity_;
  Buffer first_;
  Buffer second_;
  Buffer host_;
  PeerBuffers peers_;
};

}  // namespace

std::unique_ptr<Suite> make_copy_suite(Context& context) { return std::make_unique<CopySuite>(context); }

}  // namespace launchmatrix
