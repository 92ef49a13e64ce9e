#pragma once

#include "harness/matrix/axes.hpp"
#include "harness/matrix/matrix.hpp"
#include "harness/matrix/yaml_field.hpp"
#include "results/record/limit.hpp"

// The readers of the parts of a matrix file. Each throws InputError with the file and the line.
namespace launchmatrix {

/// The values of the axis that `field` is named for, each once and in its canonical spelling.
Strings read_axis(const Field& field, const Matrix& matrix);
/// One size, a range, or a list of those.
Sizes read_sizes(const Field& field);
/// The built-in suites and the matrix's own programs.
Strings selectable_suites(const Matrix& matrix);

/// Reads one of the top-level keys launchers, stack, env, wrapper and launcher_args into `matrix`.
void read_definitions(const Field& field, const fs::path& folder, Matrix& matrix);

SiteProgram read_site_program(const Field& field, const fs::path& folder);

/// The key of `field`. Throws InputError unless it is valid in a cell's id and in file names.
const std::string& checked_name(const Field& field);

/// What a demand in `limits` is about.
enum class DemandSubject { benchmark, metric, transport, node };

/// The finite number that `text` starts with, and the rest. Throws InputError.
std::pair<double, std::string> leading_number(const std::string& text);

DemandSubject subject_of(LimitKind kind);
/// Reads a limit's kind, its bound or wanted values, and the start of its text. The caller adds its cells and figures.
Limit read_demand(const Field& field);

/// What a limit's `benchmark` can be: a benchmark, or one of its series.
Strings limit_benchmarks();

/// The demands of one entry of `limits`. All the rest of `matrix` must have been read.
std::vector<Limit> read_limits(const Field& entry, const Matrix& matrix);

}  // namespace launchmatrix
