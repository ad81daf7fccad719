#include "flitwise/fabric/packet/channel_table.hpp"

#include <algorithm>
#include <format>
#include <string>
#include <utility>

#include "flitwise/fabric/channel_params.hpp"
#include "flitwise/fabric/packet/packet_trace.hpp"

namespace flitwise {
namespace {

/// `parallel_index` distinguishes the error streams of parallel links between the same nodes.
Channel make_packet_channel(const Topology& topology, ChannelId id, int parallel_index,
                            const FabricSettings& settings) {
  const ChannelParams params(topology, id);
  const std::string stream_name =
      std::format("{}>{}#{}", topology.nodes[topology.get_source(id)].name,
                  topology.nodes[topology.get_target(id)].name, parallel_index);
  Channel channel({{settings.seed, stream_name}, settings.fidelity == Fidelity::bit});
  channel.target = topology.get_target(id);
  channel.is_cut_through = params.is_cut_through;
  channel.has_fifo_input = params.has_fifo_input;
  channel.forward_latency = params.forward_latency;
  return channel;
}

}  // namespace

ChannelTable::ChannelTable(const Topology& topology, const LinkStates& link_states,
                           const FabricSettings& settings, PacketTrace* trace)
    : topology_(topology),
      link_states_(link_states),
      settings_(settings),
      time_accumulators_(topology.get_channel_count()) {
  for (const Fault& fault : settings.faults) {
    for (const LinkId link : fault.links) pending_faults_.emplace(link, fault.at);
  }
  channels_.reserve(topology.get_channel_count());
  std::map<std::pair<NodeId, NodeId>, int> parallel_link_counts;
  std::map<std::pair<std::uint32_t, Time>, const LinkProfile*> shared_profiles;
  for (LinkId link_id = 0; link_id < topology.links.size(); ++link_id) {
    const Link& link = topology.links[link_id];
    const int parallel_index = parallel_link_counts[std::minmax(link.ends[0], link.ends[1])]++;
    for (const ChannelId id : {2 * link_id, 2 * link_id + 1}) {
      channels_.push_back(make_packet_channel(topology, id, parallel_index, settings));
      if (trace == nullptr) continue;
      channels_.back().link.get_crc_checker().on_crc_error = [this, trace, id](Slot slot) {
        trace->record_error_event(TraceRecord::Kind::crc_error, id,
                                  channels_[id].profile->get_arrival_time(slot));
      };
    }
    const LinkProfile*& profile = shared_profiles[{link.type, link.latency}];
    if (profile == nullptr)
      profile = &profiles_.emplace_back(topology.get_protocol(link_id), link.latency, Time{}, 0);
    start_link(link_id, *profile, 0, Time{});
  }
}

void ChannelTable::start_link(LinkId link, const LinkProfile& profile, Slot first_slot, Time now) {
  for (const ChannelId id : {2 * link, 2 * link + 1}) {
    Channel& channel = channels_[id];
    channel.profile = &profile;
    channel.is_down = false;
    channel.wakeup_slot = no_slot;
    channel.link.activate_link(first_slot, profile.params, channels_[get_reverse_channel(id)].link);
  }
  load_error_models(link, now);
}

void ChannelTable::load_error_models(LinkId link, Time now) {
  const auto next_fault = pending_faults_.lower_bound(link);
  const bool has_pending_fault = next_fault != pending_faults_.end() && next_fault->first == link;
  for (const ChannelId id : {2 * link, 2 * link + 1}) {
    const LinkProfile& profile = *channels_[id].profile;
    std::vector<WireBit> scripted_bits;
    for (const ScriptedFlips& flips : settings_.flips) {
      if (flips.channel != id || flips.at < profile.clock.get_origin()) continue;
      const WireBit first_bit =
          profile.clock.convert_to_slot(flips.at) * profile.params.protocol.get_flit_bits();
      for (const std::int64_t offset : flips.bits) scripted_bits.push_back(first_bit + offset);
    }
    const Slot end_slot =
        has_pending_fault ? profile.clock.convert_to_slot(next_fault->second) : no_slot;
    channels_[id].link.set_error_models(profile.clock.convert_to_slot(now), end_slot,
                                        link_states_.get_error_models(id), scripted_bits);
  }
}

Slot ChannelTable::stop_link(LinkId link, Time now) {
  Slot first_unused_slot = 0;
  for (const ChannelId id : {2 * link, 2 * link + 1}) {
    Channel& channel = channels_[id];
    const Slot slot = channel.profile->clock.convert_to_slot(now);
    channel.stall_slot_count += channel.end_stall(slot);
    first_unused_slot = std::max(first_unused_slot, channel.link.end_error_interval(slot));
    time_accumulators_[id].accumulate_time(channel);
  }
  return first_unused_slot;
}

void ChannelTable::disable_link(LinkId link, Time now, std::vector<PacketId>& lost_packets) {
  stop_link(link, now);
  for (const ChannelId id : {2 * link, 2 * link + 1}) {
    channels_[id].is_down = true;
    lost_packets.append_range(channels_[id].link.flush_replay_buffer());
  }
}

void ChannelTable::retrain_link(LinkId link, Time now) {
  const Slot first_slot = stop_link(link, now);
  const Time origin = std::max(channels_[2 * link].profile->clock.get_start_time(first_slot),
                               link_states_.get_outage_end(link));
  const ChannelParams params(topology_, 2 * link, link_states_.get_lane_count(link));
  const LinkProfile& profile = profiles_.emplace_back(
      params.link.protocol, topology_.links[link].latency, origin, first_slot);
  start_link(link, profile, first_slot, now);
}

std::vector<ChannelReport> ChannelTable::finalize_reports(Time end_time) {
  for (LinkId link = 0; link < topology_.links.size(); ++link) stop_link(link, end_time);
  std::vector<ChannelReport> reports;
  reports.reserve(channels_.size());
  for (ChannelId id = 0; id < channels_.size(); ++id)
    reports.push_back(time_accumulators_[id].make_report(channels_[id], end_time));
  return reports;
}

}  // namespace flitwise
