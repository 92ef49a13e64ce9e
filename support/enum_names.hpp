#pragma once

#include <array>
#include <utility>

#include "support/text.hpp"

namespace launchmatrix {

/// Gives the values of an enum their names in files and messages, in the order of their declaration.
#define ENUM_NAMES(Enum, ...) \
  constexpr auto enum_names(Enum) { return std::to_array<std::string_view>({__VA_ARGS__}); }

template <class Enum>
concept NamedEnum = requires(Enum value) { enum_names(value); };

template <NamedEnum Enum>
std::string to_string(Enum value) {
  return std::string(enum_names(value).at(std::to_underlying(value)));
}

template <NamedEnum Enum>
Strings names_of() {
  constexpr auto names = enum_names(Enum{});
  return {names.begin(), names.end()};
}

template <NamedEnum Enum>
std::optional<Enum> parse_enum(std::string_view name) {
  constexpr auto names = enum_names(Enum{});
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt : std::optional(static_cast<Enum>(found - names.begin()));
}

}  // namespace launchmatrix
