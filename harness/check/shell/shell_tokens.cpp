#include "harness/check/shell/shell_tokens.hpp"

#include "harness/check/shell/names.hpp"
#include "support/error.hpp"

namespace launchmatrix {
namespace {

constexpr auto never_closed = std::string_view::npos;

std::size_t end_of_line(std::string_view text, std::size_t at) { return std::min(text.find('\n', at), text.size()); }

std::size_t end_of_escaped(std::string_view text, std::size_t at, char closer) {
  while (at < text.size() && text[at] != closer) at += text[at] == '\\' ? 2 : 1;
  return at < text.size() ? at + 1 : never_closed;
}

std::size_t end_of_nested_part(std::string_view text, std::size_t at, bool quoted, int depth) {
  constexpr int deepest = 64;
  if (depth > deepest) return never_closed;
  const auto closed_by = [&](std::size_t next, char closer) {
    while (next < text.size() && text[next] != closer) {
      const bool comment = closer == ')' && text[next] == '#' && is_any_of(text[next - 1], " \t\n");
      next = comment ? end_of_line(text, next)
                     : end_of_nested_part(text, next, closer == '"' || (quoted && closer == '}'), depth + 1);
    }
    return next < text.size() ? next + 1 : never_closed;
  };
  const auto rest = text.substr(at);
  if (rest[0] == '\\') return std::min(at + 2, text.size());
  if (rest[0] == '`') return end_of_escaped(text, at + 1, '`');
  if (rest[0] == '"') return closed_by(at + 1, '"');
  if (rest.starts_with("$(")) return closed_by(at + 2, ')');
  if (rest.starts_with("${")) return closed_by(at + 2, '}');
  if (quoted) return at + 1;
  if (rest.starts_with("$'")) return end_of_escaped(text, at + 2, '\'');
  if (rest[0] == '(') return closed_by(at + 1, ')');
  if (rest[0] != '\'') return at + 1;
  const auto closer = text.find('\'', at + 1);
  return closer == never_closed ? never_closed : closer + 1;
}

class ShellTokenizer {
 public:
  ShellTokenizer(std::string_view text, const std::string& name) : text_(text), name_(name) {}

  std::vector<ShellToken> read() && {
    for (skip_blanks(); at_ < text_.size(); skip_blanks()) {
      if (text_[at_] == '#') {
        move_to(end_of_line(text_, at_));
      } else if (!skip_redirection() && !read_operator()) {
        const int line = line_;
        tokens_.push_back({read_word(), false, line});
      }
    }
    return std::move(tokens_);
  }

 private:
  std::string_view rest() const { return text_.substr(at_); }

  std::string_view move_to(std::size_t end) {
    if (end == never_closed) throw InputError("{}:{}: a quote or bracket is never closed.", name_, line_);
    const auto passed = text_.substr(at_, end - at_);
    line_ += static_cast<int>(std::ranges::count(passed, '\n'));
    at_ += passed.size();
    return passed;
  }

  void skip_blanks() {
    while (at_ < text_.size() && (is_any_of(text_[at_], " \t\r") || rest().starts_with("\\\n"))) {
      move_to(end_of_shell_part(text_, at_));
    }
  }

  bool at_process_substitution() const { return rest().starts_with("<(") || rest().starts_with(">("); }

  bool skip_redirection() {
    const auto start = rest().starts_with("&>") ? at_ + 1 : text_.find_first_not_of("0123456789", at_);
    if (start == never_closed || !is_any_of(text_[start], "<>")) return false;
    if (placeholder_length(rest()) > 0 || at_process_substitution()) return false;
    move_to(start);
    const auto symbol = *std::ranges::find_if(symbols_, [&](const auto& one) { return rest().starts_with(one); });
    move_to(at_ + symbol.size());
    skip_blanks();
    auto target = read_word();
    if (symbol == "<<" || symbol == "<<-") {
      std::erase_if(target, [](char letter) { return is_any_of(letter, "'\"\\"); });
      here_documents_.push_back({std::move(target), symbol == "<<-"});
    }
    return true;
  }

  void skip_here_documents() {
    for (const auto& [end, strips_tabs] : here_documents_) {
      while (at_ < text_.size()) {
        auto line = move_to(end_of_line(text_, at_));
        move_to(at_ + 1);
        while (strips_tabs && line.starts_with('\t')) line.remove_prefix(1);
        if (line == end) break;
      }
    }
    here_documents_.clear();
  }

  bool read_operator() {
    if (!is_any_of(text_[at_], "\n;&|()") || rest().starts_with("((")) return false;
    const auto pair = rest().substr(0, 2);
    const auto symbol = pair == "&&" || pair == "||" ? pair : pair.substr(0, 1);
    tokens_.push_back({std::string(symbol), true, line_});
    move_to(at_ + (pair == "|&" || pair == ";&" ? 2 : symbol.size()));
    if (symbol == "\n") skip_here_documents();
    return true;
  }

  std::string read_word() {
    // Operators have other meanings inside (( )) and [[ ]], so each of these stays one word.
    if (rest().starts_with("((")) return std::string(move_to(end_of_shell_part(text_, at_)));
    if (const auto end = rest().starts_with("[[ ") ? text_.find(" ]]", at_) : never_closed; end != never_closed) {
      return std::string(move_to(end + 3));
    }
    std::string word;
    while (at_ < text_.size()) {
      const bool opens_list = text_[at_] == '(' && !word.empty() && is_any_of(word.back(), "=<>@!?*+");
      if (const auto length = placeholder_length(rest()); length > 0) {
        word += move_to(at_ + length);
      } else if (opens_list || at_process_substitution() || !is_any_of(text_[at_], " \t\r\n;&|()<>")) {
        const auto part = move_to(end_of_shell_part(text_, at_));
        if (part != "\\\n") word += part;
      } else {
        break;
      }
    }
    return word;
  }

  struct HereDocument {
    std::string end;
    bool strips_tabs;
  };

  Strings symbols_ = split_words("<<< <<- << <& <> < >> >& >| >");
  std::string_view text_;
  const std::string& name_;
  std::size_t at_ = 0;
  int line_ = 1;
  std::vector<HereDocument> here_documents_;
  std::vector<ShellToken> tokens_;
};

}  // namespace

std::size_t end_of_shell_part(std::string_view text, std::size_t at, bool in_double_quotes) {
  return end_of_nested_part(text, at, in_double_quotes, 0);
}

std::size_t placeholder_length(std::string_view text) {
  if (!text.starts_with('<') || leading_name(text.substr(1)).empty()) return 0;
  const auto end = text.find_first_of("<>\n;&|$'\"`\\()", 1);
  return end != never_closed && text[end] == '>' && !text.substr(end - 2, 2).contains(" ") ? end + 1 : 0;
}

std::vector<ShellToken> shell_tokens(std::string_view text, const std::string& name) {
  return ShellTokenizer(text, name).read();
}

}  // namespace launchmatrix
