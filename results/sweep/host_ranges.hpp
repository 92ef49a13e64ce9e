#pragma once

#include "support/text.hpp"

namespace launchmatrix {

/// `hosts` as one of Slurm's host lists, sorted and each once: "gpu[08-10,12],login".
std::string format_host_list(const Strings& hosts);

}  // namespace launchmatrix
