#include <set>

#include "harness/matrix/readers.hpp"

namespace launchmatrix {

Strings read_axis(const Field& field, const Matrix& matrix) {
  const Axis& axis = all_axes()[axis_index(field.key())];
  Strings values;
  std::set<std::string> seen;
  for (const auto& item : field.items()) {
    std::string value;
    if (axis.name == "mask" && item.is_list()) {  // [[0, 2], [1, 3]]
      const auto joined = join(item.texts(), ",");
      value = item.located([&] { return axis.canonical(joined, matrix); });
    } else {
      const bool has_commas = axis.name == "mask" || axis.name == "gpu_bind";
      if (has_commas && field.is_list() && parse_int(item.text()) && item.touches_previous()) {
        item.fail(
            R"(in a list, 0,2 could be one value or two. Write "0,2" in quotes for one, or 0, 2 with a space for two.)");
      }
      value = item.as([&](const std::string& text) { return axis.canonical(std::string(trim(text)), matrix); });
    }
    if (seen.insert(value).second) values.push_back(value);
  }
  if (values.empty()) field.fail("the list is empty, which leaves no cell.");
  return values;
}

Sizes read_sizes(const Field& field) {
  for (const auto& item : field.items()) item.as(parse_sizes);
  if (field.items().empty()) field.fail("the list is empty.");
  return parse_sizes(join(field.texts(), ","));
}

Strings selectable_suites(const Matrix& matrix) {
  Strings suites = known_suites();
  for (const auto& program : matrix.programs) suites.push_back(program.name);
  return suites;
}

}  // namespace launchmatrix
