#include "harness/check/launch_line/launcher_options.hpp"

#include <optional>

#include "harness/check/shell/names.hpp"
#include "harness/check/shell/unknown_text.hpp"
#include "support/error.hpp"

namespace launchmatrix {
namespace {

const OptionSpec* option_named(const OptionTable& table, std::string_view name) {
  const auto found = std::ranges::find_if(table.options, [&](const auto& spec) { return has(spec.names, name); });
  return found == table.options.end() ? nullptr : &*found;
}

std::vector<const OptionSpec*> options_starting(const OptionTable& table, std::string_view start) {
  std::vector<const OptionSpec*> found;
  const auto matches = [&](const std::string& name) { return name.size() > 1 && name.starts_with(start); };
  for (const auto& spec : table.options) {
    if (std::ranges::any_of(spec.names, matches)) found.push_back(&spec);
  }
  return found;
}

class OptionWordReader {
 public:
  OptionWordReader(const OptionTable& table, const Strings& words, std::size_t at)
      : table_(table), words_(words), at_(at), word_(words[at]) {}

  LauncherOptions read() const {
    if (table_.getopt && !word_.starts_with("--")) return short_options();
    return {long_option()};
  }

 private:
  [[noreturn]] void refuse_unknown(std::string_view option) const {
    throw InputError(
        "{} is not an option of {} that launchmatrix knows, so it cannot tell where the options end. If it takes a "
        "value, join the two with \"=\"; if not, leave it out.",
        option, table_.command);
  }

  LauncherOptions short_options() const {
    LauncherOptions options;
    for (std::size_t column = 1; column < word_.size(); ++column) {
      const auto* spec = option_named(table_, word_.substr(column, 1));
      if (spec == nullptr) refuse_unknown(word_);
      const bool takes_rest = spec->arity != OptionArity::none && column + 1 < word_.size();
      options.push_back(with_values(*spec, takes_rest ? std::optional(word_.substr(column + 1)) : std::nullopt));
      options.back().column = column == 1 ? 0 : column;
      if (takes_rest) break;
    }
    return options;
  }

  LauncherOption long_option() const {
    const auto body = word_.substr(word_.starts_with("--") ? 2 : 1);
    const auto name = body.substr(0, body.find('='));
    const auto attached = name == body ? std::nullopt : std::optional(body.substr(name.size() + 1));
    if (name.empty()) refuse_unknown(word_);
    const auto* exact = table_.getopt && name.size() == 1 ? nullptr : option_named(table_, name);
    if (exact != nullptr) return with_values(*exact, attached);

    const auto candidates = options_starting(table_, name);
    if (table_.getopt && candidates.size() == 1) return with_values(*candidates[0], attached);
    if (table_.getopt && candidates.size() > 1) {
      throw InputError("--{} could be --{} or --{}. Write it in full.", name, candidates[0]->names[0],
                       candidates[1]->names[0]);
    }
    if (!table_.getopt && starts_with_digit(body.substr(1))) {
      const auto* letter = option_named(table_, body.substr(0, 1));
      if (letter != nullptr && letter->arity != OptionArity::none) return with_values(*letter, body.substr(1));
    }
    // Some flavours of mpirun take abbreviations too, and one could stand for an option that is refused.
    if (!attached || !candidates.empty()) refuse_unknown(word_);
    return {std::string(name), {std::string(*attached)}, OptionRole::ordinary, at_, 0, at_ + 1};
  }

  LauncherOption with_values(const OptionSpec& spec, std::optional<std::string_view> attached) const {
    LauncherOption option{spec.names[0], {}, spec.role, at_, 0, at_ + 1};
    if (attached) option.values.emplace_back(*attached);
    const auto fill_to = [&](std::size_t count) {
      while (option.values.size() < count) {
        if (option.end == words_.size()) throw InputError("{} of {} lacks its value.", word_, table_.command);
        option.values.push_back(words_[option.end++]);
      }
    };
    switch (spec.arity) {
      case OptionArity::none:
      case OptionArity::attached:
        break;
      case OptionArity::value:
        fill_to(1);
        break;
      case OptionArity::count:
        fill_to(1);
        if (is_known(option.value()) && !starts_with_digit(option.value())) {
          throw InputError("{} of {} needs a number, not \"{}\".", word_, table_.command, option.value());
        }
        break;
      case OptionArity::count_if_present:
        if (option.end < words_.size() && (parse_int(words_[option.end]) || !is_known(words_[option.end]))) fill_to(1);
        break;
      case OptionArity::pair:
        fill_to(2);
        break;
      case OptionArity::variable:
        fill_to(1);
        if (option.value().contains("=")) break;
        // Hydra would take the next word as the value, and PALS as the program.
        if (word_.starts_with("--env")) throw InputError("Write --env {0} as --env {0}=VALUE.", option.value());
        fill_to(2);
        option.values = {join(option.values, "=")};
        break;
    }
    return option;
  }

  const OptionTable& table_;
  const Strings& words_;
  std::size_t at_;
  std::string_view word_;
};

}  // namespace

LauncherOptions read_option_word(const OptionTable& table, const Strings& words, std::size_t at) {
  return OptionWordReader(table, words, at).read();
}

LauncherOptions read_launcher_options(const OptionTable& table, const Strings& words, std::size_t at) {
  LauncherOptions options;
  for (; at < words.size() && is_option_word(words[at]); at = options.back().end) {
    append(options, read_option_word(table, words, at));
  }
  return options;
}

bool knows_long_option(const OptionTable& table, std::string_view name) {
  return !options_starting(table, name).empty();
}

bool has_option(const LauncherOptions& options, std::string_view names) {
  return std::ranges::any_of(options, [&](const auto& option) { return is_among(option.name, names); });
}

}  // namespace launchmatrix
