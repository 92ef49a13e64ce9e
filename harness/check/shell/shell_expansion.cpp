#include "harness/check/shell/shell_expansion.hpp"

#include "harness/check/shell/names.hpp"
#include "harness/check/shell/shell_tokens.hpp"
#include "harness/check/shell/unknown_text.hpp"

namespace launchmatrix {
namespace {

class WordExpander {
 public:
  WordExpander(const ShellVariables& variables, bool splits) : variables_(variables), splits_(splits) {}

  Strings expand(std::string_view word) && {
    if (word == "~" || word.starts_with("~/")) {
      add(variables_.expansion("HOME"));
      word.remove_prefix(1);
    }
    add_parts(word, false);
    return std::move(fields_);
  }

 private:
  void add(std::string_view text) {
    if (!in_field_) fields_.emplace_back();
    in_field_ = true;
    fields_.back() += text;
  }

  void add_expansion(std::string_view text, bool quoted) {
    if (quoted || !splits_) return add(text);
    bool in_unknown = false;
    for (const char letter : text) {
      in_unknown = letter == unknown_begin || (in_unknown && letter != unknown_end);
      if (!in_unknown && is_any_of(letter, " \t\n")) {
        in_field_ = false;
      } else {
        add({&letter, 1});
      }
    }
  }

  void add_parts(std::string_view text, bool quoted) {
    while (!text.empty()) {
      auto length = end_of_shell_part(text, 0, quoted);
      if (length == std::string_view::npos) return add(unknown_text(text));
      if (text[0] == '$' && length == 1 && text.size() > 1) {
        const bool special = is_any_of(text[1], "0123456789@*#?$!-[");
        length += special ? 1 : leading_name(text.substr(1)).size();
      }
      if (!quoted) length = std::max(length, placeholder_length(text));
      add_part(text.substr(0, length), quoted);
      text.remove_prefix(length);
    }
  }

  void add_part(std::string_view part, bool quoted) {
    if (part.size() == 1) return add(part);
    const auto inside = part.substr(1, part.size() - 2);
    switch (part[0]) {
      case '\\':
        if (part[1] != '\n')
          add(quoted && !std::string_view("$`\"\\").contains(part.substr(1)) ? part : part.substr(1));
        return;
      case '\'':
        return add(inside);
      case '"':
        add("");
        return add_parts(inside, true);
      case '$':
        return add_expansion(dollar_value(part).value_or(unknown_text(part)), quoted);
      default:
        return add(unknown_text(part));
    }
  }

  std::optional<std::string> dollar_value(std::string_view part) const {
    constexpr std::size_t longest = 1 << 16;  // A=$A$A, repeated, would fill the memory
    std::optional<std::string> value;
    if (part.starts_with("$((") && part.ends_with("))")) {
      const auto expression = WordExpander(variables_, false).in_quotes(part.substr(3, part.size() - 5));
      if (const auto number = shell_arithmetic(expression, variables_)) value = std::to_string(*number);
    } else {
      value = parameter_value(part.starts_with("${") ? part.substr(2, part.size() - 3) : part.substr(1));
    }
    return value && value->size() > longest ? std::nullopt : value;
  }

  std::optional<std::string> parameter_value(std::string_view text) const {
    const std::string name(starts_with_digit(text) && text[0] != '0' ? text.substr(0, 1) : leading_name(text));
    const auto modifier = text.substr(name.size());
    if (name.empty()) return std::nullopt;
    if (modifier.empty()) return variables_.expansion(name);
    const bool empty_counts_as_unset = modifier.starts_with(":-");
    if (!empty_counts_as_unset && !modifier.starts_with('-')) return std::nullopt;
    auto value = variables_.value(name);
    if (value && !(empty_counts_as_unset && value->empty())) return value;
    return expand_value(modifier.substr(modifier.find('-') + 1), variables_);
  }

  std::string in_quotes(std::string_view text) && {
    add_parts(text, true);
    return join(fields_, "");
  }

  const ShellVariables& variables_;
  bool splits_;
  bool in_field_ = false;
  Strings fields_;
};

}  // namespace

Strings expand_word(std::string_view word, const ShellVariables& variables) {
  return WordExpander(variables, true).expand(word);
}

std::string expand_value(std::string_view word, const ShellVariables& variables) {
  return join(WordExpander(variables, false).expand(word), "");
}

}  // namespace launchmatrix
