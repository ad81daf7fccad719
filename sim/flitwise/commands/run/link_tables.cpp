#include "flitwise/commands/run/link_tables.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <tuple>
#include <utility>

#include "flitwise/report/writers/plain_text.hpp"

namespace flitwise {
namespace {

/// Sufficient for both directions of all NVLinks of a DGX-1. A longer list of channel groups is
/// truncated to `truncated_group_count`.
constexpr std::size_t max_untruncated_groups = 32;
constexpr std::size_t truncated_group_count = 12;

void accumulate_channel(ChannelGroupStats& group, const ChannelReport& channel) {
  ChannelReport& aggregate = group.aggregate;
  ++group.channel_count;
  const auto update_mean = [&](double& mean, double value) {
    mean += (value - mean) / group.channel_count;
  };
  update_mean(aggregate.utilization, channel.utilization);
  for (const auto member : time_split_members) {
    update_mean(aggregate.time.*member, channel.time.*member);
  }
  for (const auto counter :
       {&ChannelReport::flits, &ChannelReport::payload_bytes, &ChannelReport::bit_errors,
        &ChannelReport::crc_errors, &ChannelReport::replays}) {
    aggregate.*counter += channel.*counter;
  }
  aggregate.down = aggregate.down || channel.down;
}

Cell make_nonzero_cell(std::int64_t count) { return count == 0 ? Cell() : Cell(count); }

}  // namespace

std::string format_channel_label(const Topology& topology, ChannelId channel) {
  return topology.nodes[topology.get_source(channel)].name + " → " +
         topology.nodes[topology.get_target(channel)].name;
}

std::vector<ChannelGroupStats> find_active_channel_groups(const RunResult& result) {
  const Topology& topology = result.machine->topology();
  const std::vector<ChannelReport>& channels = result.fabric.channels;
  const auto get_group_key = [&](ChannelId channel) {
    return std::tuple(topology.get_source(channel), topology.get_target(channel),
                      topology.links[get_link_id(channel)].type);
  };
  std::vector<ChannelGroupStats> groups;
  std::map<decltype(get_group_key(0)), std::size_t> group_indices;
  for (ChannelId id = 0; id < channels.size(); ++id) {
    const bool is_active =
        channels[id].flits > 0 || channels[id].payload_bytes > 0 || channels[id].down;
    if (is_active && group_indices.try_emplace(get_group_key(id), groups.size()).second) {
      groups.push_back({id});
    }
  }
  for (ChannelId id = 0; id < channels.size(); ++id) {
    const auto entry = group_indices.find(get_group_key(id));
    if (entry != group_indices.end()) accumulate_channel(groups[entry->second], channels[id]);
  }
  // The key is rounded to the displayed precision, so rows that appear equal keep the link order.
  std::ranges::stable_sort(groups, std::greater{}, [](const ChannelGroupStats& group) {
    return std::pair(group.aggregate.down, std::lround(group.aggregate.utilization * 1000));
  });
  return groups;
}

Table make_channel_table(const RunResult& result) {
  Table table{.key = "links"};
  for (const char* key :
       {"from", "to", "protocol", "link", "packets", "flits", "payload_bytes", "utilization",
        "time_split.payload", "time_split.overhead", "time_split.replay", "time_split.credit_stall",
        "time_split.idle", "bit_errors", "corrected_bits", "crc_errors", "replays",
        "undetected_errors", "down"}) {
    table.columns.push_back({key});
  }
  table.row_generator = [machine = result.machine,
                         channels = result.fabric.channels](const Table::RowVisitor& visitor) {
    const Topology& topology = machine->topology();
    for (ChannelId id = 0; id < channels.size(); ++id) {
      const ChannelReport& channel = channels[id];
      visitor({topology.nodes[topology.get_source(id)].name,
               topology.nodes[topology.get_target(id)].name,
               topology.get_protocol(get_link_id(id)).name, get_link_id(id), channel.packets,
               channel.flits, channel.payload_bytes, channel.utilization, channel.time.payload,
               channel.time.overhead, channel.time.replay, channel.time.credit_stall,
               channel.time.idle, channel.bit_errors, channel.corrected_bits, channel.crc_errors,
               channel.replays, channel.undetected_errors, channel.down});
    }
  };
  return table;
}

Table make_channel_group_table(const RunResult& result,
                               const std::vector<ChannelGroupStats>& groups) {
  const bool is_truncated = groups.size() > max_untruncated_groups;
  Table table{
      .title = is_truncated ? "Busiest links" : "Links in use",
      .columns = {{"", "from"},
                  {"", "to"},
                  {"", "link"},
                  {"", "carried", "GB/s"},
                  make_percent_column("", "payload"),
                  make_percent_column("", "overhead"),
                  make_percent_column("", "replay"),
                  make_percent_column("", "stall"),
                  make_percent_column("", "idle"),
                  {"", "CRC errors"},
                  {"", "replays"},
                  {"", "state"}},
      .caption = "Percentages are of the simulated time; stall is time blocked on credits."};
  if (is_truncated) {
    table.caption +=
        " JSON lists all " + format_count(result.fabric.channels.size(), "direction") + ".";
  }
  const Topology& topology = result.machine->topology();
  const std::size_t row_count = is_truncated ? truncated_group_count : groups.size();
  for (std::size_t index = 0; index < row_count; ++index) {
    const auto& [channel, channel_count, stats] = groups[index];
    const std::string count_suffix = channel_count > 1 ? " x" + std::to_string(channel_count) : "";
    table.rows.push_back({topology.nodes[topology.get_source(channel)].name,
                          topology.nodes[topology.get_target(channel)].name,
                          topology.get_protocol(get_link_id(channel)).name + count_suffix,
                          compute_GBps(stats.payload_bytes, result.time), stats.time.payload,
                          stats.time.overhead, stats.time.replay, stats.time.credit_stall,
                          stats.time.idle, make_nonzero_cell(stats.crc_errors),
                          make_nonzero_cell(stats.replays),
                          stats.down ? Cell(channel_count > 1 ? "link down" : "down") : Cell()});
  }
  return table;
}

Table make_protocol_load_table(const RunResult& result) {
  struct ProtocolLoad {
    ChannelGroupStats group;
    int active_channel_count = 0;
    double max_utilization = 0;
  };
  std::map<std::string, ProtocolLoad> loads;
  for (ChannelId id = 0; id < result.fabric.channels.size(); ++id) {
    const ChannelReport& channel = result.fabric.channels[id];
    ProtocolLoad& load = loads[result.machine->topology().get_protocol(get_link_id(id)).name];
    accumulate_channel(load.group, channel);
    if (channel.utilization > 0) ++load.active_channel_count;
    load.max_utilization = std::max(load.max_utilization, channel.utilization);
  }
  Table table{.title = "Links by protocol",
              .columns = {{"", "protocol"},
                          {"", "directions"},
                          {"", "in use"},
                          make_percent_column("", "mean load"),
                          make_percent_column("", "max load"),
                          {"", "carried", "GB/s", 1},
                          {"", "bit errors"},
                          {"", "replays"}}};
  for (const auto& [protocol, load] : loads) {
    const ChannelReport& stats = load.group.aggregate;
    table.rows.push_back({protocol, load.group.channel_count, load.active_channel_count,
                          stats.utilization, load.max_utilization,
                          compute_GBps(stats.payload_bytes, result.time),
                          make_nonzero_cell(stats.bit_errors), make_nonzero_cell(stats.replays)});
  }
  return table;
}

}  // namespace flitwise
