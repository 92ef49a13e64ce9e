#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <fstream>

#include "results/verdict/nightly/night.hpp"

namespace launchmatrix {
namespace {

constexpr const char* night_file = "night.tsv";

constexpr std::string_view kind_letters = "tlh";
constexpr std::string_view mark_letters = "-bsoi";

/// The last line. With the size of the cells' file, it shows a night that was cut short or whose run was resumed.
std::string closing_line(const RunFolder& folder) {
  return fmt::format("end\t{}\t{}\n", format_version, fs::file_size(folder.cells_file()));
}

/// Takes the text up to the next `separator` off the front of `rest`.
std::string_view take_until(std::string_view& rest, char separator = '\t') {
  const auto field = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(rest.size(), field.size() + 1));
  return field;
}

bool parse_entry(std::string_view line, NightResult& entry) {
  entry.cell = take_until(line);
  entry.suite = take_until(line);
  entry.hardware = HardwareKey::from_field(take_until(line));
  entry.cause = take_until(line);
  entry.ranks = parse_int(take_until(line)).value_or(0);
  while (!line.empty()) {
    auto& figure = entry.figures.emplace_back();
    figure.name = take_until(line);
    const auto value = take_until(line);
    const char* end = std::from_chars(value.begin(), value.end(), figure.value).ptr;
    if (value.end() - end != 2 || !std::isnormal(figure.value) || figure.value < 0 || !has(kind_letters, end[0]) ||
        !has(mark_letters, end[1]))
      return false;
    figure.kind = static_cast<Figure::Kind>(end[0]);
    figure.mark = static_cast<Observation::Mark>(mark_letters.find(end[1]));
  }
  return true;
}

/// The figures of another matrix are not parsed.
std::optional<Night> parse_night(std::string_view text, const std::string& matrix) {
  Night night;
  Strings machines;
  while (!text.empty()) {
    auto line = take_until(text, '\n');
    const auto kind = take_until(line);
    if (kind == "run") {
      night.matrix = take_until(line);
      night.started = line;
      if (night.matrix != matrix) break;
    } else if (kind == "compared") {
      night.compared = true;
    } else if (kind == "baseline") {
      night.baseline_start = line;
    } else if (kind == "machines") {
      machines = split(line, '\t');
    } else if (kind == "setup") {
      const std::string name(take_until(line));
      night.setup[name] = line;
    } else if (kind != "end" &&
               (kind != "suite" || !parse_entry(line, night.entries.emplace_back(NightResult{.machines = machines})))) {
      return std::nullopt;
    }
  }
  return night;
}

}  // namespace

void store_night(const RunFolder& folder, const Night& night) {
  auto text = fmt::format("run\t{}\t{}\n", night.matrix, night.started);
  if (night.compared) text += "compared\n";
  const auto out = std::back_inserter(text);
  if (!night.baseline_start.empty()) fmt::format_to(out, "baseline\t{}\n", night.baseline_start);
  for (const auto& [name, value] : night.setup) fmt::format_to(out, "setup\t{}\t{}\n", name, value);
  const Strings* last_machines = nullptr;
  for (const auto& [cell, suite, hardware, cause, ranks, figures, machines] : night.entries) {
    if (last_machines == nullptr || machines != *last_machines)
      fmt::format_to(out, "machines\t{}\n", join(machines, "\t"));
    last_machines = &machines;
    fmt::format_to(out, "suite\t{}\t{}\t{}\t{}\t{}", cell, suite, hardware.to_field(), cause, ranks);
    for (const auto& figure : figures) {
      fmt::format_to(out, "\t{}\t{:.6g}{}{}", figure.name, figure.value, static_cast<char>(figure.kind),
                     mark_letters.at(static_cast<std::size_t>(figure.mark)));
    }
    text += '\n';
  }
  replace_file(folder.path() / night_file, text + closing_line(folder));
}

std::optional<Night> read_night(const RunFolder& folder, const std::string& matrix) {
  const auto text = fs::exists(folder.path() / night_file) ? read_file(folder.path() / night_file) : "";
  const bool is_current =
      fs::exists(folder.cells_file()) ? text.ends_with(closing_line(folder)) : text.contains("\nend\t");
  if (auto night = is_current ? parse_night(text, matrix) : std::nullopt)
    return night->matrix == matrix ? std::move(night) : std::nullopt;
  const auto header = folder.read_header();
  if (matrix_key(header.name, header.host_only) != matrix) return std::nullopt;
  return night_of(folder.read());
}

RunLabel label_of(const RunFolder& folder) {
  std::string line;
  if (std::getline(std::ifstream(folder.path() / night_file), line) && line.starts_with("run\t")) {
    std::string_view rest = line;
    take_until(rest);
    return {std::string(take_until(rest)), std::string(rest)};
  }
  try {
    const auto header = folder.read_header();
    return {matrix_key(header.name, header.host_only), header.started};
  } catch (const std::exception&) {
    return {};
  }
}

}  // namespace launchmatrix
