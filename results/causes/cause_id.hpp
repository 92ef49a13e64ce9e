#pragma once

#include <algorithm>
#include <string_view>

namespace launchmatrix {

/// The id of a row of the cause table. A literal that is none does not compile.
class CauseId {
 public:
  consteval CauseId(const char* id) : name_(id) {
    // CMake collects these from the table's source files.
    constexpr std::string_view known[] = {
#include "cause_ids.inc"
    };
    if (std::ranges::find(known, name_) == std::end(known))
      throw "this id is not in the cause table";  // NOLINT(misc-throw-by-value-catch-by-reference)
  }

  /// For an id that was read from a record or a file, which must outlive the result.
  static CauseId stored(std::string_view id) { return {id, nullptr}; }

  constexpr std::string_view name() const { return name_; }
  friend bool operator==(CauseId cause, std::string_view id) { return cause.name_ == id; }

 private:
  CauseId(std::string_view id, std::nullptr_t) : name_(id) {}

  std::string_view name_;
};

}  // namespace launchmatrix
