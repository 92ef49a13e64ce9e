#pragma once

#include <algorithm>
#include <future>
#include <thread>
#include <vector>

namespace launchmatrix {

/// Returns `make(i)` for each i below `count`, in order. A large count is divided among a few threads.
template <class Make>
auto parallel_map(std::size_t count, const Make& make) {
  std::vector<decltype(make(count))> made(count);
  constexpr std::size_t min_parallel_count = 256;  // fewer items run on one thread
  constexpr unsigned max_threads = 8U;             // a login node has other users
  const std::size_t threads =
      count < min_parallel_count ? 1 : std::clamp(std::thread::hardware_concurrency(), 1U, max_threads);
  const auto make_share = [&](std::size_t thread) {
    for (auto i = count * thread / threads; i < count * (thread + 1) / threads; ++i) made[i] = make(i);
  };
  std::vector<std::future<void>> others;
  for (std::size_t thread = 1; thread < threads; ++thread)
    others.push_back(std::async(std::launch::async, make_share, thread));
  make_share(0);
  for (auto& other : others) other.get();
  return made;
}

}  // namespace launchmatrix
