// Adds a traffic pattern, tornado, and runs it on a DGX-1: each GPU sends to the one that is
// just short of half way round.
#include <flitwise/study/simulation.hpp>
#include <flitwise/workload/traffic.hpp>
#include <flitwise/workload/workload.hpp>
#include <iostream>

namespace {

using flitwise::NodeId;

class Tornado final : public flitwise::Destinations {
 public:
  explicit Tornado(const flitwise::Topology& topology) : targets_(topology.nodes.size()) {
    const std::vector<NodeId>& gpus = topology.gpus;
    for (std::size_t rank = 0; rank < gpus.size(); ++rank) {
      targets_[gpus[rank]] = gpus[(rank + gpus.size() / 2 - 1) % gpus.size()];
    }
  }

  NodeId pick(NodeId from, std::int64_t, flitwise::RandomStream&) const override {
    return targets_[from];
  }

 private:
  std::vector<NodeId> targets_;
};

}  // namespace

int main() {
  const auto machine = flitwise::read_machine(flitwise::Value::of_text("dgx1-p100"));
  const flitwise::Topology& topology = machine->topology();
  const flitwise::TrafficPattern tornado{
      .name = "tornado",
      .sources = topology.gpus,
      .targets = topology.gpus,
      .destinations = [&](flitwise::RandomStream&) { return std::make_unique<Tornado>(topology); }};

  const auto load = flitwise::Value::parse("{rate: 5 GB/s, duration: 1 ms}");
  const auto workload = std::make_shared<flitwise::Workload>();
  workload->add({.name = "tornado",
                 .op = "traffic",
                 .operation = flitwise::make_traffic(tornado, load, *machine)});

  const flitwise::RunResult result = flitwise::simulate({.machine = machine, .workload = workload});
  std::cout << "tornado: " << result.ops.front().bandwidth_GBps.value_or(0) << " GB/s delivered\n";
  return result.failure.empty() ? 0 : 3;
}
