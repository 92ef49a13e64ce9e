#include "suites/worker/suite.hpp"

namespace launchmatrix {

std::vector<std::size_t> Context::gpus_of_node() const {
  return world.gather(std::hash<std::string>()(placement.gpu), World::Scope::node);
}

void Context::prepare(const Measurement& measurement) const {
  world.together([&] {
    measurement.prepare();
    device.settle();
  });
}

std::size_t Context::capacity(std::size_t buffers, std::size_t least) const {
  const auto gpus = gpus_of_node();
  const auto sharers = static_cast<std::size_t>(std::ranges::count(gpus, gpus[world.local_rank()]));
  // A fifth is left to the libraries under test.
  const auto room = world.least(device.free_bytes() / 5 * 4 / sharers / buffers);
  std::size_t words = least;
  for (const auto bytes : workload.sizes) {
    if (bytes <= room) words = std::max(words, bytes / sizeof(Word));
  }
  return words;
}

}  // namespace launchmatrix
