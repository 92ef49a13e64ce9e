#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>

#include "results/assessment.hpp"

namespace launchmatrix {

struct Run;
struct CellRecord;

/// One demand of an entry in a matrix's `limits`, with what that entry selects.
struct Limit {
  std::string text;  ///< as reports show it
  std::string kind;  ///< its key in the matrix file, such as "max_latency"
  double bound = 0;  ///< in GB/s, microseconds, GPUs or the metric's own unit
  Strings wanted;    ///< the transports, models or driver versions, of which any will do
  std::map<std::string, Strings> cells;
  std::string suite;
  Strings figures;  ///< the names of its series, or of its metric
  std::vector<std::size_t> sizes;
};

void to_json(nlohmann::json& json, const Limit& from);
void from_json(const nlohmann::json& json, Limit& to);

/// Adds what the run's limits, its GPUs' health and their ceilings have to say of its merged `cells`.
void assess_acceptance(const Run& run, const std::vector<CellRecord>& cells, Assessment& assessment);

/// By name, why nodes fail whatever their cells show: they miss a limit on every node, or had new ECC errors.
std::map<std::string, std::string> unfit_nodes(const Run& run);

/// How many of its surveyed GPUs no rank has used, by the name of each node on which ranks used some but not all.
std::map<std::string, std::size_t> unused_gpus(const Run& run);

}  // namespace launchmatrix
