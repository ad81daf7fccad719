#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "flitwise/fabric/flow/channel_model.hpp"
#include "flitwise/fabric/link_states.hpp"

namespace flitwise::flow {

/// The time at which each link that has started its last run of failed replays goes down.
using PendingFailures = std::map<LinkId, Time>;

/// A period in which a link delivers no packet.
struct LinkOutage {
  Time start{};
  Time end{};
  bool is_fatal = false;  ///< the link goes down at `end`
};

/// The model of each channel under the current link states. Identical channels share a model.
class ChannelModelTable {
 public:
  /// All arguments must outlive the table.
  ChannelModelTable(const Topology& topology, const LinkStates& links,
                    const PendingFailures& pending_failures, Time now);

  /// Reads the state of `link` again.
  void update_link(LinkId link, Time now);

  const Topology& get_topology() const { return topology_; }
  const ChannelModel& get_model(ChannelId channel) const { return *channel_models_[channel]; }
  bool has_outages() const { return !outages_.empty(); }
  /// Returns null if the link of `channel` is not in an outage.
  const LinkOutage* find_outage(ChannelId channel) const;

 private:
  struct ErrorModelsLess {
    bool operator()(const std::vector<ErrorModel>& first,
                    const std::vector<ErrorModel>& second) const;
  };
  /// Link type, latency, receiving device, lane count, and the error ids of both directions.
  using ModelKey = std::tuple<std::uint32_t, Time, std::uint32_t, int, std::size_t, std::size_t>;

  std::size_t get_error_id(ChannelId channel);

  const Topology& topology_;
  const LinkStates& links_;
  const PendingFailures& pending_failures_;
  std::map<std::vector<ErrorModel>, std::size_t, ErrorModelsLess> error_ids_;
  std::map<ModelKey, ChannelModel> models_;
  std::vector<const ChannelModel*> channel_models_;
  std::map<LinkId, LinkOutage> outages_;
};

}  // namespace flitwise::flow
