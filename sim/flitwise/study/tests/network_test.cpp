#include <gmock/gmock.h>

#include <boost/math/distributions/binomial.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <format>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/topology/tests/fixtures.hpp"
#include "support/scenarios.hpp"

namespace flitwise {
namespace {

/// NVLink 1 serializes a flit in 0.8 ns, and carries a 256 B payload in 17 flits.
constexpr double nvlink1_flit_ns = 0.8;
constexpr double nvlink1_peak_goodput_GBps = 20.0 * 16 / 17;

struct LoadLatencyPoint {
  double load;           ///< flits per GPU per flit time
  double latency_flits;  ///< mean packet latency in flit times
};

/// Returns the accepted load and the latency of open-loop traffic at `offered_load`.
LoadLatencyPoint measure_open_loop_traffic(const std::string& topology, const std::string& pattern,
                                           double offered_load, int duration_us) {
  const RunResult run = simulate_yaml(std::format(
      "topology: {}\nworkload: [{{op: traffic, pattern: {}, self: true, rate: {:.6f} GB/s, "
      "warmup: 15 us, duration: {} us}}]",
      topology, pattern, offered_load * nvlink1_peak_goodput_GBps, duration_us));
  const auto gpu_count = static_cast<double>(run.machine->topology().gpus.size());
  return {run.ops[0].bandwidth_GBps.value_or(0) / gpu_count / nvlink1_peak_goodput_GBps,
          to_ns(run.ops[0].latency.mean()) / nvlink1_flit_ns};
}

/// Matches BookSim2's router: one 272-flit FIFO per input, and three flit times per hop including
/// the link.
std::string make_booksim_topology(const std::string& generator) {
  return std::format(
      "{{generate: {}, gpu: p100, protocol: nvlink1, latency: 0 ns, "
      "switch: {{queueing: fifo, buffer: 4352 B, latency: 1.6 ns}}}}",
      generator);
}

struct BookSimCurve {
  std::string generator;
  std::string pattern;
  int duration_us;
  std::vector<LoadLatencyPoint> points;  ///< up to 80% of `saturation_load`
  double saturation_load;
};

/// Routes each two-hop pair of the hybrid cube mesh through the intermediate router with the lower
/// index.
std::string make_cube_mesh_routing_table() {
  std::string rules;
  for (int router = 0; router < 8; ++router) {
    for (int destination = 0; destination < 8; ++destination) {
      if (router / 4 == destination / 4 || router % 4 == destination % 4) continue;
      rules += std::format("{{at: switch{}, to: gpu{}, via: switch{}}}, ", router, destination,
                           std::min(router ^ 4, destination ^ 4));
    }
  }
  return "routing: {table: [" + rules + "]}";
}

// The expected values are means over three seeds of github.com/booksim/booksim2 at 28f43299.
TEST(Switches, LatencyAndSaturationMatchBookSim2) {
  const BookSimCurve curves[] = {
      {"star, size: 64",
       "uniform",
       150,
       {{0.02, 21.36}, {0.1, 22.96}, {0.2, 25.93}, {0.3, 30.96}, {0.4, 41.67}},
       0.5909},
      {"mesh, dims: [8, 8]",
       "uniform",
       100,
       {{0.02, 37.65}, {0.1, 42.19}, {0.2, 53.29}, {0.25, 63.91}, {0.3, 82.21}},
       0.3987},
      {"mesh, dims: [8, 8]",
       "bit-complement",
       100,
       {{0.02, 46.23}, {0.05, 48.91}, {0.1, 55.63}, {0.15, 69.78}},
       0.125},
      {"hybrid-cube-mesh, " + make_cube_mesh_routing_table(),
       "uniform",
       800,
       {{0.02, 25.13}, {0.2, 28.84}, {0.4, 36.61}, {0.5, 43.69}, {0.6, 56.02}},
       0.8713}};
  // BookSim2 injects packets on clock edges. flitwise injects them at any time, which adds a mean
  // delay of half a flit time.
  constexpr double clock_alignment_flits = 0.5;
  for (const BookSimCurve& curve : curves) {
    SCOPED_TRACE(curve.generator.substr(0, 16) + ", " + curve.pattern);
    const std::string topology = make_booksim_topology(curve.generator);
    for (const auto& [load, expected_latency] : curve.points) {
      const LoadLatencyPoint actual =
          measure_open_loop_traffic(topology, curve.pattern, load, curve.duration_us);
      EXPECT_NEAR((actual.latency_flits - clock_alignment_flits) / expected_latency, 1, 0.03)
          << load;
    }
    const LoadLatencyPoint saturated =
        measure_open_loop_traffic(topology, curve.pattern, 1, curve.duration_us / 2);
    EXPECT_NEAR(saturated.load / curve.saturation_load, 1, 0.03);
  }
}

// Karol, Hluchyj and Morgan, IEEE Transactions on Communications 35(12), 1987.
TEST(Switches, SaturationThroughputMatchesHeadOfLineBlockingTheory) {
  const auto measure_saturation_load = [](int port_count, const char* queueing) {
    const std::string topology = std::format(
        "{{generate: star, size: {}, gpu: p100, protocol: nvlink1, switch: {{queueing: {}}}}}",
        port_count, queueing);
    return measure_open_loop_traffic(topology, "uniform", 1, 50 + 1500 / port_count).load;
  };
  for (const auto& [port_count, expected_load] :
       {std::pair{2, 0.75}, {4, 0.655}, {8, 0.618}, {64, 0.59}}) {
    EXPECT_NEAR(measure_saturation_load(port_count, "fifo"), expected_load, 0.01) << port_count;
  }
  EXPECT_GT(measure_saturation_load(64, "voq"), 0.95);
}

/// Runs a concurrent read or write for every ordered pair of GPUs, with receive buffers of two
/// packets, and expects delivery of all bytes.
void expect_all_pairs_delivery(const Value& topology) {
  const auto machine =
      read_machine(topology.with_override("protocols.nvlink1.buffers.receive=640B"));
  constexpr Bytes transfer_size = 2048;
  const auto gpu_count = std::ssize(machine->topology().gpus);
  std::string workload = "workload:\n";
  for (int source = 0; source < gpu_count; ++source) {
    for (int destination = 0; destination < gpu_count; ++destination) {
      if (source == destination) continue;
      workload += std::format("- {{op: {}, from: gpu{}, to: gpu{}, size: {}}}\n",
                              (source + destination / 2) % 2 == 0 ? "read" : "write", source,
                              destination, transfer_size);
    }
  }
  const RunResult run = simulate(read_scenario(Value::parse(workload), machine));
  EXPECT_EQ(run.failure, "");
  EXPECT_EQ(run.fabric.bytes_delivered, transfer_size * gpu_count * (gpu_count - 1));
}

constexpr const char* routing_algorithms[] = {"minimal", "dimension-order", "adaptive", "valiant"};

TEST(DeadlockFreedom, RandomTopologiesDrainUnderOverload) {
  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    const std::string topology = make_random_topology(seed, routing_algorithms[seed % 4]);
    SCOPED_TRACE(topology);
    expect_all_pairs_delivery(Value::parse(topology));
  }
}

TEST(DeadlockFreedom, GeneratedTopologiesDrainUnderOverload) {
  std::vector<std::string> generators{"cluster, node: dgx1-p100, nodes: 3, arity: 2",
                                      "cluster, node: power8-minsky, nodes: 4, network: fat-tree"};
  for (const char* generator : small_generator_specs) {
    generators.push_back(std::format("{}, gpu: p100, protocol: nvlink1", generator));
  }
  for (const char* routing : routing_algorithms) {
    for (const std::string& generator : generators) {
      const std::string topology = std::format("{{routing: {}, generate: {}}}", routing, generator);
      SCOPED_TRACE(topology);
      expect_all_pairs_delivery(Value::parse(topology));
    }
  }
}

TEST(LinkStriping, H100WriteUses18LinksAndDegradesProportionallyOnSwitchFailure) {
  for (const std::string fidelity : {"packet", "flow"}) {
    const auto simulate_write = [&](const std::string& faults) {
      return simulate_yaml(
          std::format("topology: dgx-h100\nfidelity: {}\nfaults: [{}]\n"
                      "workload: [{{op: write, from: gpu0, to: gpu1, size: 64 MiB}}]",
                      fidelity, faults));
    };
    const RunResult healthy = simulate_write("");
    EXPECT_NEAR(compute_GBps(64 << 20, healthy.time) / (18 * 25.0 * 16 / 17), 1, 0.005);
    const auto has_payload = [](const ChannelReport& channel) { return channel.payload_bytes > 0; };
    EXPECT_EQ(std::ranges::count_if(healthy.fabric.channels, has_payload), 2 * 18);
    for (const auto& [failed_switch, link_count] : {std::pair{"nvswitch0", 4}, {"nvswitch1", 5}}) {
      const RunResult degraded =
          simulate_write(std::format("{{at: 0 ns, node: {}, action: fail}}", failed_switch));
      EXPECT_NEAR(1 - to_ns(healthy.time) / to_ns(degraded.time), link_count / 18.0, 0.005);
    }
  }
}

TEST(FrameLoss, PostFecRateMatchesBinomialModel) {
  struct FecCase {
    const char* protocol;
    double ber, frame_ns;
    int codeword_count, symbol_count, symbol_bits, correctable_symbols;
  };
  for (const FecCase& fec : {FecCase{"pcie6", 2e-5, 2.0, 3, 85, 8, 1},
                             FecCase{"ualink200", 1.1e-3, 6.4, 1, 544, 10, 15}}) {
    const RunResult run = simulate_yaml(std::format(
        "{{topology: {{generate: ring, size: 2, gpu: p100, protocol: {}}}, errors: {{ber: {}}}, "
        "workload: [{{op: write, from: gpu0, to: gpu1, duration: 20 ms, rate: 1 GB/s}}]}}",
        fec.protocol, fec.ber));
    const boost::math::binomial symbol_errors(fec.symbol_count,
                                              1 - std::pow(1 - fec.ber, fec.symbol_bits));
    const double loss_probability =
        1 - std::pow(cdf(symbol_errors, fec.correctable_symbols), fec.codeword_count);
    const double expected = to_ns(run.time) / fec.frame_ns * loss_probability;
    for (const ChannelReport& channel : run.fabric.channels) {
      EXPECT_NEAR(channel.crc_errors, expected, 4 * std::sqrt(expected)) << fec.protocol;
    }
  }
}

/// Simulates reads, writes and a copy through one switch, with the optional `topology_override`
/// applied. Returns the operations' end times followed by the channels' error counters.
std::vector<double> simulate_mixed_workload(const std::string& protocol,
                                            const std::string& topology_override) {
  Value scenario = Value::parse(std::format(R"(
topology: {{generate: star, size: 4, gpu: p100, protocol: {}, switch: nvswitch3}}
workload:
  - {{op: read, from: gpu0, to: gpu1, size: 1 MiB, address_extension: true}}
  - {{op: write, from: gpu0, to: gpu2, size: 1 MiB, byte_enables: true}}
  - {{op: write, from: gpu3, to: gpu2, size: 1 MiB}}
  - {{op: write, from: gpu3, to: gpu1, size: 1 MiB}}
  - {{name: last, op: copy, from: gpu1, to: gpu3, size: 2 MiB}})",
                                            protocol));
  if (!topology_override.empty())
    scenario = scenario.with_override("topology." + topology_override);
  const RunResult run = simulate(read_scenario(scenario));
  std::vector<double> results;
  results.reserve(run.ops.size());
  for (const OpResult& op : run.ops) results.push_back(to_ns(op.end.value_or(never)));
  for (const ChannelReport& channel : run.fabric.channels) {
    results.push_back(static_cast<double>(channel.crc_errors));
    results.push_back(static_cast<double>(channel.undetected_errors));
  }
  return results;
}

