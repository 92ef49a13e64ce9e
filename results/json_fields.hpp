#pragma once

// For the files that define the JSON of a record type: its members' names are its fields.

#include <nlohmann/json.hpp>
#include <optional>

namespace launchmatrix {

template <class T>
void put_field(nlohmann::json& object, const char* name, const T& value) {
  object[name] = value;
}

template <class T>
void put_field(nlohmann::json& object, const char* name, const std::optional<T>& value) {
  object[name] = value ? nlohmann::json(*value) : nlohmann::json();
}

template <class T>
void get_field(const nlohmann::json& object, const char* name, T& value) {
  if (const auto found = object.find(name); found != object.end()) found->get_to(value);
}

template <class T>
void get_field(const nlohmann::json& object, const char* name, std::optional<T>& value) {
  if (const auto found = object.find(name); found != object.end() && !found->is_null()) value = found->get<T>();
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
