#include "flitwise/commands/run/run_document.hpp"

#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/commands/fidelity_option.hpp"
#include "flitwise/commands/protocol_notes.hpp"
#include "flitwise/commands/recorded_inputs.hpp"
#include "flitwise/commands/run/link_tables.hpp"
#include "flitwise/commands/run/operation_tables.hpp"
#include "flitwise/report/writers/plain_text.hpp"

namespace flitwise {
namespace {

void add_run_totals(Document& document, const FabricReport& fabric) {
  // A zero total has no title, so text and HTML omit it.
  const auto add_total = [&](const char* key, const char* title,
                             std::int64_t ChannelReport::* counter) {
    std::int64_t sum = 0;
    for (const ChannelReport& channel : fabric.channels) sum += channel.*counter;
    document.add_field({std::string("totals.") + key, sum > 0 ? title : ""}, sum);
  };
  const bool is_fully_delivered = fabric.bytes_sent == fabric.bytes_delivered;
  document.add_field(make_size_column("totals.bytes_sent", is_fully_delivered ? "" : "sent"),
                     fabric.bytes_sent);
  document.add_field(make_size_column("totals.bytes_delivered", "delivered"),
                     fabric.bytes_delivered);
  document.add_field(
      make_size_column("totals.bytes_corrupt", fabric.bytes_corrupt > 0 ? "corrupt" : ""),
      fabric.bytes_corrupt);
  add_total("packet_hops", "packet hops", &ChannelReport::packets);
  add_total("bit_errors", "bit errors", &ChannelReport::bit_errors);
  add_total("corrected_bits", "corrected by FEC", &ChannelReport::corrected_bits);
  add_total("crc_errors", "CRC errors", &ChannelReport::crc_errors);
  add_total("replays", "replays", &ChannelReport::replays);
  add_total("undetected_errors", "undetected errors", &ChannelReport::undetected_errors);
}

Table make_link_event_table(const std::vector<LinkEvent>& events) {
  Table table{.key = "events",
              .title = "Link events",
              .columns = {{"at_ns", "at"}, {"link"}, {"lost"}, {"event", "event"}},
              .max_displayed_rows = 20};
  for (const LinkEvent& event : events) {
    table.rows.push_back({event.at, event.link, event.lost, event.text});
  }
  return table;
}

std::vector<LinkType> find_active_link_types(const Topology& topology,
                                             const std::vector<ChannelGroupStats>& groups) {
  std::set<std::uint32_t> visited_types;
  std::vector<LinkType> types;
  for (const ChannelGroupStats& group : groups) {
    const std::uint32_t type = topology.links[get_link_id(group.first_channel)].type;
    if (visited_types.insert(type).second) types.push_back(topology.link_types[type]);
  }
  return types;
}

}  // namespace

Document make_run_document(const RunResult& result) {
  const Topology& topology = result.machine->topology();
  Document document{.title = "Run on " + topology.name + ": " +
                             format_count(topology.gpus.size(), "GPU") + ", " +
                             format_count(topology.links.size(), "link"),
                    .failure = result.failure};
  document.add_field({"topology"}, topology.name);
  add_fidelity_fields(document, result.fidelity, result.fidelity_choice);
  document.add_seed(result.seed);
  document.add_field({"time_ns", "time"}, result.time);
  add_run_totals(document, result.fabric);
  document.add_field({"bottleneck", "bottleneck"},
                     result.bottleneck.empty() ? Cell() : Cell(result.bottleneck));

  const std::vector<ChannelGroupStats> groups = find_active_channel_groups(result);
  Table group_table = make_channel_group_table(result, groups);
  document.tables.push_back(make_operation_table(result.ops));
  document.tables.push_back(make_operation_detail_table(result.ops));
  document.tables.push_back(make_channel_table(result));
  if (group_table.rows.size() < groups.size()) {
    document.tables.push_back(make_protocol_load_table(result));
  }
  document.tables.push_back(std::move(group_table));
  document.tables.push_back(make_link_event_table(result.fabric.events));
  document.tables.push_back(make_incomplete_operation_table(result.ops));
  add_assumed_format_note(document, find_active_link_types(topology, groups));

  document.inputs.push_back({"Scenario", result.definition});
  record_topology_and_libraries(document, *result.machine);
  return document;
}

}  // namespace flitwise
