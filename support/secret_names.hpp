#pragma once

#include <string>
#include <string_view>

namespace launchmatrix {

/// Whether a whole word in the name of a variable suggests a token, a key or a password: HF_TOKEN does, and
/// TOKENIZERS_PARALLELISM does not.
bool looks_secret(std::string_view name);

/// The same for a program's option or setting, such as --hub_token or db_password, given its `value`. Only the last
/// word counts, so --token-file and max_tokens are none.
bool option_looks_secret(std::string_view name, std::string_view value);

/// The variable from which a script takes the value of a secret option: HUB_TOKEN for --hub-token.
std::string variable_for_option(std::string_view name);

}  // namespace launchmatrix
