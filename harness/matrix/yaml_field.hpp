#pragma once

#include <yaml-cpp/yaml.h>

#include <memory>
#include <string>
#include <vector>

#include "support/error.hpp"
#include "support/text.hpp"

namespace launchmatrix {

/// A value in a YAML file with its position, so that every error names a file and a line.
class Field {
 public:
  /// The one document in `text`. Throws InputError.
  static Field parse(const std::string& text, const std::string& file);

  const std::string& key() const { return key_; }
  int line() const { return line_ + 1; }
  bool is_map() const { return node_.IsMap(); }
  bool is_list() const { return node_.IsSequence(); }

  std::string text() const;
  /// A list's items; anything else is a list of one.
  std::vector<Field> items() const;
  Strings texts() const;
  /// A map's values. A repeated key is an error, and so is one that `known` lacks, unless `known` is empty.
  std::vector<Field> entries(const Strings& known = {}) const;
  /// Whether this unquoted item of a list follows the one before it with a bare comma, as in [0,2].
  bool touches_previous() const;

  [[noreturn]] void fail(const std::string& message) const;

  /// Calls `read`, and adds the file and line to an InputError from it.
  template <class Read>
  auto located(const Read& read) const {
    try {
      return read();
    } catch (const InputError& error) {
      fail(error.what());
    }
  }

  /// Like `located`, for a `read` that takes the value's text.
  template <class Read>
  auto as(const Read& read) const {
    const auto value = text();
    return located([&] { return read(value); });
  }

 private:
  struct Source {
    std::string file;
    std::string text;
  };

  Field(const YAML::Node& node, std::string key, int line, std::shared_ptr<Source> source);

  YAML::Node node_;
  std::string key_;
  int line_;
  std::shared_ptr<Source> source_;
};

/// Parses `text` without building its nodes. Throws InputError, with `file` and the line, if it exceeds a limit on
/// size, line length, nesting or aliases. Throws YAML::Exception if it is not YAML.
void require_yaml_limits(const std::string& text, const std::string& file);

}  // namespace launchmatrix
