#pragma once

#include "results/record/run.hpp"
#include "support/files.hpp"

namespace launchmatrix {

inline constexpr const char* default_runs_folder = "launchmatrix-runs";
/// How the names of the temporary folders of attempts begin.
inline constexpr const char* attempt_prefix = ".attempt-";

/// Creates the folder that holds runs. Throws InputError if it cannot be written.
void make_runs_folder(const fs::path& runs);

/// A run on disk: run.json, matrix.yaml, cells.jsonl and launches/.
class RunFolder {
 public:
  /// A new folder under `runs`, named for the time, which `runs`/latest then points at.
  static RunFolder create(const fs::path& runs);
  /// An existing run; a runs folder stands for its latest. Throws InputError if it is neither.
  static RunFolder open(const fs::path& path);

  /// The same without any check, for a run of which a purge may have left only some files.
  static RunFolder at(fs::path path) { return RunFolder(std::move(path)); }

  static bool is_run(const fs::path& path);

  const fs::path& path() const { return path_; }
  fs::path cells_file() const { return path_ / "cells.jsonl"; }
  fs::path matrix_file() const { return path_ / "matrix.yaml"; }

  /// Moves a run that was created elsewhere on the same file system to `runs`, as if it had been created there.
  void move_to(const fs::path& runs);
  /// From now on, writing fails unless the folder `claim` is still in this run. Drafts are kept there.
  void write_through(fs::path claim) { claim_ = std::move(claim); }

  void write_header(const RunHeader& header) const;
  void append_cell(const CellRecord& cell) const;
  /// Deletes the logs, scripts and working folders of a launch that has not been appended yet.
  void delete_files_of(CellRecord& launch) const;
  /// Removes what a lost node or a full disk left: a torn last line, drafts and attempts' folders.
  void tidy() const;

  /// Moves the damaged lines of `run`, which was read from here, to cells.damaged, so that their launches can run
  /// again.
  void set_damage_aside(Run& run) const;

  /// Both throw InputError for a damaged header, files that contradict each other, or a newer format. A last line that
  /// was cut short is left out, and other damaged lines are listed in the run.
  RunHeader read_header() const;
  Run read() const;

 private:
  explicit RunFolder(fs::path path) : path_(std::move(path)) {}
  std::string whole_cell_lines() const;

  void require_claim() const;

  fs::path path_;
  fs::path claim_;
};

/// Describes an inconsistency in `run`, which means that its files are damaged. Nothing if the run is consistent.
std::optional<std::string> damage_in(const Run& run);

}  // namespace launchmatrix
