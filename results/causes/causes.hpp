#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "results/causes/signature.hpp"

namespace launchmatrix {

/// One reason why a launch fails or runs badly.
struct Cause {
  std::string_view id;
  std::string_view symptom;
  std::string_view explanation;
  std::string_view fix;
  std::string_view check;             ///< how to tell this cause from others with the same symptom
  std::vector<Signature> signatures;  ///< empty where no log can show it
  std::string_view area;              ///< filled in by `all_causes`
};

/// Area by area, in the order of the documentation.
std::span<const Cause> all_causes();
/// Null for an unknown id.
const Cause* find_cause(std::string_view id);

/// Whether `id` only says how a launch ended (a crash, a hang), so that any other error explains more.
bool is_symptom_only(std::string_view id);

/// Whether `id` is about what the batch system granted or refused, and so says nothing of a node.
bool is_schedulers_doing(std::string_view id);

/// Whether `id` is a reading of a node's own state or speed, which holds even if every other node has it too.
bool is_measured_on_node(std::string_view id);

/// Every cause with its symptom, explanation and fix, as Markdown.
std::string causes_page();

}  // namespace launchmatrix
