#include "flitwise/commands/run/run_charts.hpp"

#include <algorithm>
#include <cstddef>
#include <format>
#include <limits>
#include <map>
#include <ranges>
#include <string>
#include <utility>
#include <variant>

#include "flitwise/commands/run/link_tables.hpp"
#include "flitwise/commands/run/run_timeline.hpp"
#include "flitwise/commands/topology_chart/topology_chart.hpp"
#include "flitwise/report/writers/plain_text.hpp"
#include "flitwise/topology/devices/gpu_spec.hpp"

namespace flitwise {
namespace {

constexpr std::size_t max_time_split_rows = 16;
constexpr std::size_t max_latency_curves = 6;
constexpr std::size_t max_roofline_kernels = 200;

Chart make_link_load_chart(const RunResult& result) {
  TopologyChartData data{result.machine};
  data.is_link_down.resize(result.machine->topology().links.size());
  for (const auto& [id, channel] : std::views::enumerate(result.fabric.channels)) {
    if (channel.down) data.is_link_down[get_link_id(static_cast<ChannelId>(id))] = true;
    data.utilization.push_back(channel.utilization);
  }
  return {"Link load", make_topology_plot(std::move(data))};
}

/// Breaks down the raw bandwidth of the most utilized channel.
Chart make_bandwidth_waterfall_chart(const RunResult& result) {
  const Topology& topology = result.machine->topology();
  const std::vector<ChannelReport>& channels = result.fabric.channels;
  const auto channel = std::ranges::max_element(channels, {}, &ChannelReport::utilization);
  const auto channel_id = static_cast<ChannelId>(channel - channels.begin());
  const Protocol& protocol = topology.get_protocol(get_link_id(channel_id));
  const double raw_GBps = Rate{protocol.lanes * protocol.lane_bits_per_second}.to_GBps();
  const double link_GBps = protocol.get_bytes_per_second() / 1e9;
  const TimeSplit& time_split = channel->time;
  return {"From raw rate to payload",
          Waterfall{{"bandwidth per direction", "GB/s"},
                    {"raw rate", raw_GBps},
                    {{"line code and FEC", raw_GBps - link_GBps},
                     {"idle", link_GBps * time_split.idle},
                     {"credit stall", link_GBps * time_split.credit_stall},
                     {"replay", link_GBps * time_split.replay},
                     {"protocol overhead", link_GBps * time_split.overhead}},
                    "payload"},
          std::format("The busiest link, {} ({}), averaged over the run.",
                      format_channel_label(topology, channel_id), protocol.name)};
}

Chart make_time_split_chart(const Topology& topology,
                            const std::vector<ChannelGroupStats>& groups) {
  BarPlot plot{.axis = {"fraction of simulated time", "%"}, .is_stacked = true};
  // In the order of `time_split_members`.
  for (const char* name : {"payload", "protocol overhead", "replay", "credit stall", "idle"}) {
    plot.series.push_back({name});
  }
  for (const ChannelGroupStats& group : groups | std::views::take(max_time_split_rows)) {
    plot.categories.push_back(format_channel_label(topology, group.first_channel));
    for (auto&& [series, member] : std::views::zip(plot.series, time_split_members)) {
      series.values.push_back(group.aggregate.time.*member);
    }
  }
  const std::string caption =
      groups.size() <= max_time_split_rows
          ? ""
          : std::format("The busiest {} of {} in use. ", max_time_split_rows,
                        format_count(groups.size(), "direction"));
  return {"Where each link's time went", std::move(plot), caption + "Parallel links are averaged."};
}

Chart make_throughput_chart(const RunResult& result) {
  const Topology& topology = result.machine->topology();
  const std::vector<LinkSample>& samples = result.samples;
  // For each protocol, the cumulative payload bytes at each sample.
  std::map<std::string, std::vector<Bytes>> bytes_by_protocol;
  for (ChannelId channel = 0; channel < topology.get_channel_count(); ++channel) {
    if (samples.back().payload[channel] == 0) continue;
    std::vector<Bytes>& bytes = bytes_by_protocol[topology.get_protocol(get_link_id(channel)).name];
    bytes.resize(samples.size());
    for (std::size_t index = 0; index < bytes.size(); ++index) {
      bytes[index] += samples[index].payload[channel];
    }
  }
  XyPlot plot{{"simulated time", "ns"}, {"payload on all links", "GB/s"}};
  for (const auto& [protocol, bytes] : bytes_by_protocol) {
    Series series{.name = protocol, .style = Series::Style::steps};
    for (std::size_t index = 1; index < bytes.size(); ++index) {
      const Time start = samples[index - 1].at;
      series.points.push_back(
          {to_ns(start), compute_GBps(bytes[index] - bytes[index - 1], samples[index].at - start)});
    }
    series.points.push_back({to_ns(samples.back().at), series.points.back().y});
    plot.series.push_back(std::move(series));
  }
  return {"Throughput over time", std::move(plot), "Each byte is counted once per link traversed."};
}

XyPlot make_latency_cdf_plot(const std::vector<OpResult>& ops) {
  XyPlot plot{{"packet latency", "ns"}, {"cumulative fraction of packets", "%"}};
  double min_latency_ns = std::numeric_limits<double>::infinity();
  double max_latency_ns = 0;
  for (const OpResult& op : ops) {
    if (op.latency.count() == 0 || plot.series.size() == max_latency_curves) continue;
    Series series{op.name, {{to_ns(op.latency.quantile(0.01)), 0}}, Series::Style::steps};
    for (int percentile = 1; percentile <= 100; ++percentile) {
      const double fraction = percentile / 100.0;
      const double latency_ns = to_ns(op.latency.quantile(fraction));
      if (percentile > 1 && latency_ns == series.points.back().x) series.points.pop_back();
      series.points.push_back({latency_ns, fraction});
    }
    min_latency_ns = std::min(min_latency_ns, series.points.front().x);
    max_latency_ns = std::max(max_latency_ns, series.points.back().x);
    plot.series.push_back(std::move(series));
  }
  if (max_latency_ns > 5 * min_latency_ns) plot.x.scale = Axis::Scale::log;
  return plot;
}

/// Plots each kernel, with the ceilings of the GPUs and data types that the kernels used.
Roofline make_kernel_roofline(const RunResult& result) {
  Roofline roofline;
  const auto add_unique_ceiling = [](std::vector<Roofline::Ceiling>& ceilings,
                                     const Roofline::Ceiling& ceiling) {
    if (!std::ranges::contains(ceilings, ceiling.name, &Roofline::Ceiling::name)) {
      ceilings.push_back(ceiling);
    }
  };
  for (const OpResult& op : result.ops) {
    if (!op.roofline) continue;
    if (roofline.kernels.size() == max_roofline_kernels) break;
    const RooflinePoint& point = *op.roofline;
    const GpuSpec& gpu = result.machine->topology().get_device(point.gpu).gpu.get_spec();
    add_unique_ceiling(roofline.bandwidths_GBps,
                       {gpu.name + " HBM", gpu.hbm.bytes_per_second / 1e9});
    add_unique_ceiling(roofline.peaks_TFLOPS, {gpu.name + " " + get_name(point.type),
                                               gpu.get_peak_rate(point.type) / 1e12});
    roofline.kernels.push_back(
        {.x = point.intensity_flop_per_byte, .y = point.achieved_TFLOPS, .label = op.name});
  }
  return roofline;
}

/// Returns the operation tracks followed by the node tracks. Consecutive node tracks are merged if
/// their spans differ by at most 0.5% of the simulated time.
Timeline make_combined_timeline(const RunResult& result) {
  const Time tolerance = result.time / 200;
  const auto is_similar = [&](const Timeline::Span& first, const Timeline::Span& second) {
    return first.label == second.label && abs(first.start - second.start) <= tolerance &&
           abs(first.end - second.end) <= tolerance;
  };
  Timeline timeline = make_operation_timeline(result);
  std::vector<Timeline::Track> tracks = make_node_timeline(result).tracks;
  for (auto first = tracks.begin(); first != tracks.end();) {
    const auto next = std::find_if(first + 1, tracks.end(), [&](const Timeline::Track& track) {
      return !std::ranges::equal(track.spans, first->spans, is_similar);
    });
    if (next - first > 1) first->name += " to " + (next - 1)->name;
    timeline.tracks.push_back(std::move(*first));
    first = next;
  }
  return timeline;
}

}  // namespace

std::vector<Chart> make_run_charts(const RunResult& result) {
  std::vector<Chart> charts{make_link_load_chart(result)};
  if (const auto groups = find_active_channel_groups(result); !groups.empty()) {
    charts.push_back(make_bandwidth_waterfall_chart(result));
    charts.push_back(make_time_split_chart(result.machine->topology(), groups));
    if (result.samples.size() > 1) charts.push_back(make_throughput_chart(result));
  }
  if (XyPlot plot = make_latency_cdf_plot(result.ops); !plot.series.empty()) {
    charts.push_back({"Latency distribution", std::move(plot)});
  }
  charts.push_back({"Timeline", make_combined_timeline(result)});
  if (Roofline roofline = make_kernel_roofline(result); !roofline.kernels.empty()) {
    charts.push_back({"Roofline", std::move(roofline)});
  }
  return charts;
}

}  // namespace flitwise
