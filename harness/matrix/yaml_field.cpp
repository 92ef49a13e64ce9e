#include "harness/matrix/yaml_field.hpp"

#include <ranges>
#include <set>

#include "support/text.hpp"

namespace launchmatrix {
namespace {

/// Refuses typing mistakes that YAML would misread, or would report far from their cause.
void refuse_typing_slips(const std::string& text, const std::string& file) {
  for (const auto& [number, line] : std::views::zip(std::views::iota(1), split_lines(text))) {
    const auto content = line.substr(0, line.find('#'));
    if (trim(content).empty()) continue;
    if (has(content.substr(0, content.find_first_not_of(" \t")), '\t')) {
      throw InputError("{}:{}: this line is indented with a tab. YAML needs spaces.", file, number);
    }
    if (content.starts_with("```")) throw InputError("{}:{}: this is a Markdown fence. Remove it.", file, number);
    if (content.contains("\u00a0"))
      throw InputError("{}:{}: this line has a no-break space. Type a plain one.", file, number);
    for (const char* curly : {" \u201c", "[\u201c", " \u2018", "[\u2018"}) {
      const auto at = content.find(curly);
      if (at != std::string_view::npos && content.find_first_of("\"'") > at) {
        throw InputError("{}:{}: this line has curly quotation marks. Type straight ones.", file, number);
      }
    }
  }
}

}  // namespace

Field::Field(const YAML::Node& node, std::string key, int line, std::shared_ptr<Source> source)
    : node_(node), key_(std::move(key)), line_(line), source_(std::move(source)) {}

Field Field::parse(const std::string& text, const std::string& file) {
  refuse_typing_slips(text, file);
  std::vector<YAML::Node> documents;
  try {
    require_yaml_limits(text, file);
    for (const auto& document : YAML::LoadAll(text)) {
      if (!document.IsNull()) documents.push_back(document);
    }
  } catch (const YAML::Exception& error) {
    throw InputError("{}:{}: this is not valid YAML: {}.", file, error.mark.line + 1, error.msg);
  }
  if (documents.empty())
    throw InputError("{}:1: the file is empty. `launchmatrix init` prints a matrix to start from.", file);
  if (documents.size() > 1)
    throw InputError("{}:{}: a second YAML document starts here. Keep one to a file.", file,
                     documents[1].Mark().line + 1);
  return {documents.front(), "", documents.front().Mark().line, std::make_shared<Source>(Source{file, text})};
}

void Field::fail(const std::string& message) const {
  // Quote the key only if it is a plain name. Otherwise it may include a secret value, as in TOKEN:value.
  throw InputError("{}:{}: {}{}", source_->file, line_ + 1, is_word(key_, "-_.+ ") ? key_ + ": " : "", message);
}

std::string Field::text() const {
  if (node_.IsNull()) fail("the value is missing.");
  if (!node_.IsScalar()) fail(fmt::format("a single value belongs here, not a {}.", is_map() ? "map" : "list"));
  if (has(node_.Scalar(), '\0')) fail("the value has a NUL character.");
  return node_.Scalar();
}

std::vector<Field> Field::items() const {
  if (!is_list()) return {*this};
  std::vector<Field> fields;
  for (const auto& item : node_) fields.push_back({item, key_, item.IsNull() ? line_ : item.Mark().line, source_});
  return fields;
}

Strings Field::texts() const {
  return list_of(items(), [](const auto& item) { return item.text(); });
}

std::vector<Field> Field::entries(const Strings& known) const {
  if (!is_map())
    fail(node_.IsNull() ? "the value is missing." : "\"key: value\" pairs belong here, with a space after each colon.");
  std::vector<Field> fields;
  std::set<std::string> seen;
  for (const auto& entry : node_) {
    const Field name(entry.first, "", entry.first.Mark().line, source_);
    auto key = name.text();
    if (!known.empty()) key = replace_all(to_lower(key), "-", "_");
    if (starts_with_digit(key) && entry.second.IsNull())
      name.fail("inside { }, a comma ends the value. Put a mask in quotes: \"0,2\", and write decimals with a point.");
    if (key == "<<") name.fail("merge keys are not read. Write the entries out, or use an alias for a whole value.");
    if (!known.empty() && !has(known, key))
      name.fail(fmt::format("unknown key \"{}\". {}", name.text(), suggest(key, known)));
    if (!seen.insert(key).second) name.fail(fmt::format("the key \"{}\" is given twice.", key));
    fields.push_back({entry.second, key, name.line_, source_});
  }
  return fields;
}

bool Field::touches_previous() const {
  const auto position = static_cast<std::size_t>(node_.Mark().pos);
  const auto& text = source_->text;
  return node_.Tag() == "?" && position >= 2 && position < text.size() && text[position - 1] == ',' &&
         std::isdigit(static_cast<unsigned char>(text[position - 2])) != 0;
}

}  // namespace launchmatrix
