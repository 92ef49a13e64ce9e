#pragma once

#include "harness/check/job_script/job_script.hpp"

namespace launchmatrix {

/// What a script's directives set up for its commands.
struct JobHeader {
  Environment variables;  ///< the job's environment as the script starts
  Strings absent;         ///< variables that the job is known to lack
  Environment shape;      ///< requests that the job does not export, as the equivalent SLURM_* variables
  std::string obstacle;   ///< why none of the script's launches can be checked, if so
};

/// Reads the #SBATCH, #PBS or #BSUB lines, and adds the scheduler, options, warnings and unresolved lines to `script`.
JobHeader read_job_header(std::string_view text, const std::string& name, const Environment& environment,
                          JobScript& script);

}  // namespace launchmatrix
