#include "flitwise/study/fault_reader.hpp"

#include <algorithm>
#include <cstdint>
#include <format>
#include <limits>
#include <ranges>
#include <string>
#include <utility>

namespace flitwise {
namespace {

std::vector<std::string> append_error_model_keys(std::vector<std::string> keys) {
  keys.insert(keys.end(), {"ber", "gilbert_elliott", "bursts", "lane"});
  return keys;
}

std::vector<LinkId> convert_to_link_ids(const std::vector<ChannelId>& channels) {
  return channels | std::views::transform(get_link_id) | std::ranges::to<std::vector>();
}

std::vector<ChannelId> read_channels_between(const Value& source_name, const Value& target_name,
                                             const Machine& machine) {
  const Topology& topology = machine.topology();
  const NodeId source = machine.node(source_name);
  const NodeId target = machine.node(target_name);
  std::vector<ChannelId> channels;
  std::vector<std::string> neighbour_names;
  for (ChannelId channel = 0; channel < topology.get_channel_count(); ++channel) {
    if (topology.get_source(channel) != source) continue;
    if (topology.get_target(channel) == target) channels.push_back(channel);
    const std::string& name = topology.nodes[topology.get_target(channel)].name;
    if (neighbour_names.empty() || neighbour_names.back() != name) neighbour_names.push_back(name);
  }
  if (channels.empty()) {
    target_name.fail(std::format("no link connects {} and {}{}", source_name.text(),
                                 target_name.text(), format_suggestion("", neighbour_names)));
  }
  return channels;
}

/// Returns the element of `parallel_ids` (link or channel IDs) at the `index` key of `spec`, or all
/// elements if the key is absent.
std::vector<std::uint32_t> select_by_index_key(const Value& spec,
                                               std::vector<std::uint32_t> parallel_ids) {
  const auto index = spec.find("index");
  if (!index) return parallel_ids;
  return {parallel_ids[index->integer(0, std::ssize(parallel_ids) - 1)]};
}

/// The `link` key selects both directions; the `from` and `to` keys select one direction.
std::vector<ChannelId> read_channel_selection(const Value& spec, const Machine& machine) {
  const auto endpoints = spec.find("link");
  if (endpoints.has_value() == (spec.find("from") || spec.find("to"))) {
    spec.fail("specify either `link: [a, b]` (both directions) or `from` and `to` (one direction)");
  }
  if (!endpoints) {
    return select_by_index_key(spec,
                               read_channels_between(spec.at("from"), spec.at("to"), machine));
  }
  std::vector<ChannelId> channels;
  for (const LinkId link : select_by_index_key(spec, read_links_between(*endpoints, machine))) {
    channels.insert(channels.end(), {2 * link, 2 * link + 1});
  }
  return channels;
}

/// Returns the minimum lane count over `links`, or over all link types if `links` is empty.
int get_min_lane_count(const Topology& topology, const std::vector<LinkId>& links) {
  int min_count = std::numeric_limits<int>::max();
  for (const LinkId link : links)
    min_count = std::min(min_count, topology.get_protocol(link).lanes);
  if (!links.empty()) return min_count;
  for (const LinkType& type : topology.link_types) {
    min_count = std::min(min_count, type.protocol.lanes);
  }
  return min_count;
}

ErrorModel read_error_model(const Value& spec, int lane_count) {
  if (!spec.find("ber") && !spec.find("gilbert_elliott") && !spec.find("bursts")) {
    spec.fail("the error model is missing; specify `ber`, `gilbert_elliott` or `bursts`");
  }
  constexpr double max_state_bits = 1e30;
  ErrorModel model;
  if (const auto ber = spec.find("ber")) model.ber = ber->number(0, 1);
  if (const auto states = spec.find("gilbert_elliott")) {
    states->allow({"good_bits", "bad_bits", "bad_ber"});
    model.gilbert_elliott = {states->at("good_bits").number(1, max_state_bits),
                             states->at("bad_bits").number(1, max_state_bits)};
    if (const auto ber = states->find("bad_ber"))
      model.gilbert_elliott->bad_ber = ber->number(0, 1);
  }
  if (const auto bursts = spec.find("bursts")) {
    bursts->allow({"rate", "bits"});
    model.bursts = {bursts->at("rate").number(0, 1),
                    static_cast<int>(bursts->at("bits").integer(1, 1'000'000))};
  }
  if (const auto lane = spec.find("lane")) {
    model.lane = static_cast<int>(lane->integer(0, lane_count - 1));
  }
  return model;
}

ErrorRule read_link_errors(const Value& spec, const Machine& machine) {
  spec.allow(append_error_model_keys({"link", "from", "to", "index"}));
  const std::vector<ChannelId> channels = read_channel_selection(spec, machine);
  const int lane_count = get_min_lane_count(machine.topology(), convert_to_link_ids(channels));
  return {channels, read_error_model(spec, lane_count)};
}

ScriptedFlips read_scripted_flips(const Value& spec, const Machine& machine) {
  spec.allow({"at", "from", "to", "index", "bits"});
  const auto channels = read_channels_between(spec.at("from"), spec.at("to"), machine);
  ScriptedFlips flips{.channel = select_by_index_key(spec, channels).front(),
                      .at = spec.at("at").time()};
  const Value bits = spec.at("bits");
  for (const Value& bit : bits.items()) flips.bits.push_back(bit.integer(0, 1LL << 40));
  if (flips.bits.empty()) bits.fail("the list is empty; specify bit offsets, such as [0, 5]");
  std::ranges::sort(flips.bits);
  if (const auto duplicate = std::ranges::adjacent_find(flips.bits);
      duplicate != flips.bits.end()) {
    bits.fail(std::format("duplicate bit offset {}; list each offset once", *duplicate));
  }
  return flips;
}

void read_error_settings(const Value& errors, const Machine& machine, FabricSettings& settings) {
  errors.allow(append_error_model_keys({"links", "flips"}));
  if (!errors.without({"links", "flips"}).entries().empty()) {
    settings.errors.push_back(
        {{}, read_error_model(errors, get_min_lane_count(machine.topology(), {}))});
  }
  if (const auto links = errors.find("links")) {
    for (const Value& spec : links->items()) {
      settings.errors.push_back(read_link_errors(spec, machine));
    }
  }
  if (const auto flips = errors.find("flips")) {
    if (settings.fidelity == Fidelity::flow && !flips->items().empty()) {
      flips->fail("flow fidelity does not support bit flips; set `fidelity` to packet or bit");
    }
    for (const Value& spec : flips->items()) {
      settings.flips.push_back(read_scripted_flips(spec, machine));
    }
  }
}

std::vector<NodeId> read_fault_nodes(const Value& spec, const Value& names,
                                     const Machine& machine) {
  if (const auto index = spec.find("index")) {
    index->fail("`index` selects one of several parallel links and requires the `link` key");
  }
  const Topology& topology = machine.topology();
  std::vector<NodeId> nodes = machine.nodes(names);
  if (nodes.empty())
    names.fail("the node list is empty; specify nodes such as gpu0 or \"gpu[0-3]\"");
  if (spec.find("node")) return nodes;
  const NodeKind expected_kind = spec.find("gpu") ? NodeKind::gpu : NodeKind::network_switch;
  for (const NodeId node : nodes) {
    if (topology.get_device(node).kind == expected_kind) continue;
    names.fail(std::format("{} is not a {}; use the `node` key for a node of any kind",
                           topology.nodes[node].name,
                           expected_kind == NodeKind::gpu ? "GPU" : "switch"));
  }
  return nodes;
}

/// Returns one copy of `prototype` for the `link` of `spec`, or one for each node that `spec`
/// names.
std::vector<Fault> read_fault_targets(const Value& spec, const Machine& machine, Fault prototype) {
  std::vector<Value> targets;
  for (const char* key : {"link", "gpu", "switch", "node"}) {
    if (const auto target = spec.find(key)) targets.push_back(*target);
  }
  if (targets.size() != 1) {
    spec.fail(std::format(
        "expected exactly one of the keys `link: [a, b]`, `gpu`, `switch` and `node`, found {}",
        targets.size()));
  }
  if (spec.find("link")) {
    prototype.links = select_by_index_key(spec, read_links_between(targets.front(), machine));
    return {prototype};
  }
  const std::vector<Link>& links = machine.topology().links;
  std::vector<Fault> faults;
  for (const NodeId node : read_fault_nodes(spec, targets.front(), machine)) {
    Fault& fault = faults.emplace_back(prototype);
    for (LinkId link = 0; link < links.size(); ++link) {
      if (std::ranges::contains(links[link].ends, node)) fault.links.push_back(link);
    }
    if (fault.action == Fault::Action::fail || fault.action == Fault::Action::restore) {
      fault.node = node;
    }
  }
  return faults;
}

std::vector<Fault> read_faults(const Value& spec, const Machine& machine) {
  using enum Fault::Action;
  std::vector<std::string> keys{"at", "action", "link", "index", "gpu", "switch", "node"};
  Fault prototype;
  if (const auto action = spec.find("action")) {
    prototype.action = action->choice<Fault::Action>({{"fail", fail},
                                                      {"restore", restore},
                                                      {"retrain", retrain},
                                                      {"set_lanes", set_lanes},
                                                      {"set_errors", set_errors}});
  }
  if (prototype.action == retrain) keys.emplace_back("outage");
  if (prototype.action == set_lanes) keys.insert(keys.end(), {"lanes", "outage"});
  if (prototype.action == set_errors) keys = append_error_model_keys(std::move(keys));
  prototype.at = spec.allow(keys).at("at").time();
  if (prototype.action == retrain || spec.find("outage")) {
    prototype.outage = spec.at("outage").time();
  }

  std::vector<Fault> faults = read_fault_targets(spec, machine, prototype);
  for (Fault& fault : faults) {
    const int lane_count = get_min_lane_count(machine.topology(), fault.links);
    if (fault.action == set_lanes) {
      fault.lanes = static_cast<int>(spec.at("lanes").integer(1, lane_count));
    }
    if (fault.action == set_errors) fault.errors = read_error_model(spec, lane_count);
  }
  return faults;
}

}  // namespace

std::vector<LinkId> read_links_between(const Value& endpoints, const Machine& machine) {
  const std::vector<Value> names = endpoints.items();
  if (names.size() != 2) {
    endpoints.fail(
        std::format("expected 2 link endpoints, such as [gpu0, gpu1], found {}", names.size()));
  }
  return convert_to_link_ids(read_channels_between(names[0], names[1], machine));
}

void read_errors_and_faults(const Value& scenario, const Machine& machine,
                            FabricSettings& settings) {
  if (const auto errors = scenario.find("errors")) read_error_settings(*errors, machine, settings);
  if (const auto faults = scenario.find("faults")) {
    for (const Value& spec : faults->items()) {
      settings.faults.append_range(read_faults(spec, machine));
    }
    std::ranges::stable_sort(settings.faults, {}, &Fault::at);
  }
}

}  // namespace flitwise
