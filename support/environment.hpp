#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace launchmatrix {

using Environment = std::map<std::string, std::string>;

inline constexpr const char* mask_variable = "CUDA_VISIBLE_DEVICES";

Environment current_environment();
/// Adds one NAME=VALUE entry; text without "=" adds nothing.
void add_assignment(Environment& environment, std::string_view assignment);
std::optional<std::string> lookup(const Environment& environment, const std::string& name);

/// Whether `name` is one of `patterns`, where a final "*" stands for any ending.
bool matches_any(std::string_view name, std::span<const std::string_view> patterns);

/// This process's rank in the launch and on its node, as the launcher's variables give them.
std::optional<int> launcher_rank(const Environment& environment);
std::optional<int> launcher_local_rank(const Environment& environment);
/// The variable that `launcher_local_rank` reads; empty if the launcher sets none.
std::string local_rank_variable(const Environment& environment);

std::string host_name();

}  // namespace launchmatrix
