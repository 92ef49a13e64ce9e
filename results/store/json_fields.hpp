#pragma once

// For the files that define the JSON of a record type: its members' names are its fields.

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "support/enum_names.hpp"

namespace launchmatrix {

template <class T>
void put_field(nlohmann::json& object, const char* name, const T& value) {
  object[name] = value;
}

template <NamedEnum T>
void put_field(nlohmann::json& object, const char* name, const T& value) {
  object[name] = to_string(value);
}

template <class T>
void put_field(nlohmann::json& object, const char* name, const std::optional<T>& value) {
  object[name] = value ? nlohmann::json(*value) : nlohmann::json();
}

[[noreturn]] inline void refuse_field(const std::string& message) {
  throw nlohmann::json::type_error::create(302, message, nullptr);
}

/// Without this check, nlohmann::json converts 1.5, true or 2^40 to an int silently.
template <class T>
void get_value(const nlohmann::json& json, const char* name, T& value) {
  bool is_valid = true;
  if constexpr (NamedEnum<T>) {
    const auto parsed = parse_enum<T>(json.get<std::string>());
    std::tie(value, is_valid) = std::pair(parsed.value_or(value), parsed.has_value());
  } else if constexpr (std::is_integral_v<T>) {
    is_valid = !json.is_number_float() && nlohmann::json(json.get_to(value)) == json &&
               !(std::is_unsigned_v<T> && json.is_number() && json < 0);
  } else {
    json.get_to(value);
  }
  if (!is_valid) refuse_field(std::string("the value of \"") + name + "\" is none that it can have");
}

template <class T>
void get_value(const nlohmann::json& json, const char* name, std::optional<T>& value) {
  if (!json.is_null()) get_value(json, name, value.emplace());
}

template <class T>
void get_field(const nlohmann::json& object, const char* name, T& value) {
  if (!object.is_object())
    refuse_field(std::string("an object with \"") + name + "\" belongs where there is " + object.type_name());
  if (const auto found = object.find(std::string_view(name)); found != object.end()) get_value(*found, name, value);
}

#define PUT_FIELD(name) put_field(object, #name, from.name);
#define GET_FIELD(name) get_field(object, #name, to.name);
// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_JSON_AFTER(put_first, get_first, Type, ...)            \
  void to_json(nlohmann::json& object, const Type& from) {            \
    put_first;                                                        \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(PUT_FIELD, __VA_ARGS__)) \
  }                                                                   \
  void from_json(const nlohmann::json& object, Type& to) {            \
    get_first;                                                        \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(GET_FIELD, __VA_ARGS__)) \
  }
// NOLINTEND(bugprone-macro-parentheses)
#define DEFINE_JSON(Type, ...) DEFINE_JSON_AFTER(, , Type, __VA_ARGS__)

}  // namespace launchmatrix
