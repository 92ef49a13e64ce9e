#include "harness/check/shell/shell_commands.hpp"

#include <utility>

#include "harness/check/launch_line/launch_line.hpp"
#include "harness/check/shell/names.hpp"
#include "harness/check/shell/shell_tokens.hpp"
#include "support/error.hpp"

namespace launchmatrix {
namespace {

/// Whether an "&&" after these words is only error handling, rather than a condition.
bool is_meant_to_succeed(const Strings& words) {
  const auto command = std::ranges::find_if_not(words, is_assignment);
  return command == words.end() || launcher_family(*command) ||
         is_among(*command, "cd pushd popd mkdir cp mv rm ln echo date sleep export unset module ml source . wait");
}

class ShellCommandSplitter {
 public:
  explicit ShellCommandSplitter(const std::string& name) : name_(name) {}

  std::vector<ShellCommand> split(const std::vector<ShellToken>& tokens) && {
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      const auto& token = tokens[at];
      const bool empty_brackets = token.text == "(" && at + 1 < tokens.size() && tokens[at + 1].text == ")";
      if (token.is_operator && empty_brackets) {
        if (!words_.empty()) next_function_ = words_.back();
        words_.clear();
        ++at;
      } else if (token.is_operator) {
        read_operator(token);
      } else if (words_.empty() && token.text == "function" && at + 1 < tokens.size()) {
        next_function_ = tokens[++at].text;
      } else if (!words_.empty() || !read_keyword(token)) {
        if (words_.empty()) line_ = token.line;
        words_.push_back(token.text);
      }
    }
    end_command();
    if (blocks_.size() > 1) {
      throw InputError("{}:{}: \"{}\" is missing for what starts here.", name_, block().line, block().closer);
    }
    return std::move(commands_);
  }

 private:
  struct Block {
    std::string closer;
    int line = 0;
    std::string enclosure;
    std::string function;
    std::size_t first = 0;       ///< its first command
    std::size_t list_first = 0;  ///< the first command of the list, joined by && || |, that is being read
    bool list_is_conditional = false;
  };

  Block& block() { return blocks_.back(); }

  std::string enclosure() {
    return block().enclosure.empty() && block().list_is_conditional ? "a conditional" : block().enclosure;
  }

  void open(std::string closer, int line, std::string kind = "") {
    if (!next_function_.empty()) kind = "a function";
    if (auto outer = enclosure(); !outer.empty()) kind = std::move(outer);
    auto function = next_function_.empty() ? block().function : std::exchange(next_function_, "");
    blocks_.push_back(
        {std::move(closer), line, std::move(kind), std::move(function), commands_.size(), commands_.size()});
  }

  void close(const ShellToken& token) {
    if (block().closer != token.text) throw InputError("{}:{}: \"{}\" closes nothing.", name_, token.line, token.text);
    blocks_.pop_back();
  }

  bool read_keyword(const ShellToken& token) {
    const auto& word = token.text;
    if (word == "if") open("fi", token.line, "a conditional");
    if (word == "case") open("esac", token.line, "a conditional");
    if (is_among(word, "for select while until")) open("done", token.line, "a loop");
    if (word == "{") open("}", token.line);
    if (is_among(word, "fi esac done }")) close(token);
    if (word == "!") block().list_is_conditional = true;
    return is_among(word, "if then elif else fi while until do done esac { } ! time");
  }

  void end_command() {
    if (words_.empty()) return;
    commands_.push_back({line_, std::exchange(words_, {}), enclosure(), block().function});
  }

  void mark_subshell(std::size_t first, bool background) {
    if (first == commands_.size()) return;
    const int inner = commands_[first].subshell;
    const bool already_one = inner != 0 && inner == commands_.back().subshell;
    if (!already_one) ++subshells_;
    for (auto command = commands_.begin() + first; command != commands_.end(); ++command) {
      command->background |= background;
      if (already_one) continue;
      if (command->subshell != 0 && command->enclosure.empty()) command->enclosure = "a nested subshell";
      command->subshell = subshells_;
    }
  }

  void read_operator(const ShellToken& token) {
    const auto& symbol = token.text;
    if (symbol == ")" && block().closer == "esac") {
      words_.clear();
      return;
    }
    const bool continued = symbol == "\n" && words_.empty() && list_continues_;
    const bool chooses = symbol == "||" || (symbol == "&&" && (words_.empty() || !is_meant_to_succeed(words_)));
    list_continues_ = continued || is_among(symbol, "&& || |");
    end_command();
    if (chooses) block().list_is_conditional = true;
    if (symbol == "(") {
      open(")", token.line);
    } else if (symbol == ")") {
      mark_subshell(block().first, false);
      close(token);
    } else if (!list_continues_) {
      if (symbol == "&") mark_subshell(block().list_first, true);
      block().list_first = commands_.size();
      block().list_is_conditional = false;
    }
  }

  const std::string& name_;
  std::vector<Block> blocks_{1};
  std::vector<ShellCommand> commands_;
  Strings words_;
  int line_ = 0;
  int subshells_ = 0;
  bool list_continues_ = false;
  std::string next_function_;
};

}  // namespace

std::vector<ShellCommand> shell_commands(std::string_view text, const std::string& name) {
  return ShellCommandSplitter(name).split(shell_tokens(text, name));
}

}  // namespace launchmatrix
