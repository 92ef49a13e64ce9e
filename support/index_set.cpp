#include "support/index_set.hpp"

#include <sched.h>

#include <vector>

#include "support/error.hpp"
#include "support/text.hpp"

namespace launchmatrix {
namespace {
constexpr int most_cpus = 16384;
}

IndexSet parse_indices(std::string_view list) {
  IndexSet indices;
  for (const auto& range : split(list, ',')) {
    const auto ends = split(range, '-');
    if (ends.empty()) continue;
    const int last = std::min(parse_int(ends.back()).value_or(-1), most_cpus);
    for (int index = parse_int(ends.front()).value_or(0); index <= last; ++index) indices.insert(indices.end(), index);
  }
  return indices;
}

std::string format_indices(const IndexSet& indices) {
  Strings ranges;
  for (auto at = indices.begin(); at != indices.end();) {
    const int first = *at;
    int last = first;
    while (++at != indices.end() && *at == last + 1) ++last;
    ranges.push_back(first == last ? std::to_string(first) : fmt::format("{}-{}", first, last));
  }
  return join(ranges, ",");
}

bool intersects(const IndexSet& first, const IndexSet& second) {
  return std::ranges::any_of(first, [&](int index) { return second.contains(index); });
}

IndexSet own_cpus() {
  std::vector<cpu_set_t> mask(most_cpus / CPU_SETSIZE);
  const auto bytes = mask.size() * sizeof(cpu_set_t);
  if (::sched_getaffinity(0, bytes, mask.data()) != 0) throw_errno("cannot read the CPU affinity");
  IndexSet cpus;
  for (int cpu = 0; cpu < most_cpus; ++cpu) {
    if (CPU_ISSET_S(cpu, bytes, mask.data())) cpus.insert(cpu);
  }
  return cpus;
}

}  // namespace launchmatrix
