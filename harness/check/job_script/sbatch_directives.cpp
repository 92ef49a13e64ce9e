#include "harness/check/job_script/job_header.hpp"
#include "harness/check/shell/names.hpp"
#include "harness/check/shell/unknown_text.hpp"
#include "support/error.hpp"

namespace launchmatrix {
namespace {

bool is_left_out_of_check(const LauncherOption& option) {
  return option.role != OptionRole::ordinary ||
         is_among(option.name,
                  "mail-type mail-user array dependency kill-on-invalid-dep hold begin deadline chdir job-name time "
                  "time-min signal wait parsable quiet requeue reboot");
}

bool is_bare_site_option(const std::string& word) {
  return word.starts_with("--") && !word.contains("=") && !knows_long_option(option_table("sbatch"), word.substr(2));
}

/// Joins "--site-option value" with "=". Directives have no positional words, so the word must be a value.
Strings with_site_values_attached(const Strings& words) {
  Strings joined;
  bool takes_value = false;
  for (const auto& word : words) {
    if (takes_value && !is_option_word(word)) {
      joined.back() += "=" + word;
    } else {
      joined.push_back(word);
    }
    takes_value = is_bare_site_option(word);
  }
  return joined;
}

LauncherOptions read_directive_word(const Strings& words, std::size_t at) {
  const auto& word = words[at];
  if (!is_option_word(word)) throw InputError("sbatch refuses \"{}\", which is neither an option nor a comment.", word);
  if (is_bare_site_option(word)) return {{.name = word.substr(2), .word = at, .end = at + 1}};
  return read_option_word(option_table("sbatch"), words, at);
}

}  // namespace

std::optional<Strings> directive_words(std::string_view text) {
  Strings words(1);
  char quote = 0;
  for (std::size_t at = 0; at < text.size() && (quote != 0 || text[at] != '#'); ++at) {
    const char letter = text[at];
    if (letter == '\\') {
      words.back() += text.substr(++at, 1);
    } else if (quote != 0 ? letter == quote : letter == '"' || letter == '\'') {
      quote = quote != 0 ? '\0' : letter;
    } else if (quote == 0 && (letter == ' ' || letter == '\t')) {
      words.emplace_back();
    } else {
      words.back() += letter;
    }
  }
  std::erase(words, "");
  return quote == 0 ? std::optional(words) : std::nullopt;
}

LauncherOptions read_sbatch_directive(const Strings& words, std::vector<Unresolved>& problems) {
  auto marked = with_site_values_attached(words);
  for (auto& word : marked) {
    const auto at = word.find_first_of("$<");
    if (at != std::string::npos) word = word.substr(0, at) + unknown_text(word.substr(at));
  }
  LauncherOptions options;
  try {
    for (std::size_t at = 0; at < marked.size(); at = options.back().end)
      append(options, read_directive_word(marked, at));
  } catch (const InputError& error) {
    // The rest of the line is lost, so a check would test a different job.
    problems.push_back({.reason = as_written(error.what()), .hides_launch = true});
  }
  for (const auto& option : options) {
    if (is_known(option.value()) || is_left_out_of_check(option)) continue;
    problems.push_back({.reason = fmt::format("sbatch expands nothing in a directive, so it takes \"{}\" as it stands.",
                                              as_written(option.value()))});
  }
  return options;
}

LauncherOptions sbatch_options_in(const Environment& environment) {
  LauncherOptions options;
  for (const auto& [variable, value] : environment) {
    if (!variable.starts_with("SBATCH_") || value.empty()) continue;
    const auto name = replace_all(to_lower(variable.substr(variable.find('_') + 1)), "_", "-");
    if (is_among(name,
                 "account constraint export gpu-bind gpus gpus-per-node gpus-per-task gres partition qos reservation "
                 "tres-bind tres-per-task")) {
      options.push_back({name, {value}});
    }
  }
  return options;
}

std::string long_form(const LauncherOption& option) {
  return as_written("--" + option.name + (option.values.empty() ? "" : "=" + option.value()));
}

Strings options_for_check(const JobScript& script) {
  auto options = script.sbatch_options;
  std::erase_if(options, [](const std::string& word) {
    std::vector<Unresolved> problems;
    return std::ranges::any_of(read_sbatch_directive({word}, problems), is_left_out_of_check);
  });
  return options;
}

}  // namespace launchmatrix
