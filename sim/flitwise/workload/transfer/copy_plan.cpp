#include "flitwise/workload/transfer/copy_plan.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <format>
#include <limits>
#include <ranges>
#include <utility>

#include "flitwise/fabric/transfer_plan.hpp"

namespace flitwise {
namespace {

/// The efficiency of a copy on `link_type`, and its key under `software.copy`.
std::pair<double, const char*> get_copy_efficiency(const LinkType& link_type, Access access,
                                                   CopyMethod method) {
  const CopyEfficiency& efficiency = link_type.copy_efficiency.get_spec();
  if (access == Access::read) return {efficiency.read, "read"};
  if (method == CopyMethod::kernel) return {efficiency.kernel_write, "kernel_write"};
  return {efficiency.write, "write"};
}

/// Limits `leg` to the minimum, over the link types on the path, of the type's wire limit times its
/// copy efficiency.
void apply_copy_efficiency(const Topology& topology, const TransferPlan& plan, CopyMethod method,
                           CopyLeg& leg) {
  const double wire_limit = compute_wire_limit(topology, plan).to_bytes_per_second();
  double copy_rate = wire_limit;
  std::string key;
  for (std::uint32_t type = 0; type < topology.link_types.size(); ++type) {
    const auto has_different_type = [&](const ChannelShare& hop) {
      return topology.links[get_link_id(hop.channel)].type != type;
    };
    if (std::ranges::all_of(plan.request_channels, has_different_type)) continue;
    TransferPlan single_type_plan = plan;
    std::erase_if(single_type_plan.request_channels, has_different_type);
    std::erase_if(single_type_plan.response_channels, has_different_type);
    const LinkType& link_type = topology.link_types[type];
    const auto [efficiency, name] = get_copy_efficiency(link_type, leg.transfer.access, method);
    const double rate =
        compute_wire_limit(topology, single_type_plan).to_bytes_per_second() * efficiency;
    if (rate >= copy_rate) continue;
    copy_rate = rate;
    key = std::format("protocols.{}.software.copy.{}", link_type.protocol.name, name);
  }
  leg.transfer.wire_share = copy_rate / wire_limit;
  // Like a duty cycle, an efficiency accounts only for the time in which the link is idle.
  if (key.empty()) return;
  leg.rate_limits.push_back({"the copy efficiency", key, 1 / copy_rate - 1 / wire_limit});
}

/// The raw one-way rate of the path of `plan` at its bottleneck, in bytes per second.
double compute_raw_path_rate(const Topology& topology, const TransferPlan& plan) {
  double rate = std::numeric_limits<double>::infinity();
  for (const ChannelShare& hop :
       plan.request.payload > 0 ? plan.request_channels : plan.response_channels) {
    const Protocol& protocol = topology.get_protocol(get_link_id(hop.channel));
    rate = std::min(rate, protocol.get_bytes_per_second() / hop.share);
  }
  return rate;
}

/// A GPU source initiates the leg with writes. Otherwise the destination GPU initiates it with
/// reads.
CopyLeg plan_copy_leg(const Machine& machine, NodeId from, NodeId to, Forwarding forwarding,
                      CopyMethod method) {
  const Topology& topology = machine.topology();
  const bool is_read = topology.get_device(from).kind != NodeKind::gpu;
  const NodeId initiator = is_read ? to : from;
  const CopySpec& gpu = topology.get_device(initiator).gpu_copy.get_spec();
  CopyLeg leg{.transfer = {.access = is_read ? Access::read : Access::write,
                           .from = from,
                           .to = to,
                           .forwarding = forwarding,
                           .payload = method == CopyMethod::kernel ? gpu.kernel_payload : 0},
              .launch_latency = gpu.launch_latency,
              .queued_launch_latency = gpu.queued_launch_latency};
  const auto plan = plan_transfer(topology, machine.routes(forwarding), leg.transfer);
  if (plan) apply_copy_efficiency(topology, *plan, method, leg);
  const auto apply_limit = [&](const std::optional<ScalableRate>& limit, const char* name,
                               const char* key) {
    if (!limit) return;
    const Rate rate = plan ? Rate::from_bytes_per_second(limit->compute_bytes_per_second(
                                 compute_raw_path_rate(topology, *plan)))
                           : limit->rate;
    leg.transfer.rate_limit = std::min(leg.transfer.rate_limit.value_or(rate), rate);
    leg.rate_limits.push_back({name, key, 1 / rate.to_bytes_per_second()});
  };
  if (method == CopyMethod::copy_engine) {
    leg.copy_engine_gpu = initiator;
    apply_limit(gpu.engine_rate, "the copy engine's rate", "copy.engine_rate");
  }
  if (const Device& peer = topology.get_device(is_read ? from : to); peer.kind == NodeKind::cpu) {
    const HostCopySpec& host = peer.host_copy.get_spec();
    apply_limit(is_read ? host.read_rate : host.write_rate, "the CPU's copy rate",
                is_read ? "copy.read_rate" : "copy.write_rate");
  }
  return leg;
}

/// The CPU that stages a copy between the GPUs `from` and `to`, if their route crosses an
/// inter-socket link without peer-to-peer support.
std::optional<NodeId> find_staging_cpu(const Machine& machine, NodeId from, NodeId to,
                                       Forwarding forwarding) {
  const Topology& topology = machine.topology();
  if (topology.get_device(from).kind != NodeKind::gpu ||
      topology.get_device(to).kind != NodeKind::gpu) {
    return std::nullopt;
  }
  for (const ChannelId channel : find_first_path(topology, machine.routes(forwarding), from, to)) {
    const Device& device = topology.get_device(topology.get_source(channel));
    if (device.kind == NodeKind::nic) break;
    if (device.kind == NodeKind::cpu &&
        topology.get_device(topology.get_target(channel)).kind == NodeKind::cpu &&
        !device.host_copy.get_spec().peers_across_sockets) {
      return topology.get_source(channel);
    }
  }
  return std::nullopt;
}

}  // namespace

RelayPath add_host_staging(const Machine& machine, const RelayPath& path) {
  RelayPath staged_path{path.forwarding, {path.nodes.front()}};
  for (const auto [from, to] : std::views::pairwise(path.nodes)) {
    if (const auto cpu = find_staging_cpu(machine, from, to, path.forwarding)) {
      staged_path.nodes.push_back(*cpu);
    }
    staged_path.nodes.push_back(to);
  }
  return staged_path;
}

CopyPlan plan_copy(const Machine& machine, const RelayPath& path, CopyMethod method) {
  const Topology& topology = machine.topology();
  CopyPlan plan{.relay_path = add_host_staging(machine, path)};
  const std::vector<NodeId>& nodes = plan.relay_path.nodes;
  for (std::size_t index = 1; index < nodes.size(); ++index) {
    plan.legs.push_back(
        plan_copy_leg(machine, nodes[index - 1], nodes[index], path.forwarding, method));
    if (index + 1 < nodes.size() && topology.get_kind(nodes[index]) == NodeKind::cpu) {
      plan.chunk_bytes = topology.get_device(nodes[index - 1]).gpu_copy.get_spec().staging_chunk;
    }
  }
  return plan;
}

}  // namespace flitwise
