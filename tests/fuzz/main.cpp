// libFuzzer's entry points: fuzz --TARGET CORPUS_FOLDER [libFuzzer's options]

#include <fmt/format.h>

#include <cstdint>
#include <cstdlib>

#include "support/files.hpp"
#include "tests/fuzz/targets.hpp"

namespace {
const launchmatrix::FuzzTarget* chosen_target = nullptr;
}

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  using namespace launchmatrix;
  const Strings words(*argv, *argv + *argc);
  Strings names;
  for (const auto& target : fuzz_targets()) {
    names.push_back("--" + target.name);
    if (words.size() > 2 && words[1] == names.back()) chosen_target = &target;
  }
  if (chosen_target == nullptr) {
    fmt::print(stderr, "Usage: fuzz {} FOLDER_OR_FILE [libFuzzer's options]\n", join(names, "|"));
    std::exit(2);
  }
  if (fs::is_regular_file(words[2])) return 0;
  fs::create_directories(words[2]);
  for (std::size_t i = 0; i < chosen_target->seeds.size(); ++i)
    write_file(fs::path(words[2]) / fmt::format("seed-{}", i), chosen_target->seeds[i]);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen_target->accepts({data, data + size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
