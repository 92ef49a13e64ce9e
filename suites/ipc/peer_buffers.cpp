#include "suites/ipc/peer_buffers.hpp"

namespace launchmatrix {

void PeerBuffers::open(std::size_t words, Sharing sharing, std::optional<int> only) {
  const World& world = context_.world;
  world.together([&] { own_ = context_.device.allocate_shared(words, sharing); });
  auto exports = world.gather(own_.exported, World::Scope::node);
  const auto descriptors =
      sharing == Sharing::descriptor ? exchange_descriptors(world, own_.exported.descriptor) : std::vector<Fd>();

  std::vector<Word*> addresses(exports.size(), own());
  world.together([&] {
    for (int peer = 0; peer < std::ssize(exports); ++peer) {
      if (peer == world.local_rank() || peer != only.value_or(peer)) continue;
      if (sharing == Sharing::descriptor) exports[peer].descriptor = descriptors[peer].get();
      try {
        addresses[peer] = peers_.emplace_back(context_.device.open(exports[peer], sharing)).get();
      } catch (const Failure& failure) {
        throw Failure::to_open_peer(world.node_ranks()[peer], failure);
      }
    }
  });
  addresses_ = std::move(addresses);
}

void PeerBuffers::close() {
  addresses_.clear();
  context_.world.barrier();
  peers_.clear();
  context_.world.barrier();
  own_ = {};
}

}  // namespace launchmatrix
