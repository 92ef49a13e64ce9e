#pragma once

#include <string>
#include <vector>

#include "support/text.hpp"

namespace launchmatrix {

enum class OptionArity {
  none,
  attached,          ///< a value only as --name=value or -Xvalue
  value,             ///< one value, attached or in the next word
  count,             ///< the same, and it must be a number
  count_if_present,  ///< the next word, if that is a number
  pair,              ///< two values
  variable,          ///< NAME=VALUE, or NAME VALUE
};

/// A check runs without the options that are `left_out`, most of which touch the user's files.
enum class OptionRole { ordinary, left_out, several_programs, runs_commands, launches_nothing };

struct OptionSpec {
  Strings names;  ///< without dashes; the first is the one that the option is known by
  OptionArity arity;
  OptionRole role;
};

struct OptionTable {
  std::string command;
  bool getopt;  ///< short options bundle and long ones abbreviate; otherwise each is a word, after one dash or two
  std::vector<OptionSpec> options;
};

/// The options of "srun", "sbatch", "mpirun" (of every flavour), "aprun", "flux" or "jsrun".
const OptionTable& option_table(std::string_view command);

}  // namespace launchmatrix
