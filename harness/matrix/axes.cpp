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
    return (entry.starts_with("gpu-") || entry.starts_with("mig-")) && made_of(entry.substr(4), "0123456789abcdef-");
  };
  if (entries.size() == 1 && !is_uuid(entries[0]) && !made_of(entries[0].substr(0, 1), "-0123456789")) {
    return one_of(value, {"inherit", "per-rank", "reversed", "nearest"});
  }
  for (auto& entry : entries) {
    if (is_uuid(entry)) {
      entry.replace(0, 3, entry.starts_with("mig") ? "MIG" : "GPU");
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
  if (auto word = to_lower(value); word.starts_with("pmix_v") && parse_int(word.substr(6))) return word;
  return one_of(value, {"auto", "pmix", "pmi2", "none", "cray_shasta"});
}

std::string canonical_launcher(const std::string& value, const Matrix& matrix) {
  auto names = keys_of(matrix.launchers);
  append(names, launcher_names());
  return to_lower(value) == "mpiexec" && !has(names, "mpiexec") ? "mpirun" : one_of(value, names);
}

template <auto Definitions>
std::string defined_name(const std::string& value, const Matrix& matrix) {
  return one_of(value, keys_of(matrix.*Definitions));
}

using Value = const std::string&;

/// "all" and "auto" set the count to zero, which means that it is not stated.
template <auto Member>
void set_count(Launch& launch, Value value) {
  launch.*Member = parse_int(value).value_or(0);
}

template <auto Member>
void set_text(Launch& launch, Value value) {
  launch.*Member = value;
}

template <auto Member>
void set_enum(Launch& launch, Value value) {
  launch.*Member = parse_enum<std::remove_reference_t<decltype(launch.*Member)>>(value).value();
}

}  // namespace

std::span<const Axis> all_axes() {
  // Cell ids follow this order and stored runs depend on the ids, so add a new axis last. The last axis varies fastest.
  static const std::vector<Axis> table{
      {.name = "launcher", .parse = canonical_launcher, .apply = set_text<&Launch::launcher>, .per_job = false},
      {.name = "nodes",
       .default_value = "1",
       .parse = [](Value value, const Matrix&) { return count_or(value, "all"); },
       .per_job = false},
      {.name = "tasks_per_node",
       .default_value = "1",
       .parse = [](Value value, const Matrix&) { return std::to_string(count_from(value)); },
       .apply = set_count<&Launch::tasks_per_node>},
      {.name = "cpus_per_task",
       .default_value = "auto",
       .parse = [](Value value, const Matrix&) { return count_or(value, "auto"); },
       .apply = set_count<&Launch::cpus_per_task>},
      {.name = "gpus_per_task",
       .default_value = "all",
       .parse = [](Value value, const Matrix&) { return count_or(value, "all"); },
       .apply = set_count<&Launch::gpus_per_task>,
       .gpu_only = true},
      {.name = "gpu_bind",
       .default_value = "default",
       .parse = canonical_gpu_bind,
       .apply = set_text<&Launch::gpu_bind>,
       .gpu_only = true},
      {.name = "mask",
       .default_value = "inherit",
       .parse = canonical_mask,
       .apply = set_text<&Launch::mask>,
       .gpu_only = true},
      {.name = "mps",
       .default_value = "off",
       .parse = canonical_mps,
       .apply = set_enum<&Launch::mps>,
       .per_job = false,
       .gpu_only = true},
      {.name = "cpu_bind",
       .default_value = "default",
       .choices = names_of<CpuBind>(),
       .apply = set_text<&Launch::cpu_bind>},
      {.name = "pmi", .default_value = "auto", .parse = canonical_pmi, .apply = set_text<&Launch::pmi>},
      {.name = "nccl_transport",
       .default_value = "auto",
       .choices = names_of<NcclTransport>(),
       .apply = set_enum<&Launch::nccl_transport>,
       .gpu_only = true},
      {.name = "memory",
       .default_value = "device",
       .choices = names_of<Memory>(),
       .apply = set_enum<&Launch::memory>,
       .per_job = false},
      {.name = "stack", .default_value = "default", .parse = defined_name<&Matrix::stacks>, .per_job = false},
      {.name = "env", .default_value = "none", .parse = defined_name<&Matrix::envs>},
      {.name = "wrapper", .default_value = "none", .parse = defined_name<&Matrix::wrappers>},
      {.name = "launcher_args", .default_value = "none", .parse = defined_name<&Matrix::launcher_args>},
      {.name = "jobs", .default_value = "none", .parse = defined_name<&Matrix::jobs>, .per_job = false},
  };
  // clang-format on
  return table;
}

std::string Axis::canonical(const std::string& value, const Matrix& matrix) const {
  return parse != nullptr ? parse(value, matrix) : one_of(value, choices);
}

Strings axis_names() { return list_of(all_axes(), &Axis::name); }

std::size_t axis_index(std::string_view name) {
  const auto found = std::ranges::find(all_axes(), name, &Axis::name);
  if (found == all_axes().end()) throw InputError("unknown axis \"{}\". {}", name, suggest(name, axis_names()));
  return static_cast<std::size_t>(found - all_axes().begin());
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
