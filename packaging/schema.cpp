#include <nlohmann/json.hpp>

#include "harness/matrix/axes.hpp"
#include "harness/matrix/readers.hpp"
#include "packaging/describe.hpp"
#include "results/causes/causes.hpp"

namespace launchmatrix {
namespace {

using Schema = nlohmann::ordered_json;

Schema defined(const std::string& name) { return {{"$ref", "#/definitions/" + name}}; }

Schema one_or_list(const Schema& value) {
  return {{"anyOf", {value, {{"type", "array"}, {"minItems", 1}, {"items", value}}}}};
}

/// The values that the outline gives `key`. It need not know them all.
Schema values_of(const Schema& definitions, const std::string& key) {
  return defined(definitions.contains(key) ? key : "text");
}

}  // namespace

std::string matrix_schema(const std::string& outline) {
  auto schema = Schema::parse(outline);
  auto definitions = schema.at("definitions");

  Strings causes;
  for (const auto& cause : all_causes()) causes.emplace_back(cause.id);
  for (const auto& [name, words] : std::map<std::string, Strings>{{"suite", known_suites()},
                                                                  {"benchmark", benchmark_names()},
                                                                  {"series", limit_benchmarks()},
                                                                  {"nccl_type", nccl_type_names()},
                                                                  {"cause", causes}}) {
    definitions[name] = {{"enum", words}};
    definitions[name + "_list"] = one_or_list(defined(name));
  }

  for (const auto& axis : all_axes()) {
    const std::string name(axis.name);
    if (!axis.choices.empty()) definitions[name] = {{"enum", axis.choices}};
    const auto value = values_of(definitions, name);
    for (const char* entry : {"block", "expectation", "limit"})
      definitions.at(entry)["properties"][name] = one_or_list(value);
    if (axis.per_job) definitions.at("job")["properties"][name] = value;
  }
  for (const auto& key : names_of<LimitKind>()) {
    const auto value = values_of(definitions, key);
    definitions.at("limit")["properties"][key] = one_or_list(value);
    definitions.at("limit")["anyOf"].push_back({{"required", Strings{key}}});
  }
  schema["definitions"] = definitions;
  return schema.dump(2) + "\n";
}

}  // namespace launchmatrix
