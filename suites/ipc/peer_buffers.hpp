#pragma once

#include "suites/worker/suite.hpp"
#include "suites/worker/world.hpp"

namespace launchmatrix {

/// One exported buffer in each rank of a node, opened in all the others.
class PeerBuffers {
 public:
  explicit PeerBuffers(Context& context) : context_(context) {}

  /// Collective, as is `close`. Call `close` even if this throws Abandoned. With `only`, it opens that peer alone.
  void open(std::size_t words, Sharing sharing, std::optional<int> only = std::nullopt);
  /// Closes the peers' buffers before any rank frees its own.
  void close();

  bool is_open() const { return !addresses_.empty(); }
  /// By local rank.
  const std::vector<Word*>& addresses() const { return addresses_; }
  Word* own() const { return own_.memory.get(); }

 private:
  Context& context_;
  SharedBuffer own_;
  std::vector<Buffer> peers_;
  std::vector<Word*> addresses_;
};

/// Collective: gives `descriptor` to the other ranks of the node, and returns theirs by local rank.
std::vector<Fd> exchange_descriptors(const World& world, int descriptor);

}  // namespace launchmatrix
