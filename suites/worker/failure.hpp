#pragma once

#include <stdexcept>
#include <string>

#include "results/causes/cause_id.hpp"

namespace launchmatrix {

/// An error in one rank. Outside `World::together` it ends the launch, since the other ranks cannot know of it.
class Failure : public std::runtime_error {
 public:
  /// Without a cause, the harness diagnoses the text.
  explicit Failure(const std::string& text) : std::runtime_error(text) {}
  Failure(const std::string& text, CauseId cause) : std::runtime_error(text), cause_(cause.name()) {}

  static Failure to_open_peer(int rank, const Failure& reason) {
    Failure failure("cannot open the memory of rank " + std::to_string(rank) + ": " + reason.what());
    failure.cause_ = reason.cause_;
    failure.opens_peer = true;
    return failure;
  }

  const std::string& cause() const { return cause_; }
  bool opens_peer = false;

 private:
  std::string cause_;
};

/// Thrown in every rank at once, after a failure in `World::together`. The suite ends and the launch continues.
class Abandoned : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace launchmatrix
