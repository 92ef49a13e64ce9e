
#include "harness/matrix/readers.hpp"

namespace launchmatrix {
namespace {

using FieldsByKey = std::map<std::string, Field>;

/// The series of `suite` that `name` stands for: "latency" is latency-intra and latency-inter.
Strings series_named(const std::string& suite, const std::string& name) {
  Strings names;
  const Workload everything{.benchmarks = benchmark_names(), .nccl_types = nccl_type_names()};
  for (const auto& series : planned_series(suite, {.nodes = 2, .max_ranks_on_a_node = 2}, everything)) {
    if (name.empty() || series.name == name || series.benchmark == name) names.push_back(series.name);
  }
  return names;
}

/// Sets the suite of `limit` to the one suite that has the figure `name`.
void select_suite(const Field& field, const std::string& name, const Strings& having, Limit& limit) {
  if (having.size() > 1) field.fail(fmt::format("{} is in {}. Add `suite` to say which.", name, join(having, " and ")));
  limit.suite = having.front();
  limit.text += fmt::format(" for {} {}", limit.suite, name);
}

void select_benchmark(const Field& field, const Strings& suites, Limit& limit) {
  const auto name = field.as([&](const std::string& text) { return one_of(text, limit_benchmarks()); });
  Strings having;
  std::ranges::copy_if(suites, std::back_inserter(having),
                       [&](const auto& suite) { return !series_named(suite, name).empty(); });
  if (having.empty()) field.fail(fmt::format("there is no {} in {}.", name, join(suites, ", ")));
  select_suite(field, name, having, limit);
  limit.figures = series_named(limit.suite, name);
}

void select_metric(const Field& field, const Strings& suites, const Matrix& matrix, Limit& limit) {
  std::map<std::string, Strings> programs;
  for (const auto& program : matrix.programs) {
    for (const auto& metric : program.metrics) {
      if (has(suites, program.name)) programs[metric.name].push_back(program.name);
    }
  }
  if (programs.empty()) field.fail("this needs one of your own programs with `metrics`.");
  const auto name = field.as([&](const std::string& text) { return one_of(text, keys_of(programs)); });
  select_suite(field, name, programs[name], limit);
  limit.figures = {name};
}

/// Selects the suite, figures and sizes that `limit` applies to, and removes the keys that it reads from `unused`.
void select_figures(const Field& demand, const FieldsByKey& fields, const Matrix& matrix, Limit& limit,
                    Strings& unused) {
  const auto needed = [&](const char* key) -> const Field& {
    if (!fields.contains(key)) demand.fail(fmt::format("this needs a `{}` beside it.", key));
    std::erase(unused, key);
    return fields.at(key);
  };
  const auto subject = subject_of(limit.kind);
  if (subject == DemandSubject::node) return;
  auto suites = matrix.suites;
  if (fields.contains("suite"))
    suites = {needed("suite").as([&](const std::string& text) { return one_of(text, selectable_suites(matrix)); })};
  if (subject == DemandSubject::transport) {
    if (fields.contains("suite") && suites.front() != "nccl") demand.fail("only the nccl suite names its transports.");
    limit.suite = "nccl";
  } else if (subject == DemandSubject::metric) {
    select_metric(needed("metric"), suites, matrix, limit);
  } else {
    select_benchmark(needed("benchmark"), suites, limit);
    limit.sizes = read_sizes(needed("size"));
    limit.text += " at " + format_sizes(limit.sizes);
  }
}

bool plans_gpus(const Matrix& matrix) {
  return std::ranges::any_of(matrix.blocks, [](const AxisValues& block) {
    return !block.contains("memory") || has(block.at("memory"), "device");
  });
}

}  // namespace

Strings limit_benchmarks() {
  auto names = benchmark_names();
  for (const auto& suite : suite_names()) {
    std::ranges::copy_if(series_named(suite, ""), std::back_inserter(names),
                         [&](const auto& name) { return !has(names, name); });
  }
  return names;
}

std::vector<Limit> read_limits(const Field& entry, const Matrix& matrix) {
  const Strings figure_keys{"suite", "benchmark", "size", "metric"};
  auto keys = names_of<LimitKind>();
  append(keys, figure_keys);
  append(keys, axis_names());
  FieldsByKey fields;
  std::vector<Field> demands;
  AxisValues cells;
  Strings selector;
  for (const auto& field : entry.entries(keys)) {
    if (has(figure_keys, field.key())) {
      fields.emplace(field.key(), field);
    } else if (has(names_of<LimitKind>(), field.key())) {
      demands.push_back(field);
    } else {
      selector.push_back(field.key() + "=" + join(cells[field.key()] = read_axis(field, matrix), "|"));
    }
  }
  if (demands.empty())
    entry.fail(fmt::format("this demands nothing. Add one of {}.", join(names_of<LimitKind>(), ", ")));

  std::vector<Limit> limits;
  auto unused = keys_of(fields);
  for (const auto& demand : demands) {
    Limit& limit = limits.emplace_back(read_demand(demand));
    select_figures(demand, fields, matrix, limit, unused);
    limit.cells = cells;
    // Unless the entry names `memory`, a result in host memory must not satisfy a limit meant for GPUs.
    if (!limit.suite.empty() && plans_gpus(matrix)) limit.cells.try_emplace("memory", Strings{"device"});
    if (!selector.empty()) limit.text += " with " + join(selector, " ");
  }
  if (!unused.empty()) fields.at(unused.front()).fail("no demand of this entry has a use for this.");
  return limits;
}

}  // namespace launchmatrix
