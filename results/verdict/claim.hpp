#pragma once

#include "support/enum_names.hpp"

namespace launchmatrix {

/// One thing that a run set out to prove. A run passes only if all of its claims are proven.
struct Claim {
  enum class Kind { run, launch, node, gpu, link, limit, baseline };
  /// From the best to the worst.
  enum class State { proven, unproven, failed };

  Kind kind = Kind::run;
  std::string subject;  ///< a cell's id, a list of nodes, or the text of a limit
  State state = State::unproven;
  std::string reason;  ///< a whole sentence, which reports print for a claim that is unproven

  static Claim proven(Kind kind, std::string subject) { return {kind, std::move(subject), State::proven}; }
  static Claim unproven(Kind kind, std::string subject, std::string reason) {
    return {kind, std::move(subject), State::unproven, std::move(reason)};
  }
  static Claim failed(Kind kind, std::string subject, std::string reason) {
    return {kind, std::move(subject), State::failed, std::move(reason)};
  }
};

ENUM_NAMES(Claim::Kind, "run", "launch", "node", "gpu", "link", "limit", "baseline")
ENUM_NAMES(Claim::State, "proven", "unproven", "failed")

using Claims = std::vector<Claim>;

}  // namespace launchmatrix
