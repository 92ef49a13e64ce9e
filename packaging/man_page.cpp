#include <fmt/format.h>

#include <map>
#include <ranges>

#include "packaging/describe.hpp"
#include "support/version.hpp"

namespace launchmatrix {
namespace {

/// One line of roff that prints `text` as it is.
std::string roff(const std::string& text) {
  return "\\&" + replace_all(replace_all(replace_all(text, "\\", "\\e"), "-", "\\-"), "\n", " ");
}

std::string synopsis_of(const CommandHelp& command) {
  std::string line = "\\fBlaunchmatrix " + command.name + "\\fR [\\fIOPTION\\fR]...";
  for (const auto& option : command.options) {
    if (!option.names.empty()) continue;
    const auto word = "\\fI" + roff(option.value) + "\\fR";
    line += " " + (option.required ? word : "[" + word + "]") + (option.repeats ? "..." : "");
  }
  return line;
}

std::string heading_of(const OptionHelp& option) {
  const auto value = option.choices.empty() ? option.value : join(option.choices, "|");
  return fmt::format("\\fB{}\\fR{}\\fI{}\\fR", roff(join(option.names, ", ")),
                     option.names.empty() || value.empty() ? "" : " ", roff(value));
}

/// Options with no text of their own share one entry, with the name of their group as its text.
std::string option_list(const CommandHelp& command) {
  std::string list;
  std::map<std::string, Strings> groups;
  for (const auto& option : command.options) {
    if (option.text.empty()) {
      groups[option.group].push_back(heading_of(option));
    } else {
      list += fmt::format(".TP\n{}\n{}\n", heading_of(option),
                          roff(option.text + (option.usual.empty() ? "" : " (default: " + option.usual + ")")));
    }
  }
  for (const auto& [text, headings] : groups)
    list += fmt::format(".TP\n{}\n{}\n", join(headings, "\n.TQ\n"), roff(text));
  return list;
}

}  // namespace

std::string man_page(const std::vector<CommandHelp>& commands) {
  Strings synopses;
  std::string sections;
  for (const auto& command : commands | std::views::drop(1)) {
    synopses.push_back(synopsis_of(command));
    sections += fmt::format(".SS {}\n{}.\n{}", command.name, roff(command.text), option_list(command));
  }
  const auto& program = commands.front();
  return fmt::format(R"(.TH LAUNCHMATRIX 1 "" "launchmatrix {}" "User Commands"
.nh
.ad l
.SH NAME
launchmatrix \- test GPU communication under a matrix of launch configurations
.SH SYNOPSIS
.nf
{}
.fi
.SH DESCRIPTION
{}
{}.SH COMMANDS
{}.SH EXIT STATUS
{}
.SH FILES
These are under the folder that launchmatrix is installed in.
.TP
.I share/doc/launchmatrix
The manual and the examples. Start with README.md; docs/matrix.md describes the matrix file.
.TP
.I share/launchmatrix/matrix.schema.json
A JSON Schema of the matrix file, for editors.
.SH SEE ALSO
.BR srun (1),
.BR sbatch (1),
.BR mpirun (1)
)",
                     launchmatrix_version, join(synopses, "\n"), roff(program.text), option_list(program), sections,
                     roff(program.footer));
}

}  // namespace launchmatrix
