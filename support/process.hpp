#pragma once

#include <sys/types.h>

#include <optional>

#include "support/environment.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace launchmatrix {

/// Where `name` is, by the PATH of `environment`. A name with a slash is taken as it is.
std::optional<fs::path> find_program(const std::string& name, const Environment& environment);

struct Spawn {
  Strings argv;
  Environment environment;
  /// What becomes the child's descriptors 0, 1, 2 and 3. With -1, it inherits ours.
  std::array<int, 4> descriptors{-1, -1, -1, -1};
  fs::path folder;  ///< the working directory; empty to inherit it
  bool dies_with_parent = false;
  bool own_session = false;  ///< out of reach of the terminal's Ctrl-C
};

/// Starts a child with default signal handling. The caller must reap it. Throws std::system_error.
pid_t spawn(const Spawn& what);
/// Reaps `child`, and gives its status as a shell would: 128 plus the signal if one ended it.
int wait_for(pid_t child);
int shell_status(int wait_status);

/// The index of the first of `descriptors` that can be read, or nothing at the deadline. Negative ones are ignored.
std::optional<std::size_t> wait_readable(std::initializer_list<int> descriptors, Clock::time_point deadline);

struct Captured {
  int status = 0;  ///< 127 if it could not be started
  std::string out;
  std::string error;
};

/// Runs a program that should answer quickly, and kills it if it does not.
Captured capture(const Strings& argv, const Environment& environment, std::string_view input = "",
                 double seconds = 120);

/// A program that is installed beside this one.
fs::path sibling_program(const std::string& name);

/// Our children that have not been reaped, whose ids therefore cannot have passed to anyone else.
std::vector<pid_t> own_children();

/// A name for a process of this host that no later one with its id will have; empty if it has ended.
std::string process_name(pid_t pid);
/// Whether the process that had this name has still not ended.
bool process_lives(const std::string& name);

}  // namespace launchmatrix
