// Simulates uniform random traffic in ns-3, on point-to-point devices with no IP stack.
//
// Standard input: "NODE_COUNT GPU_COUNT MEAN_INTERARRIVAL_PS DURATION_PS", then the two node
// indices of each link. The GPUs have the lowest indices. Standard output: the packet-hop count.

#include <ns3/node-container.h>
#include <ns3/object-factory.h>
#include <ns3/packet.h>
#include <ns3/point-to-point-helper.h>
#include <ns3/random-variable-stream.h>
#include <ns3/simulator.h>
#include <ns3/string.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <vector>

namespace {

/// 17 flits of 16 B, minus the 2 B PPP header that the device adds.
constexpr int packet_bytes = 17 * 16 - 2;
/// PointToPointNetDevice accepts only the IPv4 and IPv6 EtherTypes. The receiver ignores the value.
constexpr std::uint16_t ipv4_ether_type = 0x0800;

struct Port {
  int neighbour;
  ns3::Ptr<ns3::NetDevice> device;
};

class Network {
 public:
  explicit Network(std::istream& input) {
    int node_count = 0;
    input >> node_count >> gpu_count_ >> mean_interarrival_ps_ >> duration_ps_;
    nodes_.Create(node_count);
    ports_.resize(node_count);
    next_hop_devices_.resize(node_count);
    read_links(input);
    for (int gpu = 0; gpu < gpu_count_; ++gpu) add_routes(gpu);
  }

  /// Runs until the event queue is empty, and returns the packet-hop count.
  std::int64_t run_simulation() {
    for (int gpu = 0; gpu < gpu_count_; ++gpu) schedule_injection(gpu);
    ns3::Simulator::Run();
    return hop_count_;
  }

 private:
  void read_links(std::istream& input) {
    ns3::PointToPointHelper link_helper;
    link_helper.SetDeviceAttribute("DataRate", ns3::StringValue("160Gbps"));
    link_helper.SetChannelAttribute("Delay", ns3::StringValue("30ns"));
    link_helper.SetQueue("ns3::DropTailQueue", "MaxSize", ns3::StringValue("1000000p"));
    link_helper.DisableFlowControl();
    for (std::array<int, 2> endpoints{}; input >> endpoints[0] >> endpoints[1];) {
      const ns3::NetDeviceContainer devices =
          link_helper.Install(nodes_.Get(endpoints[0]), nodes_.Get(endpoints[1]));
      for (const int side : {0, 1}) {
        ports_[endpoints[side]].push_back({endpoints[1 - side], devices.Get(side)});
        devices.Get(side)->SetReceiveCallback(ns3::MakeCallback(&Network::receive_packet, this));
      }
    }
  }

  /// Returns the hop count from each node to `destination`, by breadth-first search.
  std::vector<int> compute_distances(int destination) const {
    std::vector<int> distances(ports_.size(), -1);
    distances[destination] = 0;
    std::vector<int> queue{destination};
    for (std::size_t head = 0; head < queue.size(); ++head) {
      for (const Port& port : ports_[queue[head]]) {
        if (distances[port.neighbour] >= 0) continue;
        distances[port.neighbour] = distances[queue[head]] + 1;
        queue.push_back(port.neighbour);
      }
    }
    return distances;
  }

  /// Appends each node's shortest-path next hop for `destination`. A GPU selects the neighbour with
  /// the nearest index, which is dimension-order routing on a mesh. A switch selects by
  /// `destination` modulo the number of equal-cost ports.
  void add_routes(int destination) {
    const std::vector<int> distances = compute_distances(destination);
    for (int node = 0; node < static_cast<int>(ports_.size()); ++node) {
      std::vector<const Port*> candidates;
      for (const Port& port : ports_[node]) {
        if (distances[port.neighbour] < distances[node]) candidates.push_back(&port);
      }
      ns3::NetDevice*& next_hop = next_hop_devices_[node].emplace_back();
      if (candidates.empty()) continue;
      const auto get_index_distance = [node](const Port* port) {
        return std::abs(port->neighbour - node);
      };
      const Port* selected_port = node < gpu_count_
                                      ? std::ranges::min(candidates, {}, get_index_distance)
                                      : candidates[destination % candidates.size()];
      next_hop = ns3::PeekPointer(selected_port->device);
    }
  }

  void schedule_injection(int gpu) {
    const ns3::Time delay =
        ns3::PicoSeconds(std::llround(interarrival_sampler_->GetValue(mean_interarrival_ps_, 0)));
    if (ns3::Simulator::Now() + delay < ns3::PicoSeconds(duration_ps_)) {
      ns3::Simulator::Schedule(delay, &Network::inject_packet, this, gpu);
    }
  }

  void inject_packet(int gpu) {
    const auto packet = ns3::Create<ns3::Packet>(packet_bytes);
    const auto offset = static_cast<int>(offset_sampler_->GetInteger(1, gpu_count_ - 1));
    const int destination = (gpu + offset) % gpu_count_;
    destinations_[packet->GetUid() % destinations_.size()] = destination;
    next_hop_devices_[gpu][destination]->Send(packet, {}, ipv4_ether_type);
    schedule_injection(gpu);
  }

  // NOLINTNEXTLINE(performance-unnecessary-value-param): ns-3 defines the callback signature.
  bool receive_packet(ns3::Ptr<ns3::NetDevice> device, ns3::Ptr<const ns3::Packet> packet,
                      std::uint16_t, const ns3::Address&) {
    ++hop_count_;
    const int destination = destinations_[packet->GetUid() % destinations_.size()];
    ns3::NetDevice* next_hop = next_hop_devices_[device->GetNode()->GetId()][destination];
    return next_hop == nullptr ||
           next_hop->Send(ns3::ConstCast<ns3::Packet>(packet), {}, ipv4_ether_type);
  }

  int gpu_count_ = 0;
  double mean_interarrival_ps_ = 0;
  std::int64_t duration_ps_ = 0;
  std::int64_t hop_count_ = 0;
  ns3::NodeContainer nodes_;
  std::vector<std::vector<Port>> ports_;
  /// Indexed by node, then by destination. Null if the node is the destination.
  std::vector<std::vector<ns3::NetDevice*>> next_hop_devices_;
  /// Indexed by packet UID modulo the size, which far exceeds the number of packets in flight. This
  /// lookup is faster than an ns-3 header or tag.
  std::vector<int> destinations_ = std::vector<int>(1 << 18);
  ns3::Ptr<ns3::ExponentialRandomVariable> interarrival_sampler_ =
      ns3::CreateObject<ns3::ExponentialRandomVariable>();
  ns3::Ptr<ns3::UniformRandomVariable> offset_sampler_ =
      ns3::CreateObject<ns3::UniformRandomVariable>();
};

}  // namespace

int main() {
  ns3::Time::SetResolution(ns3::Time::PS);
  // PriorityQueueScheduler is the fastest ns-3 scheduler on this workload.
  ns3::Simulator::SetScheduler(ns3::ObjectFactory("ns3::PriorityQueueScheduler"));
  std::cout << Network(std::cin).run_simulation() << '\n';
  ns3::Simulator::Destroy();
}
