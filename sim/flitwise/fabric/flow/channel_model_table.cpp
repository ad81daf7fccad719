#include "flitwise/fabric/flow/channel_model_table.hpp"

#include <algorithm>

namespace flitwise::flow {

ChannelModelTable::ChannelModelTable(const Topology& topology, const LinkStates& links,
                                     const PendingFailures& pending_failures, Time now)
    : topology_(topology),
      links_(links),
      pending_failures_(pending_failures),
      channel_models_(topology.get_channel_count()) {
  for (LinkId link = 0; link < topology.links.size(); ++link) update_link(link, now);
}

bool ChannelModelTable::ErrorModelsLess::operator()(const std::vector<ErrorModel>& first,
                                                    const std::vector<ErrorModel>& second) const {
  const auto make_key = [](const ErrorModel& model) {
    const auto [good_bits, bad_bits, bad_ber] = model.gilbert_elliott.value_or({0, 0, 0});
    const auto [burst_rate, burst_bits] = model.bursts.value_or({});
    return std::tuple(model.ber, good_bits, bad_bits, bad_ber, burst_rate, burst_bits, model.lane);
  };
  return std::ranges::lexicographical_compare(first, second, {}, make_key, make_key);
}

std::size_t ChannelModelTable::get_error_id(ChannelId channel) {
  return error_ids_.try_emplace(links_.get_error_models(channel), error_ids_.size()).first->second;
}

void ChannelModelTable::update_link(LinkId link, Time now) {
  const int lane_count = links_.get_lane_count(link);
  const std::size_t error_ids[] = {get_error_id(2 * link), get_error_id(2 * link + 1)};
  for (const ChannelId channel : {2 * link, 2 * link + 1}) {
    const ChannelId reverse_channel = get_reverse_channel(channel);
    const ModelKey key{topology_.links[link].type,
                       topology_.links[link].latency,
                       topology_.nodes[topology_.get_target(channel)].device,
                       lane_count,
                       error_ids[channel % 2],
                       error_ids[reverse_channel % 2]};
    auto entry = models_.find(key);
    if (entry == models_.end()) {
      entry = models_
                  .try_emplace(key, ChannelParams(topology_, channel, lane_count),
                               links_.get_error_models(channel),
                               links_.get_error_models(reverse_channel))
                  .first;
    }
    channel_models_[channel] = &entry->second;
  }
  if (const auto failure = pending_failures_.find(link); failure != pending_failures_.end()) {
    outages_[link] = {.start = now, .end = failure->second, .is_fatal = true};
  } else if (links_.is_in_outage(link, now)) {
    outages_[link] = {.start = now, .end = links_.get_outage_end(link)};
  } else {
    outages_.erase(link);
  }
}

const LinkOutage* ChannelModelTable::find_outage(ChannelId channel) const {
  const auto entry = outages_.find(get_link_id(channel));
  return entry == outages_.end() ? nullptr : &entry->second;
}

}  // namespace flitwise::flow
