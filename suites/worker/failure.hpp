#pragma once

#include <stdexcept>
#include <string>

namespace launchmatrix {

/// An error in one rank. Outside `World::together` it ends the launch, since the other ranks cannot know of it.
class Failure : public std::runtime_error {
 public:
  /// Leave `cause` empty where the harness should diagnose the text.
  explicit Failure(const std::string& text, std::string cause = "")
      : std::runtime_error(text), cause_(std::move(cause)) {}
  const std::string& cause() const { return cause_; }

 private:
  std::string cause_;
};

/// Thrown in every rank at once, after a failure that all know of. The suite ends and the launch goes on.
class Abandoned : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace launchmatrix
