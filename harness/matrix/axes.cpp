#include "harness/matrix/axes.hpp"

#include "support/error.hpp"

namespace launchmatrix {
namespace {

bool made_of(std::string_view text, std::string_view letters) {
  return !text.empty() && text.find_first_not_of(letters) == std::string_view::npos;
}

const char* list_advice(const std::string& value) {
  return has(value, ',') ? " Write several values as a list: [1, 2]." : "";
}

std::string count_or(const std::string& value, const std::string& word) {
  if (to_lower(value) == word) return word;
  if (!parse_int(value))
    throw InputError("\"{}\" is neither a whole number nor \"{}\".{}", value, word, list_advice(value));
  return std::to_string(count_from(value));
}

std::string canonical_mps(const std::string& value, const Matrix& /*matrix*/) {
  const auto word = to_lower(value);
  if (has(Strings{"true", "yes", "1"}, word)) return "on";
  if (has(Strings{"false", "no", "0"}, word)) return "off";
  return one_of(value, {"off", "on", "per-gpu", "site"});
}

std::string canonical_mask(const std::string& value, const Matrix& /*matrix*/) {
  auto entries = split(to_lower(value), ',');
  const auto is_uuid = [](const std::string& entry) {
    return entry.starts_with("gpu-") && made_of(entry.substr(4), "0123456789abcdef-");
  };
  if (entries.size() == 1 && !is_uuid(entries[0]) && !made_of(entries[0].substr(0, 1), "-0123456789")) {
    return one_of(value, {"inherit", "per-rank", "reversed", "nearest"});
  }
  for (auto& entry : entries) {
    if (is_uuid(entry)) {
      entry.replace(0, 3, "GPU");
    } else if (!made_of(entry, "0123456789") || (entry.size() > 1 && entry.starts_with('0'))) {
      throw InputError(
          "\"{}\" is not a mask. Write GPU indices or UUIDs between commas, as in \"0,2\", and several "
          "masks as a list, as in [per-rank, \"0,2\"].",
          value);
    }
  }
  return join(entries, ",");
}

std::string canonical_gpu_bind(const std::string& value, const Matrix& /*matrix*/) {
  const auto text = replace_all(to_lower(value), "verbose,", "");
  const auto colon = text.find(':');
  const Strings with_list{"map_gpu", "mask_gpu", "per_task", "single"};
  auto kinds = Strings{"default", "shared", "none", "closest"};
  append(kinds, with_list);
  auto kind = one_of(text.substr(0, colon), kinds);
  if (!has(with_list, kind)) {
    if (colon != std::string::npos) throw InputError("{} takes nothing after it.", kind);
    return kind;
  }
  const auto list = colon == std::string::npos ? "" : join(split(text.substr(colon + 1), ','), ",");
  const bool counts = kind == "per_task" || kind == "single";
  if (!made_of(list, counts ? "0123456789" : "0123456789abcdefx*,") || has(split(list, ','), "")) {
    throw InputError("\"{}\" needs {} after the colon, as in \"{}\".", value, counts ? "a count" : "a list",
                     counts ? kind + ":1" : kind + ":1,2");
  }
  return kind + ":" + list;
}

std::string canonical_pmi(const std::string& value, const Matrix& /*matrix*/) {
  const auto word = to_lower(value);
  if (word.starts_with("pmix_v") && parse_int(word.substr(6))) return to_lower(value);
  return one_of(value, {"auto", "pmix", "pmi2", "none", "cray_shasta"});
}

std::string canonical_launcher(const std::string& value, const Matrix& matrix) {
  auto names = keys_of(matrix.launchers);
  append(names, {"srun", "mpirun"});
  return to_lower(value) == "mpiexec" && !has(names, "mpiexec") ? "mpirun" : one_of(value, names);
}

template <auto Definitions>
std::string defined_name(const std::string& value, const Matrix& matrix) {
  return one_of(value, keys_of(matrix.*Definitions));
}

using Value = const std::string&;

// The order is that of a cell's id. The last axis varies fastest.
constexpr std::array<Axis, axis_count> axis_table{{
    {"launcher", "", canonical_launcher, false},
    {"nodes", "1", [](Value value, const Matrix&) { return count_or(value, "all"); }, false},
    {"tasks_per_node", "1", [](Value value, const Matrix&) { return std::to_string(count_from(value)); }},
    {"cpus_per_task", "auto", [](Value value, const Matrix&) { return count_or(value, "auto"); }},
    {"gpus_per_task", "all", [](Value value, const Matrix&) { return count_or(value, "all"); }},
    {"gpu_bind", "default", canonical_gpu_bind},
    {"mask", "inherit", canonical_mask},
    {"mps", "off", canonical_mps, false},
    {"cpu_bind", "default",
     [](Value value, const Matrix&) { return one_of(value, {"default", "none", "cores", "sockets"}); }},
    {"pmi", "auto", canonical_pmi},
    {"nccl_transport", "auto", [](Value value, const Matrix&) { return one_of(value, {"auto", "network"}); }},
    {"memory", "device", [](Value value, const Matrix&) { return one_of(value, {"device", "host"}); }, false},
    {"stack", "default", defined_name<&Matrix::stacks>, false},
    {"env", "none", defined_name<&Matrix::envs>},
    {"wrapper", "none", defined_name<&Matrix::wrappers>},
    {"launcher_args", "none", defined_name<&Matrix::launcher_args>},
    {"jobs", "none", defined_name<&Matrix::jobs>, false},
}};

}  // namespace

std::span<const Axis, axis_count> all_axes() { return axis_table; }

Strings axis_names() {
  Strings names;
  for (const auto& axis : axis_table) names.emplace_back(axis.name);
  return names;
}

std::size_t axis_index(std::string_view name) {
  const auto* found = std::ranges::find(axis_table, name, &Axis::name);
  if (found == axis_table.end()) throw InputError("unknown axis \"{}\". {}", name, suggest(name, axis_names()));
  return static_cast<std::size_t>(found - axis_table.begin());
}

std::string one_of(const std::string& value, const Strings& choices) {
  if (has(choices, value)) return value;
  const auto plain = [](const std::string& word) { return replace_all(to_lower(word), "_", "-"); };
  const auto found = std::ranges::find(choices, plain(value), plain);
  if (found == choices.end()) throw InputError("unknown value \"{}\". {}", value, suggest(value, choices));
  return *found;
}

int count_from(const std::string& value, int most) {
  const auto count = parse_int(value);
  if (!count || *count < 1 || *count > most) {
    throw InputError("\"{}\" is not a whole number from 1 to {}.{}", value, most, list_advice(value));
  }
  return *count;
}

}  // namespace launchmatrix
