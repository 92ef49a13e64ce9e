#include "suites/device/device.hpp"

#include <fmt/format.h>

#include "suites/worker/failure.hpp"
#include "support/units.hpp"

namespace launchmatrix {

void Device::accumulate_in_step(const PeerGroup& /*group*/, std::size_t /*words*/, int /*count*/) {
  throw std::logic_error("this device has no barriers");
}

void Device::verify(const Word* data, std::size_t words, const Pattern& pattern, const std::string& what) {
  const auto index = find_mismatch(data, words, pattern);
  if (!index) return;
  Word found = 0;
  copy(&found, data + *index, 1);
  synchronize();
  throw Failure(fmt::format("{} of {}: word {} is {:#018x} and should be {:#018x}", what,
                            format_size(words * sizeof(Word)), *index, found, word_at(pattern, *index)),
                "wrong-result");
}

std::vector<double> Device::time_each(int count, const std::function<void(int)>& operation) {
  std::vector<double> seconds;
  for (int i = 0; i <= count; ++i) {
    const auto start = Clock::now();
    operation(i);
    synchronize();
    if (i > 0) seconds.push_back(seconds_since(start));
  }
  return seconds;
}

}  // namespace launchmatrix
