#include "harness/check/job_script/other_commands.hpp"

#include <fmt/format.h>

#include "harness/check/shell/names.hpp"
#include "harness/check/shell/unknown_text.hpp"

namespace launchmatrix {
namespace {

Unresolved hidden_launch(std::string reason) { return {.reason = std::move(reason), .hides_launch = true}; }

}  // namespace

bool mentions_launcher(std::string text) {
  std::ranges::replace_if(text, [](char letter) { return is_any_of(letter, "()`;|&'\"\x01\x02"); }, ' ');
  return std::ranges::any_of(split_words(text), [](const auto& word) { return launcher_family(word).has_value(); });
}

Strings without_prefix_commands(Strings arguments, Strings& assignments) {
  auto at = arguments.begin();
  const auto skip = [&](auto&& belongs) { at = std::find_if_not(at + 1, arguments.end(), belongs); };
  while (at != arguments.end()) {
    const auto name = command_name(*at);
    // "-p" is what is left of "time -p", whose first word is a keyword.
    if (is_among(name, "time nohup exec stdbuf -p")) {
      skip(is_option_word);
    } else if (name == "timeout") {
      skip([](const auto& word) { return is_option_word(word) || starts_with_digit(word); });
    } else if (name == "env" && at + 1 != arguments.end() && !is_option_word(at[1])) {
      const auto first = at + 1;
      skip(is_assignment);
      assignments.insert(assignments.end(), first, at);
    } else {
      break;
    }
  }
  arguments.erase(arguments.begin(), at);
  return arguments;
}

std::optional<Unresolved> doubt_about_command(const Strings& arguments) {
  const auto name = command_name(arguments[0]);
  if (is_among(name,
               "echo printf which type whereis hash ldd ls cat grep rm mv cp tee tail head pkill killall pgrep "
               "[ test case") ||
      arguments[0].starts_with("[[") || (name == "command" && has(arguments, "-v"))) {
    return std::nullopt;
  }
  if (!is_surely_a_program(arguments[0])) {
    return hidden_launch(
        fmt::format("The command is {}, which the script's text does not give.", first_unknown(arguments[0])));
  }
  if (is_among(name, "source .")) {
    return Unresolved{.reason = "The file is not read, so the variables and modules that it sets up are missing."};
  }
  if (mentions_launcher(join(arguments, " "))) {
    return hidden_launch(fmt::format("A launch through {} is not read.", name));
  }
  if (is_among(name, "sbatch salloc qsub bsub ibrun lrun mpprun mpirun_rsh charmrun torchrun horovodrun deepspeed")) {
    return hidden_launch(fmt::format("What {} starts is not read.", name));
  }
  if (is_shell_script_name(name) || is_among(name, "bash sh zsh ksh csh tcsh ssh pdsh parallel eval")) {
    return Unresolved{.reason = "What it runs is not read, and may launch or set up something."};
  }
  const bool activates = arguments.size() > 1 && is_among(arguments[1], "activate load env start view");
  if (activates && is_among(name, "conda mamba micromamba spack uenv")) {
    return Unresolved{.reason = "The check does not repeat it, so the software that it sets up is missing."};
  }
  if (name == "nvidia-cuda-mps-control") {
    return Unresolved{.reason = "The check does not start or stop the script's MPS daemon."};
  }
  return std::nullopt;
}

bool substitutes_launch(std::string_view word) {
  if (is_known(word)) return false;
  const auto unknown = word.substr(word.find(unknown_begin));
  const bool looks_up = unknown.contains("which ") || unknown.contains("command -v") || unknown.contains("--version");
  return !looks_up && (unknown.contains("$(") || unknown.contains("`")) && mentions_launcher(std::string(unknown));
}

bool is_surely_a_program(std::string_view word) {
  if (!word.starts_with(unknown_begin) || first_unknown(word).starts_with('<')) return true;
  const auto end = word.find(unknown_end);
  return end != std::string_view::npos && word.substr(end).contains("/");
}

}  // namespace launchmatrix
