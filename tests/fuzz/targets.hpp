#pragma once

#include <string>
#include <vector>

#include "support/text.hpp"

namespace launchmatrix {

/// One of our parsers, with what uses its result.
struct FuzzTarget {
  std::string name;
  void (*read)(const std::string& input);
  Strings seeds;      ///< inputs that it accepts
  int mutations = 0;  ///< in the unit tests, for which a slow target gets few

  /// False if the parser refused `input` with an InputError. Any other exception is a fault.
  bool accepts(const std::string& input) const;
};

const std::vector<FuzzTarget>& fuzz_targets();

}  // namespace launchmatrix
