#pragma once

#include <map>
#include <vector>

#include "launchers/batch/allocation.hpp"
#include "launchers/launcher.hpp"
#include "results/record/cell.hpp"
#include "results/record/limit.hpp"
#include "results/record/workload.hpp"

namespace launchmatrix {

/// Values by axis name. As a block it means their cross product. As a selector it means the cells that have one of the
/// values in each axis that it names.
using AxisValues = std::map<std::string, Strings>;

/// A failure that the site knows about.
struct Expectation {
  AxisValues cells;
  Strings suites;  ///< empty for any
  Strings causes;
};

/// Which of the values that one rank prints for one GPU counts.
enum class Take { last, mean, worst };
ENUM_NAMES(Take, "last", "mean", "worst")
/// Which ranks must print the metrics and the success texts.
enum class ReportedBy { any_rank, each_rank };
ENUM_NAMES(ReportedBy, "any-rank", "each-rank")

struct MetricRule {
  std::string name;
  std::string pattern;  ///< its first group is the number
  Better better = Better::lower;
  std::optional<Take> take;  ///< if it is not stated, the last value counts
};

/// One of the site's own programs, run as a suite.
struct SiteProgram {
  std::string name;
  Strings command;
  std::vector<fs::path> inputs;
  std::string output;
  Strings success;
  Strings failure;
  std::vector<MetricRule> metrics;
  std::optional<ReportedBy> reported_by;  ///< by default, all ranks must once several report
};

struct StackDefinition {
  Strings setup;  ///< shell lines
  std::string worker;
  std::string launcher;  ///< the path of its mpirun
};

/// A matrix file, checked, with every value in its one canonical spelling.
struct Matrix {
  std::string name;
  Strings suites;  ///< as listed, the programs' names included
  Workload workload;
  double timeout_s = 60;
  int repeat = 1;
  int line = 1;  ///< of the key `matrix`
  std::vector<AxisValues> blocks;
  std::vector<AxisValues> exclude;
  std::vector<Expectation> expect;
  std::vector<Limit> limits;
  std::vector<SiteProgram> programs;

  std::map<std::string, LauncherTemplate> launchers = built_in_templates();
  std::map<std::string, StackDefinition> stacks{{"default", {}}};
  std::map<std::string, Environment> envs{{"none", {}}};
  std::map<std::string, Strings> wrappers{{"none", {}}};
  std::map<std::string, std::map<std::string, Strings>> launcher_args{{"none", {}}};
  std::map<std::string, std::vector<AxisValues>> jobs{{"none", {}}};
};

/// All that the matrix adds to a launch's command line or environment, which is where a secret can be.
Strings user_words(const Matrix& matrix);

/// `file` names it in messages, and paths in it are relative to `folder`.
/// Throws InputError with the file, the line and the nearest valid spelling.
Matrix read_matrix(const std::string& text, const std::string& file, const fs::path& folder);

/// The built-in matrix for `nodes`, as a commented file.
std::string built_in_matrix(const Allocation& allocation, const Nodes& nodes, bool has_mpirun, bool host_only);

}  // namespace launchmatrix
