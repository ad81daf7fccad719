#include "flitwise/commands/compare/compare_document.hpp"

#include <algorithm>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/commands/fidelity_option.hpp"
#include "flitwise/commands/metric_columns.hpp"
#include "flitwise/commands/recorded_inputs.hpp"
#include "flitwise/commands/topology_chart/topology_chart.hpp"

namespace flitwise {
namespace {

std::string format_failed_component(const Topology& topology, const SingleFailure& failure) {
  if (failure.node) return topology.nodes[*failure.node].name;
  const NodeId* ends = topology.links[failure.link.value_or(0)].ends;
  return topology.nodes[ends[0]].name + "-" + topology.nodes[ends[1]].name;
}

Table make_compared_topology_table(const Comparison& comparison) {
  Table table{.key = "topologies",
              .title = "Topologies",
              .columns = {{"name", "topology"},
                          {"gpus", "GPUs"},
                          {"links"},
                          {"ports", "ports"},
                          {"switches", "switches"},
                          {"cost", "cost", "", 0},
                          {"diameter", "diameter"},
                          {"bisection_GBps", "bisection", "GB/s", 0},
                          {"bisection_lower_GBps", "lower bound", "GB/s", 0, Notation::fixed, true},
                          {"worst_failure", "worst failure"},
                          make_percent_column("worst_failure_keeps", "retained", 0),
                          {"pareto", "Pareto"}},
              .caption =
                  "Ports, switches and cost cover the GPU-to-GPU fabric. Retained is the fraction "
                  "of the uniform traffic throughput bound that remains after the worst failure."};
  for (const ComparedMachine& entry : comparison.machines) {
    const Topology& topology = entry.machine->topology();
    const std::optional<SingleFailure>& failure = entry.worst_failure;
    const Bisection& bisection = entry.bisection;
    table.rows.push_back({entry.name, topology.gpus.size(), entry.link_count, 2 * entry.link_count,
                          entry.switch_count, entry.cost, entry.load.diameter,
                          bisection.upper_bound_GBps,
                          bisection.is_exact() ? Cell() : bisection.lower_bound_GBps,
                          failure ? format_failed_component(topology, *failure) : Cell(),
                          failure ? failure->throughput_GBps / entry.load.throughput_GBps : Cell(),
                          entry.on_pareto_front});
  }
  return table;
}

Table make_compared_run_table(const Comparison& comparison) {
  Table table{.key = "runs",
              .title = "Workloads",
              .columns = {{"workload", "workload"},
                          {"topology", "topology"},
                          {"time_ns", "time"},
                          get_metric_column(Metric::goodput_GBps),
                          {"slowdown", "slowdown vs best", "x"},
                          {"pareto", "Pareto"},
                          {"bottleneck"},
                          {"cause", "failure"},
                          {"fidelity", "fidelity"},
                          {"fidelity_reason"}},
              .caption = "In this table, the Pareto front is computed per workload."};
  for (std::size_t workload = 0; workload < comparison.workloads.size(); ++workload) {
    double min_time_per_byte = std::numeric_limits<double>::infinity();
    for (const ComparedMachine& entry : comparison.machines) {
      min_time_per_byte = std::min(min_time_per_byte, compute_time_per_byte(entry.runs[workload]));
    }
    for (const ComparedMachine& entry : comparison.machines) {
      const RunSummary& run = entry.runs[workload];
      table.rows.push_back(
          {comparison.workloads[workload], entry.name, make_time_cell(run),
           run.metrics[Metric::goodput_GBps], compute_time_per_byte(run) / min_time_per_byte,
           entry.on_workload_front.at(workload), run.bottleneck, make_failure_cell(run.failure),
           get_fidelity_name(run.fidelity), run.fidelity_choice.describe_reason()});
    }
  }
  return table;
}

Chart make_workload_time_chart(const Comparison& comparison) {
  BarPlot plot{{"time", "ns"}, comparison.workloads};
  for (const ComparedMachine& entry : comparison.machines) {
    BarPlot::BarSeries& series = plot.series.emplace_back(entry.name);
    for (const RunSummary& run : entry.runs) series.values.push_back(run.metrics[Metric::time_ns]);
  }
  return {"Time by workload", std::move(plot)};
}

/// Plots the time of a workload against cost, or against the port count if there are no prices.
Chart make_pareto_chart(const Comparison& comparison, std::size_t workload_index) {
  const bool has_prices = comparison.machines.front().cost.has_value();
  XyPlot plot{
      {has_prices ? "cost at the specified prices" : "ports"},
      {"time", "ns"},
      {{"Pareto front", {}, Series::Style::steps}, {"dominated", {}, Series::Style::points}}};
  for (const ComparedMachine& entry : comparison.machines) {
    plot.series[entry.on_workload_front.at(workload_index) ? 0 : 1].points.push_back(
        {.x = entry.cost.value_or(2 * static_cast<double>(entry.link_count)),
         .y = entry.runs[workload_index].metrics[Metric::time_ns],
         .label = entry.name});
  }
  std::ranges::sort(plot.series.front().points, {}, &PlotPoint::x);
  std::erase_if(plot.series, [](const Series& series) { return series.points.empty(); });
  const char* const x_name = has_prices ? "cost" : "ports";
  return {"Time of " + comparison.workloads[workload_index] + " against " + x_name,
          std::move(plot)};
}

}  // namespace

Document make_compare_document(const Comparison& comparison) {
  Document document{
      .title = comparison.name.empty() ? "Topology comparison" : comparison.name,
      .tables = {make_compared_topology_table(comparison), make_compared_run_table(comparison)},
      .charts = {make_workload_time_chart(comparison)}};
  for (std::size_t index = 0; index < comparison.workloads.size(); ++index) {
    document.charts.push_back(make_pareto_chart(comparison, index));
  }
  std::vector<std::string> pareto_front;
  for (const ComparedMachine& entry : comparison.machines) {
    if (entry.on_pareto_front) pareto_front.push_back(entry.name);
    document.charts.push_back({"Topology " + entry.name, make_topology_plot({entry.machine})});
    record_topology_and_libraries(document, *entry.machine);
  }
  std::vector<FidelityChoice> choices;
  for (const ComparedMachine& entry : comparison.machines) {
    for (const RunSummary& run : entry.runs) choices.push_back(run.fidelity_choice);
  }
  add_fidelity_notes(document, choices, "run");
  document.add_seed(comparison.seed);
  document.add_field({"pareto_front", "Pareto front"}, pareto_front);
  return document;
}

}  // namespace flitwise
