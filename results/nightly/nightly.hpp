#pragma once

#include <nlohmann/json_fwd.hpp>

#include "results/assessment.hpp"

namespace launchmatrix {

/// How one suite of one cell, or one of its figures, differs from the baseline.
struct Change {
  std::string kind;
  std::string cell;
  std::string suite;
  std::string detail;
};

/// A run against its baseline. It is stored with the run, whose report then needs no other.
struct Nightly {
  std::string baseline;  ///< as it was asked for; empty without one
  std::vector<Change> changes;
};

void to_json(nlohmann::json& json, const Nightly& from);
void from_json(const nlohmann::json& json, Nightly& to);

void assess_nightly(const Nightly& nightly, Assessment& assessment);

}  // namespace launchmatrix
