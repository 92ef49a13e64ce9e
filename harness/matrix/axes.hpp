#pragma once

#include <span>

#include "harness/matrix/matrix.hpp"

namespace launchmatrix {

/// A row of the table in axes.cpp.
struct Axis {
  std::string_view name;
  std::string_view default_value;  ///< a cell's id leaves it out
  /// The axis's values, if they are a fixed list. Otherwise `parse` returns a value's canonical spelling.
  Strings choices;
  std::string (*parse)(const std::string& value, const Matrix& matrix) = nullptr;
  /// Applies a value to a launch, whose variables already include the cell's `env`. Null if the Planner reads the axis
  /// itself.
  void (*apply)(Launch& launch, const std::string& value) = nullptr;
  bool per_job = true;    ///< one of several `jobs` may have a value of its own
  bool gpu_only = false;  ///< in host memory, only its default means anything

  /// The canonical spelling of `value`. Throws InputError.
  std::string canonical(const std::string& value, const Matrix& matrix) const;
};

/// The indices of the table's first rows. A new axis needs an entry only if other code looks it up.
enum class AxisId {
  launcher,
  nodes,
  tasks_per_node,
  cpus_per_task,
  gpus_per_task,
  gpu_bind,
  mask,
  mps,
  cpu_bind,
  pmi,
  nccl_transport,
  memory,
  stack,
  env,
  wrapper,
  launcher_args,
  jobs
};

std::span<const Axis> all_axes();
Strings axis_names();
/// Throws InputError for an unknown name.
std::size_t axis_index(std::string_view name);

/// The entry of `choices` that `value` names, ignoring letter case and treating "_" as "-". Throws InputError.
std::string one_of(const std::string& value, const Strings& choices);
/// Throws InputError unless `value` is a whole number from 1 to `most`.
int count_from(const std::string& value, int most = 100000);

}  // namespace launchmatrix