TEST(ParameterSensitivity, EveryProtocolAndSwitchKeyAffectsResults) {
  const std::pair<std::string, std::vector<std::string>> cases[] = {
      {"{extend: nvlink1, ber: 1e-5}",
       {"protocol.lanes=4",
        "protocol.lane_rate=25Gb/s",
        "protocol.coding=64/66",
        "protocol.flit=32B",
        "protocol.latency=60ns",
        "protocol.ber=1e-6",
        "protocol.packet.request_header=32B",
        "protocol.packet.write_header=32B",
        "protocol.packet.response_header=32B",
        "protocol.packet.header_every=64B",
        "protocol.packet.address_extension=32B",
        "protocol.packet.byte_enables=32B",
        "protocol.packet.byte_enable_max_payload=64B",
        "protocol.packet.max_payload=128B",
        "protocol.packet.posted_writes=false",
        "protocol.buffers.receive=512B",
        "protocol.buffers.replay=512B",
        "protocol.crc.polynomial=0x3",
        "protocol.replay.naks=true",
        "protocol.replay.timeout_margin=200ns",
        "protocol.replay.retry_limit=1",
        "protocol.software.copy.write=0.3",
        "switch.forwarding.latency=300ns",
        "switch.forwarding.mode=store-and-forward",
        "switch.forwarding.queueing=fifo",
        "switch.forwarding.buffer=512B"}},
      {"pcie3", {"protocol.control.size=64B", "protocol.control.every=1"}},
      {"{extend: pcie6, ber: 5e-5}",
       {"protocol.crc.frame=472B", "protocol.fec.symbol_bits=10", "protocol.fec.symbols=170",
        "protocol.fec.correctable=2", "protocol.fec.interleave=1", "protocol.fec.latency=20ns"}}};
  for (const auto& [protocol, overrides] : cases) {
    const std::vector<double> baseline = simulate_mixed_workload(protocol, "");
    for (const std::string& assignment : overrides) {
      EXPECT_NE(simulate_mixed_workload(protocol, assignment), baseline) << assignment;
    }
  }
}

}  // namespace
}  // namespace flitwise
