#include <cmath>

#include "results/reports/headline.hpp"
#include "results/reports/html/node_figures.hpp"
#include "results/reports/html/page_data.hpp"
#include "results/reports/printable.hpp"
#include "results/reports/reports.hpp"
#include "results/reports/summary.hpp"
#include "results/verdict/nightly/trends.hpp"
#include "support/host_list.hpp"
#include "support/statistics.hpp"

namespace launchmatrix {
namespace {

/// A trend's values are whole steps of this size on a logarithmic scale, each counted from the one before.
constexpr double trend_step = 1e-4;

nlohmann::json page_nodes(const Nodes& nodes, PageStore& store) {
  auto listed = nlohmann::json::array();
  for (const auto& node : nodes) {
    auto gpus = nlohmann::json::array();
    for (const auto& gpu : node.worker.gpus)
      gpus.push_back({{"uuid", gpu.uuid}, {"pci", gpu.pci}, {"near", gpu.near_cpus}});
    listed.push_back({{"name", node.name},
                      {"host", node.host},
                      {"kind", node_summary(node)},
                      {"gpus", store.add(gpus)},
                      {"layout", store.add({{"cores", node.core_cpus}, {"numa", node.numa_cpus}})}});
  }
  return listed;
}

std::vector<Strings> hardware_rows(const Nodes& nodes) {
  std::map<Strings, Strings> kinds;
  for (const auto& node : nodes) {
    const auto hardware = node_summary(node) + (node.shared ? ", shared with other jobs" : "");
    kinds[{hardware, node.kernel, lookup(node.worker.software, "driver").value_or("")}].push_back(node.name);
  }
  std::vector<Strings> rows{{"nodes", "hardware", "kernel", "driver"}};
  for (const auto& [kind, names] : kinds) append(rows.emplace_back(Strings{format_host_list(names)}), kind);
  return rows;
}

nlohmann::json page_heat_map(const Run& run, const JudgedRun& judged) {
  const auto& verdicts = judged.assessment.node_verdicts;
  auto figures = nlohmann::json::array();
  for (const auto& [cell, name, kind, nodes] : node_figures(run.header, judged.cells)) {
    auto values = nlohmann::json::array();
    for (const auto& verdict : verdicts) {
      const auto found = nodes.find(verdict.node);
      values.push_back(found == nodes.end()
                           ? nlohmann::json()
                           : nlohmann::json{shortened(found->second.value), shortened(found->second.others)});
    }
    figures.push_back({{"cell", cell},
                       {"name", name},
                       {"unit", kind == Figure::Kind::microseconds ? "µs" : ""},
                       {"higher", kind == Figure::Kind::higher_is_better},
                       {"values", values}});
  }
  return {{"nodes", verdicts}, {"figures", figures}};
}

nlohmann::json page_launchers(const Run& run, PageStore& store) {
  const auto comparison = compare_by(run, "launcher");
  auto pairs = nlohmann::json::array();
  for (const auto& pair : comparison.pairs) {
    const auto& [first, second] = pair.cells;
    auto ratios = nlohmann::json::array();
    double widest = 0;
    for (const auto& series : pair.speeds) {
      ratios.push_back(shortened(1 / series.gap.ratio));
      widest = std::max(widest, std::abs(std::log(series.gap.ratio)));
    }
    pairs.push_back(
        {{"ids", Strings{first.id, second.id}},
         {"widest", shortened(widest)},
         {"detail", store.add({{"lines", Strings{shell_join(first.launch_line), shell_join(second.launch_line)}},
                               {"placement", placement_rows(pair, comparison.axis)},
                               {"speeds", speed_rows(pair, comparison.axis)},
                               {"ratios", ratios},
                               {"conclusion", conclusion_lines(pair)}})}});
  }
  return pairs;
}

/// The median of the last few values over that of the first few.
double drift_of(const Trend& trend) {
  Samples values;
  std::ranges::copy_if(trend.values, std::back_inserter(values), [](float value) { return value > 0; });
  const auto few = std::min<std::ptrdiff_t>(5, std::ssize(values) / 2);
  if (few == 0) return 1;
  return median({values.end() - few, values.end()}) / median({values.begin(), values.begin() + few});
}

nlohmann::json page_trends(const Trends& trends, PageStore& store) {
  nlohmann::json listed{{"step", trend_step}, {"nights", nlohmann::json::array()}, {"series", nlohmann::json::array()}};
  if (trends.nights.size() < 2) return listed;
  for (const auto& night : trends.nights) {
    listed["nights"].push_back(
        {{"run", night.run}, {"started", night.started}, {"accepted", night.accepted}, {"changes", night.changes}});
  }
  for (const auto& trend : trends.series) {
    auto steps = nlohmann::json::array();
    long level = 0;
    for (const double value : trend.values) {
      if (!std::isfinite(value) || value <= 0) {
        steps.push_back(nullptr);
        continue;
      }
      const auto next = std::lround(std::log(value) / trend_step);
      steps.push_back(next - std::exchange(level, next));
    }
    listed["series"].push_back({{"cell", trend.cell},
                                {"name", trend.suite + " " + trend.name},
                                {"hardware", store.add(trend.hardware)},
                                {"unit", trend.unit},
                                {"higher", trend.higher_is_better},
                                {"slower", trend.slower},
                                {"drift", shortened(drift_of(trend))},
                                {"steps", store.add(steps)}});
  }
  return listed;
}

nlohmann::json page_index(const Run& run, const JudgedRun& judged, const RunFolder& folder, PageStore& store) {
  const auto& header = run.header;
  nlohmann::json index{{"run", folder.path().filename().string()},
                       {"version", header.version},
                       {"suites", header.suites},
                       {"selection", header.selection},
                       {"legend", headline_legend},
                       {"labels", label_lines(judged.cells)},
                       {"not_run", cells_not_run(run)},
                       {"sections", judged.assessment.sections},
                       {"nodes", page_nodes(header.nodes, store)},
                       {"hardware", hardware_rows(header.nodes)},
                       {"heat", page_heat_map(run, judged)},
                       {"trends", page_trends(read_trends(folder), store)},
                       {"stacks", nlohmann::json::array()},
                       {"fastest", nlohmann::json::array()}};
  add_page_cells(run, judged, folder.path(), index, store);
  index["launchers"] = has(index["axes"], "launcher") ? page_launchers(run, store) : nlohmann::json::array();
  for (const auto& stack : header.stacks)
    index["stacks"].push_back({{"name", stack.name}, {"software", stack.software}, {"modules", stack.modules}});
  for (const auto& best : recommendations(run, judged)) {
    index["fastest"].push_back(
        {{"shape", best.shape}, {"id", best.fastest.front()}, {"ties", ties_line(best)}, {"script", best.script}});
  }
  return index;
}

std::string html_paragraphs(const Strings& lines) {
  std::string html;
  for (const auto& line : lines) html += "<p>" + markup_text(line) + "</p>";
  return html;
}

/// In one pass, so that a part is never searched for names.
std::string fill_page(const std::map<std::string_view, std::string>& parts) {
  std::string page;
  auto rest = page_template;
  for (auto open = rest.find("{{"); open != std::string_view::npos; open = rest.find("{{")) {
    const auto close = rest.find("}}", open);
    page.append(rest.substr(0, open)).append(parts.at(rest.substr(open + 2, close - open - 2)));
    rest.remove_prefix(close + 2);
  }
  return page.append(rest);
}

}  // namespace

std::string html_report(const ReportInput& input) {
  const auto& [run, judged, folder, details] = input;
  PageStore store;
  const auto index = script_text(page_index(run, judged, folder, store));
  return fill_page({{"name", markup_text(run.header.name)},
                    {"verdict", to_string(judged.verdict)},
                    {"word", verdict_word(judged.verdict)},
                    {"lines", html_paragraphs(verdict_lines(run, judged, folder.path()))},
                    {"machine", html_paragraphs(machine_lines(run.header))},
                    {"index", index},
                    {"store", store.text()}});
}

}  // namespace launchmatrix
