#pragma once

// Each command returns the program's exit code, and throws InputError for bad usage or input.

#include "harness/plan/loaded_matrix.hpp"
#include "harness/run/sweep_options.hpp"
#include "results/record/finding.hpp"
#include "results/store/run_folder.hpp"
#include "support/text.hpp"

namespace launchmatrix {

struct RunOptions {
  MatrixOptions matrix;
  fs::path runs = default_runs_folder;
  fs::path resume;
  std::string budget;
  std::string baseline;
  SweepOptions sweep;
  bool no_skips = false;
};
int run_command(const RunOptions& options);

int plan_command(const MatrixOptions& options, const SweepOptions& sweep_options, bool json);
int init_command(const MatrixOptions& options);

/// Options as they were typed, each as --name or --name=value, for a job that runs the same command.
struct TypedOptions {
  Strings words;

  Strings without(const Strings& names) const {
    auto kept = words;
    std::erase_if(kept, [&](const std::string& word) { return has(names, word.substr(0, word.find('='))); });
    return kept;
  }
};

struct SubmitOptions {
  RunOptions run;
  TypedOptions typed;  ///< the options that `run` accepts too
  Strings sbatch;      ///< each as --name or --name=value, or as typed after "--"
  bool wait = false;
  bool idle = false;
  bool dry_run = false;
};
int submit_command(const SubmitOptions& options);

struct ReportOptions {
  fs::path run = default_runs_folder;
  std::string format = "text";
  bool ranks = false;
};
int report_command(const ReportOptions& options);

struct CompareOptions {
  fs::path run = default_runs_folder;
  fs::path later_run;
  std::string axis;
  bool json = false;
};
int compare_command(const CompareOptions& options);

struct AcceptOptions {
  fs::path run;
  Strings only;
};

int accept_command(const AcceptOptions& options);

struct CheckOptions {
  TypedOptions typed;
  Strings launch;  ///< the words after "--"
  fs::path script;
  Strings suites;
  std::string timeout = "60s";
  fs::path runs = default_runs_folder;
  fs::path worker;
  bool host = false;
  bool here = false;
  bool dry_run = false;
  bool json = false;
};
int check_command(const CheckOptions& options);

struct ExplainOptions {
  Strings logs;  ///< "-" is standard input
  bool json = false;
  bool list_causes = false;
};

/// Prints the findings, and returns 0 even if they are errors. Throws InputError for a log that cannot be read.
int explain_command(const ExplainOptions& options);

/// Diagnoses each log separately, and returns one finding for each cause, best first. With several logs, the evidence
/// names its file.
Findings explain_logs(const Strings& logs);

}  // namespace launchmatrix
