#include <array>
#include <charconv>
#include <cmath>

#include "harness/matrix/axes.hpp"
#include "harness/matrix/readers.hpp"

namespace launchmatrix {
namespace {

double quantity_in(const std::string& text, const std::map<std::string, double>& units, const char* advice) {
  const auto [number, unit] = leading_number(text);
  if (!units.contains(unit))
    throw InputError("\"{}\" has {}. {}", text, unit.empty() ? "no unit" : "an unclear unit", advice);
  if (number <= 0) throw InputError("\"{}\" is not above zero.", text);
  return number * units.at(unit);
}

/// Parses a bandwidth into GB/s. Only letter case tells bits from bytes, so "gb/s" is refused.
double gb_per_s_from(const std::string& text) {
  std::map<std::string, double> units;
  for (const auto& [prefix, scale] : std::map<std::string, double>{{"k", 1e-6}, {"M", 1e-3}, {"G", 1}, {"T", 1e3}}) {
    for (const char* bytes : {"B/s", "B/sec", "Bps", "Byte/s"}) units[prefix + bytes] = scale;
    for (const char* bits : {"b/s", "b/sec", "bps", "bit/s"}) units[prefix + bits] = scale / 8;
  }
  units.insert({{"MiB/s", 0x1p20 / 1e9}, {"GiB/s", 0x1p30 / 1e9}, {"TiB/s", 0x1p40 / 1e9}});
  return quantity_in(text, units, "Write GB/s or MB/s for bytes, and Gb/s for bits.");
}

double microseconds_from(const std::string& text) {
  // Both the micro sign (U+00B5) and the Greek mu (U+03BC) are accepted.
  return quantity_in(
      text,
      {{"ns", 1e-3}, {"us", 1}, {"usec", 1}, {"\u00b5s", 1}, {"\u03bcs", 1}, {"ms", 1e3}, {"msec", 1e3}, {"s", 1e6}},
      "Write ns, us, ms or s.");
}

double plain_number_from(const std::string& text) {
  const auto [number, unit] = leading_number(text);
  if (!unit.empty()) throw InputError("\"{}\" must be a plain number, in the unit that the program prints.", text);
  return number;
}

double gpu_count_from(const std::string& text) { return count_from(text, 1024); }

std::string transport_from(const std::string& text) {
  auto parts = split(text, '/');
  if (parts.empty() || has(parts, "") || has(text, ',') ||
      !has(Strings{"net", "p2p", "shm", "nvls", "collnet"}, to_lower(parts.front()))) {
    throw InputError(
        "\"{}\" is not one of NCCL's transports. Write P2P, SHM, NVLS, NET/IB, NET/IB/GDRDMA, NET/Socket or the like, "
        "and "
        "several as a list.",
        text);
  }
  parts.front() = one_of(parts.front(), {"NET", "P2P", "SHM", "NVLS", "COLLNET"});
  return join(parts, "/");
}

std::string model_from(const std::string& text) {
  if (text.find_first_not_of(" -") == std::string::npos || !is_word(text, " -_.()"))
    throw InputError("\"{}\" is not a model. Write words of its name, as in H100, and several models as a list.", text);
  return text;
}

std::string driver_from(const std::string& text) {
  constexpr int min_driver_major = 100;  // a lower number, such as CUDA's 12.4, is not a driver's version
  const auto parts = split(text, '.');
  if (!is_word(text, ".") || parts.size() > 3 ||
      !std::ranges::all_of(parts, [](const auto& part) { return parse_int(part) >= 0; }) ||
      parse_int(parts.front()) < min_driver_major) {
    throw InputError(
        "\"{}\" is not a driver's version, such as 580 or 580.65.06. For that or a later one, use `min_driver`.", text);
  }
  return text;
}

struct Demand {
  LimitKind kind;
  DemandSubject subject;
  const char* wording;
  double (*bound)(const std::string&) = nullptr;
  std::string (*wanted)(const std::string&) = nullptr;
};

constexpr std::array demand_table{
    Demand{LimitKind::min_bandwidth, DemandSubject::benchmark, "bandwidth at least", gb_per_s_from},
    Demand{LimitKind::min_bus_bandwidth, DemandSubject::benchmark, "bus bandwidth at least", gb_per_s_from},
    Demand{LimitKind::max_latency, DemandSubject::benchmark, "latency at most", microseconds_from},
    Demand{LimitKind::min, DemandSubject::metric, "at least", plain_number_from},
    Demand{LimitKind::max, DemandSubject::metric, "at most", plain_number_from},
    Demand{LimitKind::transport, DemandSubject::transport, "transport", nullptr, transport_from},
    Demand{LimitKind::gpus_per_node, DemandSubject::node, "GPUs per node at least", gpu_count_from},
    Demand{LimitKind::model, DemandSubject::node, "model", nullptr, model_from},
    Demand{LimitKind::driver, DemandSubject::node, "driver", nullptr, driver_from},
    Demand{LimitKind::min_driver, DemandSubject::node, "driver at least", nullptr, driver_from},
};

const Demand& demand_of_kind(LimitKind kind) { return *std::ranges::find(demand_table, kind, &Demand::kind); }

}  // namespace

std::pair<double, std::string> leading_number(const std::string& text) {
  const auto whole = trim(text);
  double number = 0;
  const auto [end, error] = std::from_chars(whole.data(), whole.data() + whole.size(), number);
  const std::string rest(trim(whole.substr(static_cast<std::size_t>(end - whole.data()))));
  if (error != std::errc() || !std::isfinite(number)) throw InputError("\"{}\" does not start with a number.", text);
  if (rest.starts_with(','))
    throw InputError("in \"{}\", write decimals with a point, and thousands with no separator.", text);
  return {number, rest};
}

DemandSubject subject_of(LimitKind kind) { return demand_of_kind(kind).subject; }

Limit read_demand(const Field& field) {
  Limit limit{.kind = parse_enum<LimitKind>(field.key()).value()};
  const Demand& demand = demand_of_kind(limit.kind);
  if (demand.bound != nullptr) {
    limit.bound = field.as(demand.bound);
    limit.text = fmt::format("{} {}", demand.wording, trim(field.text()));
    // Reports give figures in GB/s.
    if (demand.bound == gb_per_s_from && !limit.text.contains("GB"))
      limit.text += fmt::format(" ({:g} GB/s)", limit.bound);
    return limit;
  }
  for (const auto& item : field.items()) limit.wanted.push_back(item.as(demand.wanted));
  if (limit.wanted.empty()) field.fail("the list is empty.");
  if (limit.kind == LimitKind::min_driver && limit.wanted.size() > 1)
    field.fail("a single value belongs here, not a list.");
  limit.text = fmt::format("{} {}", demand.wording, join(limit.wanted, " or "));
  return limit;
}

}  // namespace launchmatrix
