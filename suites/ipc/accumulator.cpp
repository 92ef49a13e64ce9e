#include "suites/ipc/accumulator.hpp"

#include <set>

namespace launchmatrix {

void Accumulator::open(std::size_t capacity, Sharing sharing) {
  const World& world = context_.world;
  Device& device = context_.device;
  const auto gpus = context_.gpus_of_node();
  const auto distinct = std::set(gpus.begin(), gpus.end()).size();
  // Without MPS, ranks take turns on a GPU, and a kernel that spins for a peer would burn its whole time slice.
  const bool is_time_sliced = distinct < gpus.size() && context_.placement.mps != true;
  concurrent_ = !world.any(is_time_sliced || !device.has_barriers());

  // One guard word more than asked, to detect a write beyond the end.
  group_ = {.ranks = static_cast<int>(gpus.size()),
            .self = world.local_rank(),
            .capacity = capacity + 1,
            .one_gpu = distinct == 1};
  buffers_.open(group_.words(), sharing);
  world.together([&] {
    device.fill(buffers_.own(), group_.input(), Pattern{.weight = 0});
    device.fill(input(), group_.words() - group_.input(), poison(0));
    device.synchronize();
  });
  group_.buffers = buffers_.addresses().data();
}

void Accumulator::prepare(std::size_t words, Word seed) {
  context_.device.fill(input(), words, contribution(Element::fixed64, seed, group_.self, group_.ranks));
  context_.device.fill(result(), words + 1, poison(seed));
}

void Accumulator::run(std::size_t words, int count) {
  if (concurrent_) {
    context_.device.accumulate_in_step(group_, words, count);
    return;
  }
  const auto meet_on_host = [&] {
    context_.device.synchronize();
    context_.world.barrier(World::Scope::node);
  };
  for (int i = 0; i < count; ++i) {
    meet_on_host();
    context_.device.accumulate(group_, words);
    meet_on_host();
  }
}

void Accumulator::verify(std::size_t words, Word seed) {
  context_.device.verify(result(), words, total(Element::fixed64, seed, group_.ranks), "the accumulated total");
  auto behind = poison(seed);
  behind.first = words;
  context_.device.verify(result() + words, 1, behind, "the guard behind the total");
}

}  // namespace launchmatrix
