#include "suites/worker/suite.hpp"

namespace launchmatrix {

Measurement copy_measurement(Context& context, Word* to, const Word* from, Word* own_source, std::size_t words,
                             bool active) {
  Device& device = context.device;
  const Pattern data{.seed = context.fresh_seed()};
  return {.prepare =
              [=, &device] {
                device.fill(own_source, words, data);
                device.fill(to, words, poison(data.seed));
              },
          .time =
              [=, &device](int count) {
                return active ? time_queued(device, count, [&](int) { device.copy(to, from, words); }) : no_part;
              },
          .verify =
              [=, &device](int) {
                if (active) device.verify(to, words, data, "a copy");
              },
          .min_iterations = 16,
          .independent = Measurement::Independent::rank};
}

}  // namespace launchmatrix
