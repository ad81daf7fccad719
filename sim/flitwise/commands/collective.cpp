#include <algorithm>
#include <cmath>
#include <cstdint>
#include <format>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/collective/bound.hpp"
#include "flitwise/commands/commands.hpp"
#include "flitwise/commands/fidelity_option.hpp"
#include "flitwise/commands/recorded_inputs.hpp"
#include "flitwise/config/text.hpp"
#include "flitwise/study/collective/collective_sweep.hpp"
#include "flitwise/study/fault_reader.hpp"
#include "flitwise/workload/collective/scheduled_operation.hpp"

namespace flitwise {
namespace {

/// As in nccl-tests, a suffix K, M, G or T without a unit is a binary prefix.
Bytes read_benchmark_size(const Value& option) {
  const std::string text(trim_whitespace(option.text()));
  const bool has_bare_prefix = to_lower_case(text).find_last_of("kmgt") + 1 == text.size();
  const Value size = has_bare_prefix ? Value::of_text(text + "iB", option.get_location()) : option;
  if (size.size() == 0) option.fail("size " + quote_text(text) + " must be at least 1 B");
  return read_collective_size(size);
}

std::vector<Bytes> read_benchmark_sizes(const Invocation& invocation) {
  constexpr Bytes default_min_size = 8;
  constexpr Bytes default_max_size = Bytes{1} << 30;
  constexpr Bytes default_step = Bytes{1} << 20;
  constexpr Bytes max_size_count = 20'000;
  const auto min_option = invocation.find_value("min-bytes");
  const auto max_option = invocation.find_value("max-bytes");
  const Bytes min_size = min_option ? read_benchmark_size(*min_option) : default_min_size;
  const Bytes max_size =
      max_option ? read_benchmark_size(*max_option) : std::max(min_size, default_max_size);
  if (max_size < min_size) {
    invocation.get_value("max-bytes")
        .fail(std::format("{} B is less than --min-bytes ({} B); lower -b or raise -e", max_size,
                          min_size));
  }
  const Bytes factor = invocation.get_value("factor").integer(1, 1 << 30);
  const auto step_option = invocation.find_value("step-bytes");
  const bool is_linear = factor == 1 || step_option;
  const Bytes step = step_option ? read_benchmark_size(*step_option) : default_step;
  if (is_linear && (max_size - min_size) / step >= max_size_count) {
    step_option.value_or(invocation.get_value("factor"))
        .fail(std::format("a step of {} B produces more than {} sizes; increase --step-bytes", step,
                          max_size_count));
  }
  std::vector<Bytes> sizes{min_size};
  while (sizes.back() <= (is_linear ? max_size - step : max_size / factor)) {
    sizes.push_back(is_linear ? sizes.back() + step : sizes.back() * factor);
  }
  return sizes;
}

/// Returns a scenario without a workload. An override applies to the topology, unless its path
/// starts with the scenario key `errors`, `faults` or `seed`.
Value read_benchmark_scenario(const Invocation& invocation) {
  Value topology = invocation.get_value("topology");
  Value scenario;
  for (const std::string& assignment : invocation.overrides) {
    const std::string key = assignment.substr(0, assignment.find_first_of(".="));
    const bool is_scenario_key =
        is_same_name(key, "errors") || is_same_name(key, "faults") || is_same_name(key, "seed");
    Value& target = is_scenario_key ? scenario : topology;
    target = target.with_override(assignment);
  }
  if (const auto library = invocation.find_value("library")) {
    topology = topology.with("library.extend", *library);
  }
  return scenario.with("topology", topology);
}

CollectiveSweep read_collective_sweep(const Invocation& invocation, const Value& scenario,
                                      const CollectiveBenchmark& bench) {
  Value::Entries options;
  for (const char* key : {"algorithm", "protocol", "launch", "root"}) {
    if (const auto value = invocation.find_value(key)) options.emplace_back(key, *value);
  }
  const CollectiveSpec base_spec{
      .kind = static_cast<Collective>(invocation.get_value("op").keyword(get_collective_names())),
      .fold = invocation.has_value("no-fold") ? std::optional(false) : std::nullopt};
  CollectiveSweep sweep{
      apply_collective_options(base_spec, Value::of_map(options), *bench.communicator),
      read_benchmark_sizes(invocation)};
  sweep.settings.fidelity = read_fidelity(invocation.get_value("fidelity"));
  if (const auto seed = scenario.find("seed")) sweep.settings.seed = seed->integer(0, INT64_MAX);
  read_errors_and_faults(scenario, *bench.machine, sweep.settings);
  return sweep;
}

/// Returns the "count" column of nccl-tests: the number of 4-byte floats, per rank if the
/// collective partitions the buffer among the ranks.
std::int64_t compute_float_count(Collective kind, int rank_count, Bytes size) {
  const bool is_partitioned = kind == Collective::all_gather ||
                              kind == Collective::reduce_scatter || kind == Collective::all_to_all;
  return size / 4 / (is_partitioned ? rank_count : 1);
}

/// Adds the table and charts of `rows`, and the first failure. `bound_GBps` bounds the algorithm
/// bandwidth.
void add_collective_results(Document& document, const std::vector<CollectiveRow>& rows,
                            Collective kind, int rank_count, double bound_GBps) {
  const double bus_factor = compute_bus_factor(kind, rank_count);
  Table table{.key = "rows",
              .title = "Sizes",
              .columns = {make_size_column("size_bytes", "size"),
                          {"count", "count", "floats"},
                          {"time_us", "time", "us"},
                          {"algbw_GBps", "algbw", "GB/s"},
                          {"busbw_GBps", "busbw", "GB/s"},
                          make_percent_column("share_of_bound", "of bound"),
                          {"algorithm", "algorithm"},
                          {"protocol", "protocol"},
                          {"fidelity", "fidelity"},
                          {"folded", "folded"},
                          {"fidelity_reason"}}};
  Series bandwidth_series{"simulated"};
  Series bound_series{"link bandwidth bound", {}, Series::Style::dashed};
  Series time_series{"simulated"};
  for (const CollectiveRow& row : rows) {
    const double time_us = row.time ? to_us(*row.time) : NAN;
    const auto size = static_cast<double>(row.size);
    const double algbw_GBps = size / time_us / 1e3;
    table.rows.push_back({row.size, compute_float_count(kind, rank_count, row.size), time_us,
                          algbw_GBps, algbw_GBps * bus_factor, algbw_GBps / bound_GBps,
                          row.algorithm, row.protocol, get_fidelity_name(row.fidelity), row.folded,
                          row.fidelity_choice.describe_reason()});
    bandwidth_series.points.push_back({size, algbw_GBps * bus_factor});
    bound_series.points.push_back({size, bound_GBps * bus_factor});
    time_series.points.push_back({size, time_us * 1e3});
    if (document.failure.empty()) document.failure = row.failure;
  }
  document.tables.push_back(std::move(table));
  add_fidelity_notes(document,
                     rows | std::views::transform(&CollectiveRow::fidelity_choice) |
                         std::ranges::to<std::vector>(),
                     "size");
  const Axis size_axis{"size", "B", Axis::Scale::log};
  document.charts = {
      {"Bus bandwidth",
       XyPlot{size_axis, {"bus bandwidth", "GB/s"}, {bandwidth_series, bound_series}}},
      {"Time", XyPlot{size_axis, {"time", "ns", Axis::Scale::log}, {time_series}}}};
}

Document handle_collective_command(const Invocation& invocation) {
  const Value scenario = read_benchmark_scenario(invocation);
  const auto node_count = static_cast<int>(invocation.get_value("nodes").integer(1, 1 << 16));
  const CollectiveBenchmark bench = make_collective_benchmark(
      read_cluster(scenario.at("topology"), node_count), invocation.find_value("gpus"));
  const CollectiveSweep sweep = read_collective_sweep(invocation, scenario, bench);
  const Communicator& group = *bench.communicator;
  const Topology& topology = bench.machine->topology();
  const double bus_factor = compute_bus_factor(sweep.spec.kind, group.get_rank_count());
  const double bound_GBps = compute_collective_bound(group, sweep.spec.kind) / 1e9;

  Document document{.title = std::format("{} on {}", get_name(sweep.spec.kind), topology.name)};
  document.add_field({"topology", ""}, topology.name);
  document.add_field({"op", ""}, get_name(sweep.spec.kind));
  document.add_field({"ranks", "ranks"}, group.get_rank_count());
  document.add_field({"nodes", "nodes"}, group.layout.chassis.size());
  document.add_field({"library", "library"}, group.library.definition.at("name").text());
  document.add_field({"launch", "launch"}, get_name(sweep.spec.launch));
  document.add_field({"rings", "rings per node"}, sum_weights(group.layout.chassis.front().rings));
  document.add_field({"bound_busbw_GBps", "busbw bound", "GB/s"}, bound_GBps * bus_factor);
  if (const auto shortfall = describe_ring_shortfall(group.layout)) {
    document.notes.push_back(std::format("On this topology, {}.", *shortfall));
  }
  Runner runner(0, invocation.report_progress);
  add_collective_results(document, sweep_collective(bench, sweep, runner), sweep.spec.kind,
                         group.get_rank_count(), bound_GBps);
  record_topology(document, *bench.machine);
  document.inputs.push_back({"Library", group.library.definition});
  return document;
}

}  // namespace

Command make_collective_command() {
  return {
      .name = "collective",
      .summary = "Predict the nccl-tests results of a collective on a machine or cluster",
      .examples =
          {"flitwise collective dgx-h100 --op all_reduce -b 8 -e 8G -f 2",
           "flitwise collective dgx-a100 --op all_gather -b 1M -e 1G --nodes 4 --fidelity flow",
           "flitwise collective dgx1-p100 --algorithm ring --library ideal -b 1G -e 1G"},
      .arguments =
          {{"topology", "TOPOLOGY", "Built-in machine or YAML file", "", true},
           {"--op", "OP", "all_reduce, all_gather, reduce_scatter, broadcast, reduce or all_to_all",
            "all_reduce"},
           {"-b,--min-bytes", "SIZE", "Minimum size; K, M and G are binary prefixes (default: 8)"},
           {"-e,--max-bytes", "SIZE", "Maximum size (default: 1G)"},
           {"-f,--factor", "N", "Ratio of consecutive sizes; 1 selects linear steps", "2"},
           {"-i,--step-bytes", "SIZE", "Linear step between sizes (default with -f 1: 1M)"},
           {"-g,--gpus", "N", "Use the first N GPUs of each node (default: all)"},
           {"--nodes", "N", "Number of machines, connected by a rail network", "1"},
           {"--algorithm", "NAME",
            "auto, ring, tree, halving-doubling, direct, hierarchical or nvls", "auto"},
           {"--protocol", "ll|ll128|simple", "NCCL protocol (default: selected by the library)"},
           {"--launch", "per-gpu|single-thread", "Host threading of kernel launches", "per-gpu"},
           {"--root", "RANK", "Root rank of a broadcast or reduce", "0"},
           {"--library", "LIBRARY", "Override the GPU's library; ideal has no software overhead"},
           {"--no-fold", "", "Simulate every step of long rings and pipelines"},
           make_fidelity_option("auto")},
      .handler = handle_collective_command,
  };
}

}  // namespace flitwise
