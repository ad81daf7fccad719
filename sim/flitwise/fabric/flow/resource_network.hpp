#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "flitwise/fabric/flow/channel_model_table.hpp"
#include "flitwise/fabric/flow/flow_path.hpp"
#include "flitwise/fabric/flow/max_min_solver.hpp"
#include "flitwise/fabric/link_states.hpp"
#include "flitwise/fabric/transfer_plan.hpp"

namespace flitwise::flow {

/// Maps the channels and memories of a machine to solver resources, for one fixed link state.
///
/// Channels that every path added so far loads equally form one resource: the 72 channels between
/// two GPUs of an NVL72 form four. Partition refinement splits a resource when a new path loads its
/// channels unequally.
class ResourceNetwork {
 public:
  ResourceNetwork(const Topology& topology, const LinkStates& links,
                  const PendingFailures& pending_failures, Time now);

  /// `weight_factor` multiplies the fair-share weight of the path's flows.
  FlowPath add_path(const Transfer& transfer, const TransferPlan& plan, const Routes& routes,
                    double weight_factor);
  /// True if the plan of a path includes `link`.
  bool is_link_routed(LinkId link) const { return is_link_routed_[link]; }
  /// Reads the state of `link` again. Requires `!is_link_routed(link)`.
  void update_unrouted_link(LinkId link, Time now);

  MaxMinSolver& get_solver() { return solver_; }
  const MaxMinSolver& get_solver() const { return solver_; }
  std::size_t get_resource_count() const { return resources_.size(); }
  ResourceId get_resource_id(ChannelId channel) const { return channels_[channel].resource; }
  /// Returns null if `resource` is the memory or the reduction unit of a node.
  const ChannelModel* find_channel_model(ResourceId resource) const {
    return resources_[resource].model;
  }

 private:
  static constexpr std::uint32_t no_index = ~0U;

  struct Resource {
    const ChannelModel* model = nullptr;
    std::uint32_t channel_count = 0;
    std::uint32_t first_subset_index = no_index;  ///< list head; set only during `add_path`
  };
  /// All fields except `resource` are set only during `add_path`.
  struct Channel {
    ResourceId resource = 0;
    std::uint32_t subset_index = no_index;
    double request_share = 0;
    double response_share = 0;
    double ps_per_byte = 0;
  };
  /// The channels of one resource that the new path loads equally.
  struct ChannelSubset {
    ResourceUsage usage;
    std::uint32_t channel_count = 0;
    std::uint32_t next_index = no_index;  ///< next subset of the same resource
  };
  /// The memory or the reduction unit of a node.
  struct NodeResource {
    ResourceId resource = no_index;
    double ps_per_byte = 0;
  };

  ResourceId add_resource(const Resource& resource);
  void add_memory_usages(const Transfer& transfer, std::vector<ResourceUsage>& usages) const;
  std::vector<ResourceUsage> refine_channel_resources(const PathLoad& load, int payload);
  void assign_subset(Channel& channel);
  void split_resource(ChannelSubset& subset);

  const Topology& topology_;
  MaxMinSolver solver_;
  ChannelModelTable models_;
  LatencyCalculator latency_calculator_;
  std::vector<Resource> resources_;
  std::vector<Channel> channels_;
  std::vector<NodeResource> node_resources_;  ///< indexed by node
  std::vector<bool> is_link_routed_;
  std::vector<ChannelSubset> subsets_;
};

}  // namespace flitwise::flow
