#include "support/index_set.hpp"

#include <sched.h>

#include <ranges>
#include <vector>

#include "support/error.hpp"
#include "support/text.hpp"

namespace launchmatrix {
namespace {

constexpr int max_cpus = 16384;

/// Calls `visit` with the first and last index of each range in `list`.
template <class Visit>
void for_each_range(std::string_view list, Visit visit) {
  while (!list.empty()) {
    const auto range = trim(list.substr(0, list.find(',')));
    list.remove_prefix(std::min(list.find(','), list.size() - 1) + 1);
    visit(parse_int(range.substr(0, range.find('-'))).value_or(0),
          std::min(parse_int(range.substr(range.rfind('-') + 1)).value_or(-1), max_cpus));
  }
}

}  // namespace

IndexSet parse_indices(std::string_view list) {
  IndexSet indices;
  for_each_range(list, [&](int first, int last) {
    for (int index = first; index <= last; ++index) indices.insert(indices.end(), index);
  });
  return indices;
}

std::string format_indices(const IndexSet& indices) {
  Strings ranges;
  for (const auto run : indices | std::views::chunk_by([](int one, int next) { return next == one + 1; }))
    ranges.push_back(run.front() == run.back() ? std::to_string(run.front())
                                               : fmt::format("{}-{}", run.front(), run.back()));
  return join(ranges, ",");
}

bool intersects(std::string_view list, const IndexSet& indices) {
  bool found = false;
  for_each_range(list, [&](int first, int last) {
    const auto next = indices.lower_bound(first);
    found = found || (next != indices.end() && *next <= last);
  });
  return found;
}

IndexSet own_cpus() {
  std::vector<cpu_set_t> mask(max_cpus / CPU_SETSIZE);
  const auto bytes = mask.size() * sizeof(cpu_set_t);
  if (::sched_getaffinity(0, bytes, mask.data()) != 0) throw_errno("cannot read the CPU affinity");
  IndexSet cpus;
  for (int cpu = 0; cpu < max_cpus; ++cpu) {
    if (CPU_ISSET_S(cpu, bytes, mask.data())) cpus.insert(cpu);
  }
  return cpus;
}

}  // namespace launchmatrix
