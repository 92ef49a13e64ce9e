#pragma once

#include <nlohmann/json_fwd.hpp>

#include "results/record/run.hpp"

namespace launchmatrix {

// Field names in JSON are the members' names. A missing field keeps its default.
#define LAUNCHMATRIX_DECLARE_JSON(Type)                 \
  void to_json(nlohmann::json& json, const Type& from); \
  void from_json(const nlohmann::json& json, Type& to);  // NOLINT(bugprone-macro-parentheses)

LAUNCHMATRIX_DECLARE_JSON(Finding)
LAUNCHMATRIX_DECLARE_JSON(Gpu)
LAUNCHMATRIX_DECLARE_JSON(GpuCeilings)
LAUNCHMATRIX_DECLARE_JSON(GpuHealth)
LAUNCHMATRIX_DECLARE_JSON(RdmaPort)
LAUNCHMATRIX_DECLARE_JSON(WorkerInfo)
LAUNCHMATRIX_DECLARE_JSON(Node)
LAUNCHMATRIX_DECLARE_JSON(Part)
LAUNCHMATRIX_DECLARE_JSON(Point)
LAUNCHMATRIX_DECLARE_JSON(Rank)
LAUNCHMATRIX_DECLARE_JSON(Fault)
LAUNCHMATRIX_DECLARE_JSON(SuiteProgress)
LAUNCHMATRIX_DECLARE_JSON(RankRecord)
LAUNCHMATRIX_DECLARE_JSON(Metric)
LAUNCHMATRIX_DECLARE_JSON(SuiteResult)
LAUNCHMATRIX_DECLARE_JSON(CellRecord)
LAUNCHMATRIX_DECLARE_JSON(Nightly)
LAUNCHMATRIX_DECLARE_JSON(StackRecord)
LAUNCHMATRIX_DECLARE_JSON(RunHeader)

/// The counts among them are numbers.
nlohmann::json axes_json(const Axes& axes);

/// On one line, or indented. Bytes that are not UTF-8 are replaced.
std::string to_text(const nlohmann::json& value, int indent = -1);

/// {"findings": [...]}, indented.
std::string findings_json(const Findings& findings);

}  // namespace launchmatrix
