#pragma once

#include <span>

#include "harness/matrix/matrix.hpp"

namespace launchmatrix {

/// A row of the table in axes.cpp.
struct Axis {
  std::string_view name;
  std::string_view default_value;  ///< a cell's id leaves it out
  /// The values that it can have. If they are not a fixed list, `parse` gives a value's canonical spelling instead.
  Strings choices;
  std::string (*parse)(const std::string& value, const Matrix& matrix) = nullptr;
  /// Its effect on a launch, which has the cell's `env` among its variables already. Null if the Planner reads it
  /// itself.
  void (*apply)(Launch& launch, const std::string& value) = nullptr;
  bool per_job = true;    ///< one of several `jobs` may have a value of its own
  bool gpu_only = false;  ///< in host memory, only its default means anything

  /// The canonical spelling of `value`. Throws InputError.
  std::string canonical(const std::string& value, const Matrix& matrix) const;
};

/// The first rows of the table, which code outside it asks for. A row after them needs no entry.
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

/// `value`, which must be one of `choices` in any letter case and with "_" for "-", as `choices` spells it.
std::string one_of(const std::string& value, const Strings& choices);
/// Throws InputError unless `value` is a whole number from 1 to `most`.
int count_from(const std::string& value, int most = 100000);

}  // namespace launchmatrix
