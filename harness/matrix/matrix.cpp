#include "harness/matrix/matrix.hpp"

namespace launchmatrix {

Strings user_words(const Matrix& matrix) {
  Strings words;
  for (const auto& [name, variables] : matrix.envs) {
    for (const auto& [variable, value] : variables) words.push_back(variable + "=" + value);
  }
  for (const auto& [name, wrapper] : matrix.wrappers) append(words, wrapper);
  for (const auto& program : matrix.programs) append(words, program.command);
  for (const auto& [name, by_launcher] : matrix.launcher_args) {
    for (const auto& [launcher, more] : by_launcher) append(words, more);
  }
  for (const auto& [name, launcher] : matrix.launchers) {
    for (const auto* more : {&launcher.command, &launcher.hosts, &launcher.env}) append(words, *more);
    for (const auto& [binding, more] : launcher.cpu_bind) append(words, more);
  }
  return words;
}

}  // namespace launchmatrix
