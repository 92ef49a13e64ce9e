#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "launchers/shim/modes.hpp"
#include "support/environment.hpp"

namespace launchmatrix {

namespace {

int shim_main(int argc, char** argv) {
  RankOptions options;
  std::string mode;
  double grace_s = 0;
  bool gpus = false;
  CLI::App app("launchmatrix's helper on the nodes. Its options are not for users, and may change.",
               "launchmatrix-shim");
  app.add_option("mode", mode)
      ->required()
      ->check(CLI::IsMember({"rank", "watchdog", "janitor", "mps", "remove-mps", "survey", "survivors"}));
  for_each_rank_option([&]<class Value>(const char* name, Value RankOptions::* member) {
    if constexpr (std::is_same_v<Value, bool>) {
      app.add_flag(name, options.*member);
    } else if constexpr (NamedEnum<Value>) {
      app.add_option_function<std::string>(
          name, [&, member](const std::string& word) { options.*member = parse_enum<Value>(word).value(); });
    } else {
      app.add_option(name, options.*member)->delimiter(std::is_same_v<Value, Strings> ? ',' : '\0');
    }
  });
  app.add_option("--grace", grace_s);
  app.add_flag("--gpus", gpus);
  char** const end = argv + argc;
  char** const dashes = std::find(argv, end, std::string_view("--"));
  CLI11_PARSE(app, static_cast<int>(dashes - argv), argv);
  const Strings program(std::min(dashes + 1, end), end);
  if (options.mask == "empty") options.mask.clear();

  if (mode == "watchdog") return run_watchdog(grace_s, program);
  if (mode == "janitor") return run_janitor();
  if (mode == "remove-mps") return remove_folders({node_mps_folder(options)});
  if (!options.attempt.empty() && !fs::is_directory(options.attempt)) {
    throw std::runtime_error(fmt::format("{} {}", folder_unseen_text, options.attempt.parent_path().string()));
  }
  if (const auto mask = lookup(current_environment(), host_mask_variable); mask && mask->starts_with(host_name() + "="))
    ::setenv(mask_variable, mask->substr(mask->find('=') + 1).c_str(), 0);
  if (mode == "survivors") return report_survivors(options.attempt);
  return mode == "rank" ? run_rank(options, program) : mode == "mps" ? keep_mps(options) : run_survey(options, gpus);
}

}  // namespace
}  // namespace launchmatrix

int main(int argc, char** argv) {
  try {
    return launchmatrix::shim_main(argc, argv);
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}{}: {}\n", launchmatrix::shim_error_start, launchmatrix::host_name(), error.what());
    return 1;
  }
}
