#include <ranges>

#include "harness/check/shell/names.hpp"
#include "harness/judge/metric_pattern.hpp"
#include "harness/matrix/axes.hpp"
#include "harness/matrix/readers.hpp"

namespace launchmatrix {
namespace {

void check_name(const Field& field, const std::string& name) {
  constexpr std::size_t max_length = 64;  // names become part of cell ids and file names
  if (name.size() > max_length || name.starts_with('.') || !is_word(name, "-_.+")) {
    field.fail(fmt::format("the name \"{}\" must be 1 to {} letters, digits or \"-_.+\", and not start with a dot.",
                           name, max_length));
  }
}

/// A list of words, or one text that is split at blanks. No shell reads either.
Strings words_of(const Field& field) {
  if (field.is_list()) return field.texts();
  if (field.text().find_first_of("\"'|<>;&$") != std::string::npos) {
    field.fail(
        "no shell reads this, so quotes, variables and redirections have no effect. Write it as a list of words.");
  }
  return split_words(field.text());
}

/// A path with a slash is relative to the matrix file; a bare name is looked up on PATH later.
std::string program_path(const std::string& word, const fs::path& folder) {
  return has(word, '/') ? (folder / word).lexically_normal().string() : word;
}

Strings command_of(const Field& field, const fs::path& folder) {
  auto words = words_of(field);
  if (!words.empty()) words.front() = program_path(words.front(), folder);
  return words;
}

/// A command that follows a launcher's options on its command line.
Strings launched_command_of(const Field& field, const fs::path& folder) {
  auto words = command_of(field, folder);
  if (has(words, "") || has(words, ":")) {
    field.fail("launchers drop an empty word, and start another program after \":\". Put such a command in a script.");
  }
  return words;
}

LauncherTemplate read_template(const Field& field, const fs::path& folder) {
  const auto checked = [](const Field& part, Strings words) {
    for (const auto& word : words) part.located([&] { check_placeholders(word); });
    return words;
  };
  LauncherTemplate words;
  if (!field.is_map()) words.command = checked(field, command_of(field, folder));
  for (const auto& part :
       field.is_map() ? field.entries({"command", "cpu_bind", "hosts", "env"}) : std::vector<Field>()) {
    if (part.key() == "cpu_bind") {
      for (const auto& binding : part.entries({"default", "none", "cores", "sockets"})) {
        words.cpu_bind[binding.key()] = checked(binding, words_of(binding));
      }
    } else if (part.key() == "command") {
      words.command = checked(part, command_of(part, folder));
    } else {
      (part.key() == "hosts" ? words.hosts : words.env) = checked(part, words_of(part));
    }
  }
  if (words.command.empty()) field.fail("a launcher needs a command.");
  return words;
}

StackDefinition read_stack(const Field& field, const fs::path& folder) {
  StackDefinition stack;
  for (const auto& part : field.entries({"setup", "worker", "launcher"})) {
    if (part.key() == "setup") {
      stack.setup = part.texts();
    } else {
      (part.key() == "worker" ? stack.worker : stack.launcher) = program_path(part.text(), folder);
    }
  }
  return stack;
}

Environment read_variables(const Field& field) {
  if (!field.is_map()) field.fail("`env` defines named sets of variables, as in env: {tuned: {NCCL_ALGO: Ring}}.");
  Environment variables;
  for (const auto& variable : field.entries()) {
    if (!is_variable_name(variable.key()))
      variable.fail("this is not the name of a variable. Write NAME: value, with a space after the colon.");
    variables[variable.key()] = variable.text();
  }
  return variables;
}

template <NamedEnum Enum>
Enum choice_of(const Field& field) {
  return *parse_enum<Enum>(field.as([](const std::string& text) { return one_of(text, names_of<Enum>()); }));
}

MetricRule read_metric(const Field& field) {
  MetricRule rule{.name = field.key()};
  bool has_direction = false;
  for (const auto& part : field.entries({"pattern", "better", "take"})) {
    if (part.key() == "pattern") {
      part.as([](const std::string& pattern) { return MetricPattern(pattern); });
      rule.pattern = part.text();
    } else if (part.key() == "take") {
      rule.take = choice_of<Take>(part);
    } else {
      rule.better = choice_of<Better>(part);
      has_direction = true;
    }
  }
  if (rule.pattern.empty() || !has_direction)
    field.fail("a metric needs a `pattern`, and `better: higher` or `lower`.");
  return rule;
}

}  // namespace

const std::string& checked_name(const Field& field) {
  check_name(field, field.key());
  return field.key();
}

void read_definitions(const Field& field, const fs::path& folder, Matrix& matrix) {
  const auto& kind = field.key();
  for (const auto& entry : field.entries()) {
    const auto& name = checked_name(entry);
    if (kind == "launchers") {
      if (has(launcher_names(), name)) entry.fail("this name is taken. Use `launcher_args` to add to it.");
      auto words = read_template(entry, folder);
      words.site_mps_variable = matrix.launchers[name].site_mps_variable;
      matrix.launchers[name] = std::move(words);
    } else if (kind == "stack") {
      matrix.stacks[name] = read_stack(entry, folder);
    } else if (kind == "env") {
      matrix.envs[name] = read_variables(entry);
    } else if (kind == "wrapper") {
      matrix.wrappers[name] = launched_command_of(entry, folder);
    } else {
      auto& by_launcher = matrix.launcher_args[name];
      for (const auto& words : entry.entries()) {
        const auto launcher =
            words.located([&] { return all_axes()[axis_index("launcher")].canonical(words.key(), matrix); });
        if (!by_launcher.emplace(launcher, words_of(words)).second) words.fail(launcher + " is given twice.");
      }
    }
  }
}

SiteProgram read_site_program(const Field& field, const fs::path& folder) {
  SiteProgram program;
  for (const auto& part :
       field.entries({"name", "command", "inputs", "output", "success", "failure", "metrics", "reported_by"})) {
    const auto& key = part.key();
    if (key == "name") {
      check_name(part, program.name = part.text());
    } else if (key == "command") {
      program.command = launched_command_of(part, folder);
    } else if (key == "output") {
      program.output = part.text();
      if (program.output.empty()) part.fail("the value is missing.");
      if (fs::path(program.output).is_absolute() || program.output.contains("..")) {
        part.fail("this must be inside the launch's own folder, so that an old file cannot pass for a new one.");
      }
    } else if (key == "reported_by") {
      program.reported_by = choice_of<ReportedBy>(part);
    } else if (key == "metrics") {
      for (const auto& metric : part.entries()) program.metrics.push_back(read_metric(metric));
    } else if (key == "inputs") {
      for (const auto& input : part.items()) {
        const auto path = (folder / input.text() / "").lexically_normal().parent_path();
        if (std::error_code error; !fs::exists(path, error))
          input.fail(path.string() + " does not exist, or cannot be reached.");
        if (has(program.inputs | std::views::transform(&fs::path::filename), path.filename()))
          input.fail("two inputs have this name.");
        program.inputs.push_back(path);
      }
    } else {
      auto& texts = key == "success" ? program.success : program.failure;
      texts = part.texts();
      if (has(texts, "")) part.fail("an empty text is in every output.");
      if (join(texts, "").find_first_of("\r\n") != std::string::npos)
        part.fail("a text is sought within one line, so it cannot hold a line break.");
    }
  }
  if (program.name.empty() || program.command.empty()) field.fail("a program needs a `name` and a `command`.");
  if (program.reported_by == ReportedBy::each_rank && !program.output.empty())
    field.fail("`reported_by: each-rank` needs the ranks' own output, and cannot tell who wrote to the `output` file.");
  for (const auto& input : program.inputs) {
    if (!program.output.empty() && input.filename() == *fs::path(program.output).lexically_normal().begin()) {
      field.fail("the output is also an input, which the program would overwrite.");
    }
  }
  return program;
}

}  // namespace launchmatrix
