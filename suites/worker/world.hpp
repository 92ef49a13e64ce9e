#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "results/record/workload.hpp"
#include "suites/worker/recorder.hpp"

namespace launchmatrix {

/// The MPI job: it starts MPI, finalizes it, and carries everything that ranks must agree on, in host memory.
/// Every call but the accessors is collective.
class World {
 public:
  enum class Scope { all, node };

  explicit World(Recorder& recorder);
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  int rank() const { return rank_; }
  int size() const { return size_; }
  /// The ranks of every node, in rank order.
  const std::vector<std::vector<int>>& nodes() const { return nodes_; }
  const std::vector<int>& node_ranks() const { return nodes_[node_]; }
  int local_rank() const { return local_rank_; }

  void barrier(Scope scope = Scope::all) const;
  bool any(bool mine) const;
  std::size_t least(std::size_t mine) const;
  void broadcast(void* data, std::size_t bytes) const;

  /// Every rank's value, in rank order.
  template <class T>
  std::vector<T> gather(const T& mine, Scope scope = Scope::all) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> all(scope == Scope::all ? static_cast<std::size_t>(size_) : node_ranks().size());
    gather_bytes(&mine, sizeof(T), all.data(), scope);
    return all;
  }
  /// Every rank's text on rank 0, and nothing elsewhere.
  Strings gather_text(const std::string& mine) const;

  /// Runs `work`, which makes no MPI call. If it fails in any rank, throws Abandoned in all of them.
  void together(const std::function<void()>& work) const;

  /// The first line of the library's own version text. Needs no World.
  static std::string library();

 private:
  struct Communicators;
  void gather_bytes(const void* mine, std::size_t bytes, void* all, Scope scope) const;

  Recorder& recorder_;
  std::unique_ptr<Communicators> communicators_;
  int rank_ = 0;
  int size_ = 1;
  int local_rank_ = 0;
  std::size_t node_ = 0;
  std::vector<std::vector<int>> nodes_;
};

}  // namespace launchmatrix
