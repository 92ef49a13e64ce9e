#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <map>
#include <sstream>
#include <utility>
#include <vector>

#include "harness/matrix/yaml_field.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace launchmatrix {
namespace {

constexpr std::size_t max_yaml_bytes = std::size_t{4} << 20U;
constexpr std::size_t longest_yaml_line = std::size_t{64} << 10U;
constexpr std::size_t max_yaml_values = 100'000;
constexpr std::size_t deepest_yaml = 32;

/// Counts a document's values and bytes with its aliases expanded, since aliases can make a small file huge.
class YamlMeter : public YAML::EventHandler {
 public:
  explicit YamlMeter(const std::string& file) : file_(file) {}

  void OnDocumentStart(const YAML::Mark& mark) override {
    // At a stray comma, yaml-cpp starts one empty document after another, for ever.
    if (std::exchange(document_start_, mark.pos) == mark.pos)
      fail(mark, "this is not valid YAML: a comma is out of place.");
    anchors_.clear();
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { OnScalar(mark, "", anchor, ""); }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    add(mark, anchors_[anchor] = {1, value.size()});
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (!anchors_.contains(anchor)) fail(mark, "this alias stands inside the value that it names.");
    add(mark, anchors_[anchor]);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open_.emplace_back(anchor, total_);
    if (open_.size() > deepest_yaml) fail(mark, fmt::format("lists and maps are nested over {} deep.", deepest_yaml));
    add(mark, {1, 0});
  }
  void OnSequenceEnd() override {
    const auto& [anchor, before] = open_.back();
    anchors_[anchor] = {total_.values - before.values, total_.bytes - before.bytes};
    open_.pop_back();
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    OnSequenceStart(mark, tag, anchor, style);
  }
  void OnMapEnd() override { OnSequenceEnd(); }

 private:
  struct Amount {
    std::size_t values = 0;
    std::size_t bytes = 0;
  };

  [[noreturn]] void fail(const YAML::Mark& mark, const std::string& message) const {
    throw InputError("{}:{}: {}", file_, mark.line + 1, message);
  }

  void add(const YAML::Mark& mark, Amount amount) {
    total_ = {total_.values + amount.values, total_.bytes + amount.bytes};
    if (total_.values > max_yaml_values || total_.bytes > max_yaml_bytes)
      fail(mark, "the file, with its aliases written out, has over 100,000 values or 4 MiB.");
  }

  const std::string& file_;
  int document_start_ = -1;
  Amount total_;
  std::map<YAML::anchor_t, Amount> anchors_;
  std::vector<std::pair<YAML::anchor_t, Amount>> open_;
};

}  // namespace

void require_yaml_limits(const std::string& text, const std::string& file) {
  if (text.size() > max_yaml_bytes) throw InputError("{} is larger than 4 MiB, which no matrix needs.", file);
  int number = 0;
  for (const auto& line : split(text, '\n')) {
    if (++number; line.size() > longest_yaml_line)
      throw InputError("{}:{}: this line is longer than 64 KiB. A list can go on over several lines.", file, number);
  }
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  for (YamlMeter meter(file); parser.HandleNextDocument(meter);) {
  }
}

}  // namespace launchmatrix
