#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <map>
#include <system_error>
#include <tuple>

#include "harness/commands/commands.hpp"
#include "harness/diagnosis/log_diagnosis.hpp"
#include "results/causes/causes.hpp"
#include "results/store/json.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/secrets.hpp"

namespace launchmatrix {
namespace {

std::string log_display_name(const std::string& log) { return log == "-" ? "standard input" : log; }

Findings diagnose_log_file(const std::string& log, const Secrets& secrets) {
  try {
    const Fd fd = log == "-" ? Fd(::dup(STDIN_FILENO)) : open_file(log, O_RDONLY);
    auto chunk = read_some(fd);
    // The magic numbers of gzip, bzip2, xz and zstd.
    if ((chunk.starts_with("BZh") && chunk.find("1AY&SY") == 4) || chunk.starts_with("\x1f\x8b") ||
        chunk.starts_with("\xfd\x37zXZ") || chunk.starts_with("\x28\xb5\x2f\xfd")) {
      throw InputError("{} is compressed. Unpack it into a pipe, as in: zcat LOG | launchmatrix explain -",
                       log_display_name(log));
    }
    for (const std::string_view mark : {"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"}) {  // byte-order marks
      if (chunk.starts_with(mark)) chunk.replace(0, mark.size(), " ");
    }
    LogScanner scanner(secrets);
    for (; !chunk.empty(); chunk = read_some(fd)) scanner.feed(chunk);
    return scanner.finish();
  } catch (const std::system_error& error) {
    throw InputError("cannot read {}: {}.", log_display_name(log), error.code().message());
  }
}

/// Keeps the most confident finding of each cause and severity, and adds the evidence of a few other logs and a count
/// of the rest.
Findings merge_across_logs(const Findings& sorted) {
  constexpr std::size_t max_quoted = 4;
  Findings merged;
  std::map<std::size_t, std::size_t> other_logs;
  for (const auto& finding : sorted) {
    const auto same = std::ranges::find_if(
        merged, [&](const Finding& one) { return one.cause == finding.cause && one.severity == finding.severity; });
    if (same == merged.end()) {
      merged.push_back(finding);
    } else if (++other_logs[same - merged.begin()] < max_quoted) {
      same->evidence += "\n" + finding.evidence;
    }
  }
  for (const auto& [index, count] : other_logs) {
    if (count < max_quoted) continue;
    merged[index].evidence += fmt::format("\nAnd in {}.", count_of(count - max_quoted + 1, "more log"));
  }
  return merged;
}

std::string explanation_text(const Findings& findings) {
  Strings blocks;
  for (const auto& finding : findings) {
    blocks.push_back(
        fmt::format("{}: {}\n{}", to_string(finding.severity), finding.cause, format_finding(finding, "  ")));
  }
  if (!has_error(findings)) {
    blocks.emplace_back(
        "No known error was found, which does not prove that the job ran well.\n"
        "To test its launch, run: launchmatrix check JOB_SCRIPT\n");
  }
  return join(blocks, "\n");
}

}  // namespace

Findings explain_logs(const Strings& logs) {
  const Secrets secrets(current_environment());
  if (logs.size() == 1) return diagnose_log_file(logs.front(), secrets);
  Findings findings;
  for (const auto& log : logs) {
    for (auto& finding : diagnose_log_file(log, secrets)) {
      finding.evidence = fmt::format("{}: {}", log_display_name(log), finding.evidence);
      findings.push_back(std::move(finding));
    }
  }
  std::ranges::stable_sort(findings, {}, [](const Finding& one) { return std::tuple(one.severity, one.confidence); });
  return merge_across_logs(findings);
}

int explain_command(const ExplainOptions& options) {
  if (options.list_causes) {
    fmt::print("{}", causes_page());
    return 0;
  }
  if (options.logs.empty()) throw InputError("explain needs a log file, or - for standard input.");
  auto findings = explain_logs(options.logs);
  const Secrets secrets(current_environment());
  for (auto& finding : findings) finding.evidence = secrets.hide(finding.evidence);
  fmt::print("{}\n", trim(options.json ? findings_json(findings) : explanation_text(findings)));
  return 0;
}

}  // namespace launchmatrix
