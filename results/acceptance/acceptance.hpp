#pragma once

#include <nlohmann/json_fwd.hpp>

#include "results/assessment.hpp"

namespace launchmatrix {

struct Run;
struct CellRecord;

/// One entry of a matrix's `limits`.
struct Limit {
  std::string text;  ///< as reports show it
};

void to_json(nlohmann::json& json, const Limit& from);
void from_json(const nlohmann::json& json, Limit& to);

/// Adds what the run's limits, its GPUs' health and their ceilings have to say of its merged `cells`.
void assess_acceptance(const Run& run, const std::vector<CellRecord>& cells, Assessment& assessment);

}  // namespace launchmatrix
