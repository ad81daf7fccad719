#include "flitwise/commands/stress/stress_document.hpp"

#include <algorithm>
#include <cstddef>
#include <format>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/commands/fidelity_option.hpp"
#include "flitwise/commands/metric_columns.hpp"
#include "flitwise/commands/protocol_notes.hpp"
#include "flitwise/commands/recorded_inputs.hpp"
#include "flitwise/commands/stress/stress_advice.hpp"
#include "flitwise/report/writers/plain_text.hpp"

namespace flitwise {
namespace {

Table make_stress_table(const StressResult& result) {
  Table table{
      .key = "rows",
      .title = "By raw bit error rate",
      .columns = {make_significant_column("ber", "rate")},
      .caption =
          "± is the 95% confidence interval over the seeds. The closed form is the go-back-N "
          "goodput, assuming that the stressed links are the bottleneck once saturated. "
          "Undetected errors are totals over all links and seeds; 0 in a short run does not show "
          "that "
          "a link is safe."};
  add_estimate_columns(table.columns, get_metric_column(Metric::goodput_GBps));
  table.columns.push_back({"closed_form_GBps", "closed form", "GB/s"});
  // JSON and CSV have the mean per run instead, which could round to 0 in text.
  table.columns.push_back({"", "undetected", "errors"});
  for (const Column& column :
       {Column{"slowdown", "slowdown"}, get_metric_column(Metric::latency_p99_ns),
        get_metric_column(Metric::latency_p999_ns), Column{"replays_per_s", "replays", "/s", 0},
        Column{"links_lost", "links", "failed", 1}, Column{"undetected_errors"}}) {
    add_estimate_columns(table.columns, column);
    // Text and HTML omit these confidence intervals, which would make the table too wide.
    table.columns.back().title.clear();
  }
  table.columns.insert(table.columns.end(),
                       {{"failed_runs"}, {"cause"}, {"expected_undetected_per_s"}});
  for (const StressRow& row : result.rows) {
    const ByMetric<SampleMean>& metrics = row.runs.metrics;
    std::vector<Cell> cells{row.ber};
    add_estimate_cells(cells, metrics[Metric::goodput_GBps]);
    cells.insert(cells.end(), {row.closed_form_GBps, row.undetected_error_count});
    for (const SampleMean& estimate :
         {row.slowdown, metrics[Metric::latency_p99_ns], metrics[Metric::latency_p999_ns],
          row.replays_per_second, metrics[Metric::links_lost],
          metrics[Metric::undetected_errors]}) {
      add_estimate_cells(cells, estimate);
    }
    cells.insert(cells.end(), {row.runs.failed_run_count, make_failure_cell(row.runs.failure),
                               row.expected_undetected_per_second});
    table.rows.push_back(std::move(cells));
    if (row.runs.failed_run_count > 0) {
      table.caption += std::format(" {} failed at {:.3g}.",
                                   format_count(row.runs.failed_run_count, "run"), row.ber);
    }
  }
  return table;
}

std::vector<Chart> make_stress_charts(const StressResult& result) {
  const Axis ber_axis{"raw bit error rate", "", Axis::Scale::log};
  const auto make_metric_series = [&](const char* name, Metric metric) {
    Series series{name};
    for (const StressRow& row : result.rows) {
      series.points.push_back(make_estimate_point(row.ber, row.runs.metrics[metric]));
    }
    return series;
  };
  Series closed_form_series{"go-back-N closed form", {}, Series::Style::dashed};
  Series disabled_series{"link disabled", {}, Series::Style::dashed};
  Series corrupted_series{"undetected errors", {}, Series::Style::points};
  Series undetected_count_series{"simulated", {}, Series::Style::points};
  const auto disabled_GBps = result.without_link.metrics[Metric::goodput_GBps].mean;
  for (const StressRow& row : result.rows) {
    closed_form_series.points.push_back({row.ber, row.closed_form_GBps});
    if (disabled_GBps) disabled_series.points.push_back({row.ber, *disabled_GBps});
    undetected_count_series.points.push_back(
        {row.ber, static_cast<double>(row.undetected_error_count)});
    if (row.undetected_error_count > 0) {
      corrupted_series.points.push_back(
          {row.ber, row.runs.metrics[Metric::goodput_GBps].mean.value_or(0)});
    }
  }
  XyPlot goodput_plot{ber_axis,
                      {"goodput", "GB/s"},
                      {make_metric_series("simulated", Metric::goodput_GBps), closed_form_series}};
  if (disabled_GBps) goodput_plot.series.push_back(disabled_series);
  const bool has_undetected_errors = !corrupted_series.points.empty();
  if (has_undetected_errors) goodput_plot.series.push_back(corrupted_series);
  if (result.break_even_ber && disabled_GBps) {
    const double ber = *result.break_even_ber;
    const PlotPoint point{.x = ber, .y = *disabled_GBps, .label = std::format("{:.2g}", ber)};
    goodput_plot.series.push_back({"break-even", {point}, Series::Style::points});
  }
  const XyPlot latency_plot{ber_axis,
                            {"latency", "ns", Axis::Scale::log},
                            {make_metric_series("mean", Metric::latency_mean_ns),
                             make_metric_series("p99", Metric::latency_p99_ns),
                             make_metric_series("p99.9", Metric::latency_p999_ns)}};
  std::vector<Chart> charts{{"Goodput against error rate", goodput_plot},
                            {"Latency against error rate", latency_plot}};
  if (has_undetected_errors) {
    charts.push_back(
        {"Undetected errors against error rate",
         XyPlot{ber_axis, {"undetected errors, all seeds"}, {undetected_count_series}}});
  }
  return charts;
}

}  // namespace

Document make_stress_document(const StressResult& result) {
  const Topology& topology = result.machine->topology();
  Document document{.title = "Error-rate stress test of " + topology.name,
                    .failure = result.error_free.failure};
  Cell link_cell = "all";
  std::ptrdiff_t parallel_link_count = 0;
  if (result.link) {
    const NodeId* ends = topology.links[*result.link].ends;
    link_cell = std::vector{topology.nodes[ends[0]].name, topology.nodes[ends[1]].name};
    parallel_link_count = std::ranges::count_if(topology.links, [&](const Link& link) {
      return std::minmax(link.ends[0], link.ends[1]) == std::minmax(ends[0], ends[1]);
    });
  }
  const auto get_goodput = [](const SeedSummary& runs) {
    return runs.metrics[Metric::goodput_GBps].mean;
  };
  document.add_field({"link", "stressed link",
                      parallel_link_count > 1 ? std::format("(1 of {})", parallel_link_count) : ""},
                     link_cell);
  if (!result.writers.empty()) {
    document.add_field({"writers", "write endpoints"}, result.writers);
    document.add_field(make_size_column("size_bytes", "total size"), result.size);
  }
  add_fidelity_fields(document, result.fidelity, result.fidelity_choice);
  document.add_field({"error_free_GBps", "goodput without errors", "GB/s"},
                     get_goodput(result.error_free));
  if (result.link && result.verdict != StressResult::Verdict::not_applicable) {
    document.add_field({"without_link_GBps", "goodput without the link", "GB/s"},
                       get_goodput(result.without_link));
  }
  add_stress_advice_fields(document, result);
  document.tables = {make_stress_table(result)};
  document.charts = make_stress_charts(result);
  document.inputs.push_back({"Scenario", result.scenario});
  record_topology(document, *result.machine);
  add_assumed_format_note(document, result.link_types_in_use);
  return document;
}

}  // namespace flitwise
