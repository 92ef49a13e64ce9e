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
      ->check(CLI::IsMember({"rank", "warden", "janitor", "mps", "remove-mps", "survey", "survivors"}));
  app.add_option("--attempt", options.attempt);
  app.add_option("--worker", options.worker);
  app.add_option("--mask", options.mask);
  app.add_option("--gpus-per-task", options.gpus_per_task);
  app.add_flag("--whole-share", options.whole_share);
  app.add_flag("--always-ask", options.always_ask);
  app.add_option("--mps", options.mps);
  app.add_option("--mps-folder", options.mps_folder);
  app.add_flag("--own-nccl-host", options.own_nccl_host);
  app.add_flag("--copy-output", options.copy_output);
  app.add_option("--variables", options.variables)->delimiter(',');
  app.add_option("--deadline", options.deadline_s);
  app.add_option("--grace", grace_s);
  app.add_flag("--gpus", gpus);
  char** const end = argv + argc;
  char** const dashes = std::find(argv, end, std::string_view("--"));
  CLI11_PARSE(app, static_cast<int>(dashes - argv), argv);
  const Strings program(std::min(dashes + 1, end), end);
  if (options.mask == "empty") options.mask.clear();

  if (mode == "warden") return run_warden(grace_s, program);
  if (mode == "janitor") return run_janitor();
  if (mode == "remove-mps") return remove_folders({node_mps_folder(options)});
  if (!options.attempt.empty() && !fs::is_directory(options.attempt)) {
    throw std::runtime_error(fmt::format("{} {}", folder_unseen_text, options.attempt.parent_path().string()));
  }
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
