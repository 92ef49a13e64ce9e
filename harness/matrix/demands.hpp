#pragma once

#include "harness/matrix/yaml_field.hpp"
#include "results/record/limit.hpp"

namespace launchmatrix {

/// What a demand in `limits` is about.
enum class DemandSubject { benchmark, metric, transport, node };

/// The finite number that `text` starts with, and the rest. Throws InputError.
std::pair<double, std::string> leading_number(const std::string& text);

DemandSubject subject_of(LimitKind kind);
/// Reads a limit's kind, its bound or wanted values, and the start of its text. The caller adds its cells and figures.
Limit read_demand(const Field& field);

}  // namespace launchmatrix
