#pragma once

// The results of a sweep, arranged for judging. A node is an index into the list of `SweptNode`s.

#include <set>
#include <utility>

#include "results/record/run.hpp"

namespace launchmatrix {

struct SweptNode {
  std::string name;
  std::size_t type = 0;  ///< nodes of one type are twins, which should be equally fast
  bool shared = false;
  std::string host;

  bool has_host(const std::string& host_name) const { return host_name == (host.empty() ? name : host); }
};

/// The launches of one cell on one node, or on one pair of nodes.
struct NodeSetResults {
  std::string id;
  NodeIndices nodes;
  Rounds launches;
  std::size_t passes = 0;  ///< expected failures included
  std::size_t failures = 0;
  std::optional<Finding> failure;  ///< the cause of one of them; a hang if there was one
  bool missed = false;             ///< its launches passed, but together they miss a limit or their baseline

  std::size_t unstarted = 0;  ///< the failures in which the launcher started no rank
  bool failed_last = false;

  void miss(const Finding& cause) {
    failure = cause;
    missed = true;
    failures = std::exchange(passes, 0);
  }
  bool hung() const { return unstarted > 0 || (failure && failure->cause == CauseId("hang")); }
  bool unkillable() const { return failure && failure->cause == CauseId("unkillable-rank"); }
};

/// A doubt about a node or, with two nodes, about the link between them.
struct Suspect {
  enum class Kind { slow, failure, hang };
  /// An open suspect needs more launches. More launches would not decide an unsettled one.
  enum class State { open, unsettled, confirmed };

  NodeIndices nodes;
  Kind kind = Kind::failure;
  State state = State::open;
  std::string reason;  ///< completes a sentence that starts with the node or link

  // These are set only for `Kind::slow`.
  double excess = 0;
  std::string suite;
  Strings cells;  ///< the ids that show it
};

/// One cell of the matrix, on all the nodes or pairs that it ran on.
struct SweptCell {
  std::string id;
  std::size_t width = 1;  ///< nodes in each launch
  std::vector<NodeSetResults> node_sets;

  std::vector<Suspect> suspects;
  std::set<std::size_t> unproven;  ///< nodes that have not been seen to do well in it
  /// For each node that has figures, the least slowdown that could be named, as a share. Infinite without twins.
  std::map<std::size_t, double> resolution;
  double coarsest_resolution = 0;  ///< the same for the noisiest figure that was compared
};

/// Where `changes` show a pair to be slower than its baseline, the retries of its nodes with other partners miss that
/// baseline too if they come nearer to the slow figure than to it.
void lend_baselines(SweptCell& cell, const std::vector<Change>& changes);

/// Adds to `cell` the nodes and links that its failures point at.
void trace_failures(SweptCell& cell, const std::vector<SweptNode>& nodes);

/// Adds to `cell` the nodes and links that are slower than their twins. It is one of `cell_count` that could raise an
/// alarm.
void find_outliers(SweptCell& cell, const std::vector<SweptNode>& nodes, std::size_t cell_count);

}  // namespace launchmatrix
