#include "flitwise/study/efficiency/efficiency.hpp"

#include <algorithm>
#include <cstddef>
#include <format>
#include <memory>
#include <utility>

#include "flitwise/link/link_timing.hpp"

namespace flitwise {
namespace {

/// The two endpoints have unlimited memory bandwidth, so the link is the only bottleneck.
std::shared_ptr<const Machine> make_single_link_machine(const Value& protocol) {
  static const Value topology = Value::parse(R"(
    nodes: [{name: a, gpu: {name: endpoint}}, {name: b, gpu: {name: endpoint}}]
    links: [{between: [a, b]}])");
  return read_machine(topology.with("links.0.protocol", protocol));
}

std::vector<Value> list_default_payloads(const Protocol& protocol) {
  std::vector<Value> payloads;
  for (int bytes = 16; bytes < protocol.max_payload; bytes *= 2) {
    payloads.push_back(Value::of_text(std::to_string(bytes)));
  }
  payloads.push_back(Value::of_text(std::to_string(protocol.max_payload)));
  return payloads;
}

/// The window is long enough that a packet or round trip truncated at its boundary changes the
/// efficiency by less than 0.1 percentage points.
Time compute_measurement_window(const Protocol& protocol, Bytes payload) {
  constexpr double min_packet_count = 4000;
  constexpr double min_round_trip_count = 300;
  const int payload_bytes = static_cast<int>(std::clamp<Bytes>(payload, 1, protocol.max_payload));
  const auto round_trip_slots = 2 * LinkTiming(protocol, protocol.latency).one_way_delay;
  const double flit_count =
      std::max(min_packet_count * protocol.get_mean_flits({PacketKind::write, payload_bytes}),
               min_round_trip_count * static_cast<double>(round_trip_slots));
  return from_seconds(flit_count * protocol.flit_bytes / protocol.get_bytes_per_second());
}

double measure_steady_state_efficiency(const std::shared_ptr<const Machine>& machine,
                                       const std::string& op, const Value& payload,
                                       bool is_bidirectional, const Runner& runner) {
  const Protocol& protocol = machine->topology().get_protocol(0);
  const Time window = compute_measurement_window(protocol, payload.size());
  const auto make_transfer = [&](const char* source, const char* destination) {
    return Value::of_map({{"op", Value::of_text(op)},
                          {"from", Value::of_text(source)},
                          {"to", Value::of_text(destination)},
                          {"payload", payload},
                          {"warmup", Value::of_text(std::format("{} ps", window.count() / 2))},
                          {"duration", Value::of_text(std::format("{} ps", window.count()))}});
  };
  std::vector<Value> transfers{make_transfer("a", "b")};
  if (is_bidirectional) transfers.push_back(make_transfer("b", "a"));
  Scenario scenario =
      read_scenario(Value::of_map({{"workload", Value::of_list(transfers)}}), machine);
  scenario.settings.errors = {ErrorRule{}};
  double total_GBps = 0;
  for (const OpResult& result : runner.run_scenario(std::move(scenario)).ops) {
    total_GBps += result.bandwidth_GBps.value_or(0);
  }
  return total_GBps * 1e9 / static_cast<double>(transfers.size()) / protocol.get_bytes_per_second();
}

}  // namespace

ProtocolEfficiency measure_efficiency(const Value& protocol, const std::vector<Value>& payloads,
                                      Runner& runner) {
  const auto machine = make_single_link_machine(protocol);
  const LinkType& link = machine->topology().link_types.front();
  const std::vector<Value> sizes =
      payloads.empty() ? list_default_payloads(link.protocol) : payloads;
  std::vector<EfficiencyRow> rows(2 * sizes.size());
  runner.run_jobs(rows.size(), "rows of " + link.protocol.name, [&](std::size_t index) {
    const std::string op = index < sizes.size() ? "read" : "write";
    const Value& payload = sizes[index % sizes.size()];
    rows[index] = {op, static_cast<int>(payload.size()),
                   measure_steady_state_efficiency(machine, op, payload, false, runner),
                   measure_steady_state_efficiency(machine, op, payload, true, runner)};
  });
  return {link, machine->get_definitions().link_types.front(), std::move(rows)};
}

}  // namespace flitwise
