#include "harness/execution/launch_context.hpp"

#include "results/store/run_folder.hpp"

namespace launchmatrix {

AttemptFolder::AttemptFolder(const LaunchContext& context)
    : TransientFolder(context.site.shim(), context.folder, attempt_prefix) {}

void AttemptFolder::throw_if_full(const LaunchLog& log) const {
  const std::string_view said = log.head();
  const auto name = path.filename().string();
  for (auto at = said.find(name); at != std::string_view::npos; at = said.find(name, at + 1)) {
    const auto rest = said.substr(at, said.find('\n', at) - at);
    for (const int error : {ENOSPC, EDQUOT}) {
      if (rest.contains(std::generic_category().message(error)))
        throw std::system_error(error, std::generic_category(),
                                "a node cannot write in " + path.parent_path().string());
    }
  }
  constexpr std::size_t room_bytes = 64 << 10;  // a disk with less free space counts as full
  write_file(path / "room", std::string(room_bytes, ' '));
}

Strings helper_argv(const Site& site, const Step& helper, const std::string& mode, const RankOptions& options) {
  auto argv = helper.launcher_words();
  argv.push_back(site.shim().string());
  append(argv, rank_arguments(options, mode));
  return argv;
}

}  // namespace launchmatrix
