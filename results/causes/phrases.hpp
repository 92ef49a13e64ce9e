#pragma once

#include <string_view>

#include "support/text.hpp"

namespace launchmatrix {

/// The terms that `@name` stands for in a signature: every wording of one event that several causes share.
/// `cuda101` is CUDA's error 101 by name, text and number. Throws std::logic_error for an unknown name.
Strings phrase_terms(std::string_view name);

}  // namespace launchmatrix
