#pragma once

#include <span>

#include "harness/matrix/matrix.hpp"

namespace launchmatrix {

struct Axis {
  std::string_view name;
  std::string_view usual;  ///< the default, which a cell's id leaves out
  /// The canonical spelling of a value. Throws InputError.
  std::string (*canonical)(const std::string& value, const Matrix& matrix);
  /// Whether one of several `jobs` may have a value of its own.
  bool per_job = true;
};

inline constexpr std::size_t axis_count = 17;
std::span<const Axis, axis_count> all_axes();
Strings axis_names();
/// Throws InputError for an unknown name.
std::size_t axis_index(std::string_view name);

/// `value`, which must be one of `choices` in any letter case and with "_" for "-", as `choices` spells it.
std::string one_of(const std::string& value, const Strings& choices);
/// Throws InputError unless `value` is a whole number from 1 to `most`.
int count_from(const std::string& value, int most = 100000);

}  // namespace launchmatrix
