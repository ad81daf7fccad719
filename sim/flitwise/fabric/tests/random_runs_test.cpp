// Property tests of the packet engine over random machines, workloads, errors and faults.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/fabric/tests/fabric_fixture.hpp"

namespace flitwise {
namespace {

class UniformGpuDestinations final : public Destinations {
 public:
  explicit UniformGpuDestinations(const Topology& topology) : gpus_(topology.gpus) {}
  NodeId pick(NodeId /*source*/, std::int64_t /*index*/, RandomStream& random) const override {
    return gpus_[random.below(gpus_.size())];
  }

 private:
  std::vector<NodeId> gpus_;
};

const std::vector<std::shared_ptr<const Machine>>& get_scenario_machines() {
  static const std::vector<std::shared_ptr<const Machine>> machines{
      make_linked_pair(),
      make_linked_pair(
          "{extend: nvlink1, crc: {polynomial: 0x13}, buffers: {receive: 600, replay: 900}}"),
      make_linked_pair("pcie6"),
      make_linked_pair("{extend: ualink200, crc: {polynomial: 0x13}}"),
      parse_machine("dgx1-p100"),
      parse_machine("power8-minsky"),
      parse_machine("{generate: ring, size: 6, gpu: p100, protocol: nvlink1}"),
      parse_machine(
          "{generate: star, size: 4, gpu: p100, protocol: nvlink3, switch: {queueing: fifo}}"),
      parse_machine("{generate: star, size: 12, gpu: p100, protocol: nvlink1}"),
      parse_machine(R"(
nodes: [{name: "gpu[0-3]", gpu: {extend: h100, memory: {bandwidth: 30 GB/s}}}]
links:
  - {between: [gpu0, gpu1], protocol: nvlink1, count: 2, latency: 200 ns}
  - {between: [gpu1, gpu2], protocol: nvlink4, count: 3}
  - {between: [gpu2, gpu3], protocol: {extend: nvlink2, packet: {max_payload: 64 B}}}
  - {between: [gpu3, gpu0], protocol: {extend: pcie4, role: fabric}}
)")};
  return machines;
}

/// A scenario drawn from `seed`. Sizes and times are multiplied by `scale`, and error rates are
/// divided by its square.
class RandomFabricScenario {
 public:
  struct Result {
    std::string text;  ///< output of `FabricFixture::format_results`
    std::int64_t skipped_period_count = 0;
  };

  RandomFabricScenario(int seed, std::int64_t scale)
      : random_(seed, "scenario"),
        scale_(scale),
        machine_(get_scenario_machines()[seed % get_scenario_machines().size()]),
        destinations_(machine_->topology()) {
    settings_.seed = random_.next();
    if (draw_bernoulli(0.8)) settings_.errors.push_back({{}, draw_error_model()});
    if (draw_bernoulli(0.3)) settings_.errors.push_back({{2 * draw_link()}, draw_error_model()});
    for (auto count = random_.below(4); count > 0; --count) add_random_fault();
    std::ranges::stable_sort(settings_.faults, {}, &Fault::at);
    for (auto count = 1 + random_.below(4); count > 0; --count) add_random_transfer();
    if (draw_bernoulli(0.2)) {
      traffic_ = {.name = "t",
                  .sources = machine_->topology().gpus,
                  .destinations = &destinations_,
                  .rate = Rate::from_bytes_per_second(3e9),
                  .payload = 64,
                  .until = std::chrono::microseconds{1}};
    }
  }

  /// Runs the scenario, and expects exactly-once delivery of every byte unless a route is missing.
  Result run_and_verify_scenario(Fidelity fidelity, bool fast_forward) {
    settings_.fidelity = fidelity;
    settings_.fast_forward = fast_forward;
    FabricFixture fixture(machine_, settings_);
    for (const auto& [transfer, start_time] : transfers_) {
      fixture.add_transfer(transfer, start_time).stats.measure_from =
          start_time + Time{300'000 * scale_};
    }
    if (traffic_ && machine_->topology().cpus.size() != 2) fixture.add_transfer(*traffic_);
    const FabricReport& report = fixture.run_simulation();

    const bool is_complete =
        !std::ranges::contains(fixture.outcomes, never, &FabricFixture::Outcome::completion_time);
    EXPECT_TRUE(is_complete || fixture.stall_reason.starts_with("no route"))
        << fixture.stall_reason;
    if (is_complete) {
      EXPECT_EQ(report.bytes_sent, report.bytes_delivered);
    }
    for (std::size_t i = 0; i < transfers_.size(); ++i) {
      if (transfers_[i].first.until || fixture.outcomes[i].completion_time == never) continue;
      EXPECT_EQ(fixture.outcomes[i].stats.bytes, transfers_[i].first.bytes);
    }
    EXPECT_TRUE(report.bytes_corrupt == 0 ||
                fixture.sum_channel_counter(&ChannelReport::undetected_errors) > 0);
    return {fixture.format_results(), report.skipped_period_count};
  }

 private:
  bool draw_bernoulli(double probability) { return random_.unit() < probability; }
  LinkId draw_link() {
    return static_cast<LinkId>(random_.below(machine_->topology().links.size()));
  }
  Time draw_time() { return Time{static_cast<std::int64_t>(random_.below(1'500'000 * scale_))}; }

  ErrorModel draw_error_model() {
    const double error_rate =
        std::pow(10, -3.2 - 3 * random_.unit()) / static_cast<double>(scale_ * scale_);
    ErrorModel model;
    switch (random_.below(4)) {
      case 0:
        model.gilbert_elliott = {10 / error_rate, 200, 0.2};
        break;
      case 1:
        model.bursts = {error_rate / 10, static_cast<int>(1 + random_.below(200))};
        break;
      default:
        model.ber = error_rate;
    }
    if (draw_bernoulli(0.2)) model.lane = 0;
    return model;
  }

  void add_random_fault() {
    Fault fault{.at = draw_time(),
                .action = static_cast<Fault::Action>(random_.below(5)),
                .links = {draw_link()}};
    if (fault.action == Fault::Action::retrain || fault.action == Fault::Action::set_lanes)
      fault.outage = draw_time() / 4;
    fault.lanes = 1;
    fault.errors = draw_error_model();
    settings_.faults.push_back(fault);
    if (fault.action != Fault::Action::fail || draw_bernoulli(0.4)) return;
    settings_.faults.push_back({fault.at + draw_time(), Fault::Action::restore, fault.links});
  }

  void add_random_transfer() {
    const Topology& topology = machine_->topology();
    const std::vector<NodeId>& gpus = topology.gpus;
    const auto source_index = random_.below(gpus.size());
    Transfer transfer{.access = static_cast<Access>(random_.below(4)),
                      .from = gpus[source_index],
                      .to = gpus[(source_index + 1 + random_.below(gpus.size() - 1)) % gpus.size()],
                      .bytes = static_cast<Bytes>(1 + random_.below(20'000 * scale_))};
    if (!topology.cpus.empty() && draw_bernoulli(0.5))
      transfer.forwarding = Forwarding::around_gpus;
    if (!topology.cpus.empty() && draw_bernoulli(0.3)) transfer.to = topology.cpus.front();
    if (draw_bernoulli(0.4)) transfer.payload = static_cast<int>(32 + random_.below(225));
    if (draw_bernoulli(0.2)) transfer.window = static_cast<int>(1 + random_.below(20));
    if (draw_bernoulli(0.3))
      transfer.rate_limit = Rate::from_bytes_per_second(4e9 + 2e10 * random_.unit());
    if (draw_bernoulli(0.2))
      transfer.service_latency = Time{static_cast<std::int64_t>(random_.below(300'000))};
    const Time start_time = draw_bernoulli(0.5) ? Time{} : draw_time();
    if (draw_bernoulli(0.3)) transfer.until = start_time + draw_time();
    transfers_.emplace_back(transfer, start_time);
  }

  RandomStream random_;
  std::int64_t scale_;
  std::shared_ptr<const Machine> machine_;
  UniformGpuDestinations destinations_;
  FabricSettings settings_;
  std::vector<std::pair<Transfer, Time>> transfers_;  ///< (transfer, start time) pairs
  std::optional<Traffic> traffic_;
};

TEST(RandomRuns, BitAndPacketFidelityMatchWithExactlyOnceDelivery) {
  for (int seed = 0; seed < get_trial_count(2000) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomFabricScenario scenario(seed, 1);
    ASSERT_EQ(scenario.run_and_verify_scenario(Fidelity::bit, /*fast_forward=*/false).text,
              scenario.run_and_verify_scenario(Fidelity::packet, /*fast_forward=*/true).text);
  }
}

TEST(RandomRuns, FastForwardSkipsPeriodsWithoutChangingResults) {
  const int trial_count = get_trial_count(270);
  int skipping_trial_count = 0;
  for (int seed = 0; seed < trial_count && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomFabricScenario scenario(seed, 60);
    const auto actual = scenario.run_and_verify_scenario(Fidelity::packet, /*fast_forward=*/true);
    const auto expected =
        scenario.run_and_verify_scenario(Fidelity::packet, /*fast_forward=*/false);
    ASSERT_EQ(actual.text, expected.text);
    ASSERT_EQ(expected.skipped_period_count, 0);
    if (actual.skipped_period_count > 0) ++skipping_trial_count;
  }
  RecordProperty("skipping_trial_count", skipping_trial_count);
  // A trial that skips no period compares the plain simulation with itself.
  EXPECT_GE(skipping_trial_count, trial_count / 2);
}

}  // namespace
}  // namespace flitwise
