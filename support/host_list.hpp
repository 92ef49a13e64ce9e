#pragma once

#include "support/text.hpp"

namespace launchmatrix {

/// The names in one of Slurm's host lists, such as "gpu[08-10,12],login". Throws InputError.
Strings expand_host_list(std::string_view list);

/// The hosts of a host file, each once, in order. It may be in PBS's, LSF's, Grid Engine's, Open MPI's or Hydra's form.
Strings hosts_in_file(std::string_view text);

/// The hosts of an option such as --nodelist, each once. As for Slurm, a value with a slash is a file.
Strings hosts_in_option(const std::string& value);

/// `hosts` as one of Slurm's host lists, sorted and each once: "gpu[08-10,12],login".
std::string format_host_list(const Strings& hosts);

}  // namespace launchmatrix
