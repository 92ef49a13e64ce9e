#pragma once

#include "suites/device/device.hpp"

namespace launchmatrix {

/// Host memory, shared through anonymous files, so that a crash leaves nothing in /dev/shm.
class HostDevice : public Device {
 public:
  std::optional<bool> mps() const override { return std::nullopt; }
  bool can_share(Sharing /*sharing*/) const override { return true; }
  std::size_t free_bytes() const override;

  Buffer allocate(std::size_t words) override;
  Buffer allocate_pinned(std::size_t words) override { return allocate(words); }
  SharedBuffer allocate_shared(std::size_t words, Sharing sharing) override;
  Buffer open(const Export& exported, Sharing sharing) override;

  void fill(Word* data, std::size_t words, const Pattern& pattern) override;
  void copy(Word* to, const Word* from, std::size_t words) override;
  void accumulate(const PeerGroup& group, std::size_t words) override;
  void synchronize() override {}
  std::optional<std::size_t> find_mismatch(const Word* data, std::size_t words, const Pattern& pattern) override;
};

}  // namespace launchmatrix
