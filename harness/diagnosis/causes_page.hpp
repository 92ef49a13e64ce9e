#pragma once

#include <string>

namespace launchmatrix {

/// Every cause with its symptom, explanation and fix, as Markdown.
std::string causes_page();

}  // namespace launchmatrix
