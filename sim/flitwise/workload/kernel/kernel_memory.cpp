#include "flitwise/workload/kernel/kernel_memory.hpp"

#include <algorithm>
#include <chrono>
#include <format>
#include <utility>

#include "flitwise/workload/transfer/relay.hpp"

namespace flitwise {
namespace {

/// Assumed for a node whose definition has no memory latency.
constexpr Time default_dram_latency = std::chrono::nanoseconds(100);

/// The latency of a remote load outside the fabric: the L2 latency of the requesting `gpu`, plus
/// the L2 miss penalty of `memory_owner`.
Time compute_remote_service_latency(const GpuSpec& gpu, const Device& memory_owner) {
  const Time l2_latency = from_seconds(gpu.l2.latency_cycles / gpu.hertz);
  if (!memory_owner.has_compute_model) return l2_latency + default_dram_latency;
  const GpuSpec& peer = memory_owner.gpu.get_spec();
  return l2_latency +
         from_seconds(std::max(0.0, peer.hbm.latency_cycles - peer.l2.latency_cycles) / peer.hertz);
}

/// Twice the sum of the link latencies on the first leg of `path`.
Time compute_link_round_trip_time(const Machine& machine, const RelayPath& path) {
  const Topology& topology = machine.topology();
  Time one_way_delay{};
  for (const ChannelId channel :
       find_first_path(topology, machine.routes(path.forwarding), path.nodes[0], path.nodes[1])) {
    one_way_delay += topology.links[get_link_id(channel)].latency;
  }
  return 2 * one_way_delay;
}

}  // namespace

std::optional<RemoteMemory> read_remote_memory(const std::optional<Value>& node_name, Access access,
                                               const KernelPlacement& placement) {
  if (!node_name) return std::nullopt;
  const Machine& machine = placement.machine;
  const NodeId owner = machine.node(*node_name);
  if (owner == placement.node) return std::nullopt;
  const Device& device = machine.topology().get_device(owner);
  if (device.kind != NodeKind::gpu && device.kind != NodeKind::cpu) {
    node_name->fail(std::format("{} has no memory; specify a GPU or a CPU", node_name->text()));
  }

  const bool is_read = access == Access::read;
  KernelRemoteAccess remote{
      require_relay_path(machine, is_read ? owner : placement.node,
                         is_read ? placement.node : owner, Relay::none, *node_name),
      {.access = access}};
  if (is_read) {
    remote.transfer.service_latency = compute_remote_service_latency(placement.gpu, device);
  }
  const Time round_trip_time =
      remote.transfer.service_latency + compute_link_round_trip_time(machine, remote.path);
  return RemoteMemory{std::move(remote), round_trip_time};
}

void require_hbm_capacity(const Value& error_source, const GpuSpec& gpu, double bytes) {
  if (bytes <= static_cast<double>(gpu.hbm.capacity)) return;
  error_source.fail(std::format(
      "requires {:.4g} GiB of memory, but {} has {}; reduce the size, and use `repeat` for a "
      "longer run",
      bytes / 0x1p30, gpu.name, format_size(gpu.hbm.capacity)));
}

}  // namespace flitwise
