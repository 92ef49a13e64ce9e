#include "harness/matrix/axes.hpp"
#include "harness/matrix/readers.hpp"
#include "results/causes/causes.hpp"

namespace launchmatrix {
namespace {

AxisValues read_axes(const Field& field, const Matrix& matrix) {
  AxisValues values;
  for (const auto& entry : field.entries(axis_names())) values[entry.key()] = read_axis(entry, matrix);
  if (values.empty()) field.fail("this names no axis.");
  return values;
}

Strings read_choices(const Field& field, const Strings& choices) {
  Strings chosen;
  for (const auto& item : field.items()) {
    auto value = item.as([&](const std::string& text) { return one_of(text, choices); });
    if (!has(chosen, value)) chosen.push_back(std::move(value));
  }
  if (chosen.empty()) field.fail("the list is empty.");
  return chosen;
}

Expectation read_expectation(const Field& field, const Matrix& matrix) {
  auto keys = axis_names();
  append(keys, {"suite", "cause"});
  auto causes = list_of(all_causes(), &Cause::id);
  Expectation expectation;
  for (const auto& entry : field.entries(keys)) {
    if (entry.key() == "suite") {
      expectation.suites = read_choices(entry, selectable_suites(matrix));
    } else if (entry.key() == "cause") {
      expectation.causes = read_choices(entry, causes);
    } else {
      expectation.cells[entry.key()] = read_axis(entry, matrix);
    }
  }
  if (expectation.causes.empty()) field.fail("an expected failure needs its `cause`, so that it cannot hide another.");
  return expectation;
}

void read_suites(const Field& field, const fs::path& folder, Matrix& matrix) {
  matrix.suites.clear();
  for (const auto& item : field.items()) {
    if (item.is_map()) matrix.programs.push_back(read_site_program(item, folder));
    const auto name = item.is_map() ? matrix.programs.back().name : read_choices(item, known_suites()).front();
    if (item.is_map() && (has(matrix.suites, name) || has(known_suites(), name)))
      item.fail(fmt::format("the name \"{}\" is taken.", name));
    if (!has(matrix.suites, name)) matrix.suites.push_back(name);
  }
  if (matrix.suites.empty()) field.fail("the list is empty.");
}

void read_jobs(const Field& field, Matrix& matrix) {
  auto keys = axis_names();
  std::erase_if(keys, [](const std::string& name) { return !all_axes()[axis_index(name)].per_job; });
  for (const auto& entry : field.entries()) {
    auto& jobs = matrix.jobs[checked_name(entry)];
    for (const auto& job : entry.items()) {
      jobs.emplace_back();
      for (const auto& axis : job.entries(keys)) {
        const auto& values = jobs.back()[axis.key()] = read_axis(axis, matrix);
        if (values.size() > 1) axis.fail("a job has one value of each axis.");
      }
    }
    if (jobs.size() < 2 || jobs.size() > max_jobs) entry.fail(fmt::format("list from 2 to {} jobs here.", max_jobs));
  }
}

double precision_from(const std::string& text) {
  const auto [percent, unit] = leading_number(text);
  if (unit != "%" || percent < 0.1 || percent > 50)
    throw InputError("\"{}\" is not a percentage from 0.1% to 50%.", text);
  return percent / 100;
}

void read_setting(const Field& field, const fs::path& folder, Matrix& matrix) {
  const auto& key = field.key();
  if (key == "jobs") {
    read_jobs(field, matrix);
  } else if (key == "suites") {
    read_suites(field, folder, matrix);
  } else if (key == "name") {
    matrix.name = field.text();
  } else if (key == "sizes") {
    matrix.workload.sizes = read_sizes(field);
  } else if (key == "timeout") {
    matrix.timeout_s = field.as(parse_duration);
  } else if (key == "repeat") {
    matrix.repeat = field.as([](const std::string& text) { return count_from(text); });
  } else if (key == "precision") {
    matrix.workload.precision = field.as(precision_from);
  } else if (key == "benchmarks") {
    matrix.workload.benchmarks = read_choices(field, benchmark_names());
  } else if (key == "nccl_types") {
    matrix.workload.nccl_types = read_choices(field, nccl_type_names());
  } else if (key == "matrix") {
    matrix.line = field.line();
    for (const auto& block : field.items()) matrix.blocks.push_back(read_axes(block, matrix));
  } else if (key == "exclude") {
    for (const auto& entry : field.items()) matrix.exclude.push_back(read_axes(entry, matrix));
  } else if (key == "expect") {
    for (const auto& entry : field.items()) matrix.expect.push_back(read_expectation(entry, matrix));
  } else if (key == "limits") {
    for (const auto& entry : field.items()) append(matrix.limits, read_limits(entry, matrix));
  } else {
    read_definitions(field, folder, matrix);
  }
}

/// Refuses a definition that no cell uses, since its author expected it to have an effect.
void refuse_unused(const Field& field, const Matrix& matrix) {
  const auto& axis = field.key();
  if (!has(axis_names(), axis)) return;
  auto users = matrix.blocks;
  for (const auto& [name, jobs] : matrix.jobs) append(users, jobs);
  const std::string default_value(all_axes()[axis_index(axis)].default_value);
  const auto entries = field.entries();
  if (entries.empty() ||
      std::ranges::any_of(entries, [&](const Field& entry) { return entry.key() == default_value; }) ||
      std::ranges::any_of(users, [&](const AxisValues& values) { return values.contains(axis); })) {
    return;
  }
  field.fail(fmt::format("no cell uses this. Add `{}: {}` under `matrix`.", axis, entries.front().key()));
}

}  // namespace

Matrix read_matrix(const std::string& text, const std::string& file, const fs::path& folder) {
  // In the order of reading: names are defined before they are used.
  const Strings keys{"launchers",  "stack",      "env",    "wrapper", "launcher_args", "jobs",
                     "suites",     "name",       "sizes",  "timeout", "repeat",        "precision",
                     "benchmarks", "nccl_types", "matrix", "exclude", "expect",        "limits"};
  const Field top = Field::parse(text, file);
  for (const auto& field : top.entries()) {
    if (!has(keys, field.key()) && has(axis_names(), field.key()))
      field.fail("this is an axis. Indent it under `matrix:`.");
  }
  const auto fields = top.entries(keys);

  Matrix matrix{.name = fs::path(file).stem().string(), .suites = {"placement", "ipc", "nccl", "mpi"}};
  matrix.workload.sizes = parse_sizes("8B..4MiB");
  for (const auto& key : keys) {
    const auto field = std::ranges::find(fields, key, &Field::key);
    if (field != fields.end()) read_setting(*field, folder, matrix);
  }
  if (matrix.blocks.empty())
    top.fail("the matrix is empty. List its axes under `matrix:`, as `launchmatrix init` shows.");
  for (const auto& field : fields) refuse_unused(field, matrix);
  return matrix;
}

}  // namespace launchmatrix
