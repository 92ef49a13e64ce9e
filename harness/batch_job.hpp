#pragma once

#include "support/environment.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace launchmatrix {

/// One Slurm job that runs launchmatrix with `arguments`.
class BatchJob {
 public:
  /// Its output goes to a new file in `runs`, which is created only on submission.
  BatchJob(const fs::path& runs, const Strings& sbatch_options, Strings arguments);

  /// The sbatch command with its script as a here-document. It takes secrets from their variables.
  std::string describe() const;
  /// Throws InputError if Slurm refuses it.
  void submit();
  /// Passes on the job's output until it ends, and gives launchmatrix's exit code in it. Throws Interrupted if
  /// there is none. It needs no accounting database, and asks the controller less and less often.
  int wait() const;

 private:
  std::string script() const;
  bool is_in_queue() const;

  fs::path output_;
  fs::path status_;
  Strings command_;
  Strings arguments_;
  Environment environment_;
  std::string id_;
  Strings cluster_;  ///< squeue's option for it, if the job went to another
};

}  // namespace launchmatrix
