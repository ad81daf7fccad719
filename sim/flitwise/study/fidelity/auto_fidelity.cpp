#include "flitwise/study/fidelity/auto_fidelity.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <optional>
#include <ranges>
#include <utility>
#include <vector>

#include "flitwise/core/log.hpp"
#include "flitwise/study/fidelity/error_check.hpp"
#include "flitwise/study/fidelity/probe.hpp"
#include "flitwise/workload/workload.hpp"

namespace flitwise {
namespace {

using Reason = FidelityChoice::Reason;

/// Work is measured in packet hops. A workload below this limit takes a fraction of a second.
constexpr double max_small_work = 2e6;
/// The cost of starting and completing one message, in packet hops.
constexpr double work_per_message = 8;

/// Half of the 3% guarantee. The other half is the margin for the extrapolation to the full size.
constexpr double max_probe_error = 0.015;
constexpr double max_strict_probe_error = max_probe_error / 2;

/// A workload is sensitive to arbitration if unequal fair-share weights change a time by more than
/// this fraction.
constexpr double max_arbitration_sensitivity = 0.005;
/// A sensitive workload runs exactly up to this work, which takes seconds. A larger one must meet
/// `max_strict_probe_error`.
constexpr double max_sensitive_exact_work = 1e8;
constexpr double arbitration_weight_spread = 4;

/// Each probe has this many times the work of the preceding one.
constexpr double probe_growth_factor = 4;
/// The largest probe is smaller than the workload by this factor, which bounds the wasted work.
constexpr double min_probe_divisor = 8;
constexpr double min_probe_hop_count = 60'000;
constexpr double min_probe_hops_per_channel = 400;
/// A conclusive probe has at least this fraction of the workload's throughput. The lower limit
/// applies above `max_small_work`, where a larger probe would take seconds.
constexpr double min_small_probe_load = 0.9;
constexpr double min_large_probe_load = 0.6;
/// A conclusive probe does not reduce the mean message size of collectives below this value.
constexpr double min_probe_message_bytes = 16 << 10;

bool has_fault_during_run(const FabricSettings& settings) {
  return std::ranges::any_of(settings.faults, [](const Fault& fault) {
    return fault.at > Time{} || fault.outage > Time{};
  });
}

/// The time of such a collective depends on the phase of its steps relative to the other operation,
/// which a probe does not preserve.
bool has_concurrent_collective(const RunResult& run) {
  std::vector<const OpResult*> ops;
  for (const OpResult& op : run.ops) {
    if (op.op != "group" && op.bytes > 0) ops.push_back(&op);
  }
  std::ranges::sort(ops, {}, &OpResult::start);
  std::optional<Time> last_end;
  std::optional<Time> last_collective_end;
  for (const OpResult* op : ops) {
    const bool is_collective = op->message_count > 0;
    if (op->start < (is_collective ? last_end : last_collective_end)) return true;
    last_end = std::max(last_end, op->end);
    if (is_collective) last_collective_end = std::max(last_collective_end, op->end);
  }
  return false;
}

double compute_relative_difference(Time approximate, Time exact) {
  return to_seconds(std::chrono::abs(approximate - exact)) / to_seconds(std::max(exact, Time{1}));
}

double compute_max_difference(const ProbeRun& approximate, const ProbeRun& exact) {
  return std::ranges::max(
      std::views::zip_transform(compute_relative_difference, approximate.times, exact.times));
}

/// One reduced workload, simulated by both engines without folding.
struct ProbePair {
  ProbeRun flow;
  ProbeRun packet;
};

/// The time of the full workload is a sum of costs per message and per byte, whose errors can
/// cancel in one probe. The error of the increment between two probes isolates the cost per byte.
double estimate_flow_error(const ProbePair& smaller, const ProbePair& larger) {
  // A difference that changes sign can be small in one probe, so the smaller one has half weight.
  double error = std::max(compute_max_difference(larger.flow, larger.packet),
                          compute_max_difference(smaller.flow, smaller.packet) / 2);
  for (std::size_t i = 0; i < larger.packet.times.size(); ++i) {
    const Time flow_increment = larger.flow.times[i] - smaller.flow.times[i];
    const Time packet_increment = larger.packet.times[i] - smaller.packet.times[i];
    const Time reference = std::max({packet_increment, larger.packet.times[i] / 2, Time{1}});
    error = std::max(error, to_seconds(std::chrono::abs(flow_increment - packet_increment)) /
                                to_seconds(reference));
  }
  return error;
}

/// Back-pressure starts only when a buffer is full, so a growing queue precedes its effect on time.
/// `latencies` are the mean packet latencies of at least two consecutive probes, and `error` is the
/// difference between the engines in the last one.
bool has_stable_queues(const std::vector<Time>& latencies, double error) {
  constexpr double negligible_growth = 0.15;
  const auto last = latencies.rbegin();
  const Time increment = last[0] - last[1];
  if (increment <= negligible_growth * last[1]) return true;
  // An unbounded queue multiplies the increment by `probe_growth_factor`. Queues that are reaching
  // their buffer sizes do not, and are accepted if filling them has not separated the engines.
  constexpr double max_saturating_growth = 0.5;
  constexpr double max_increment_ratio = 1.25;
  return latencies.size() > 2 && increment < max_increment_ratio * (last[1] - last[2]) &&
         increment <= max_saturating_growth * last[1] && error <= max_strict_probe_error;
}

class AutoFidelityRun {
 public:
  AutoFidelityRun(Scenario scenario, const ProgressHook& progress)
      : scenario_(std::move(scenario)), progress_(progress) {}

  RunResult run_scenario() {
    const FidelityChoice choice = choose_fidelity();
    RunResult result = choice.reason == Reason::probe_agreement ? std::move(*flow_result_)
                                                                : run_exact_path(choice);
    result.fidelity_choice = choice;
    return result;
  }

 private:
  FidelityChoice choose_fidelity() {
    const FidelityChoice choice = check_shortcuts();
    log_message(LogLevel::info, "auto: {} fidelity, because {}",
                get_fidelity_name(choice.get_selected_fidelity()), choice.describe_reason());
    return choice;
  }

  FidelityChoice check_shortcuts() {
    const FabricSettings& settings = scenario_.settings;
    if (!settings.flips.empty()) return {Reason::errors};
    if (!scenario_.workload->make_scaled_copy({})) return {Reason::unscalable_workload};
    run_flow_copy(Folding::large_collectives);
    if (!flow_result_->failure.empty()) return {Reason::faults};
    if (compute_work() <= max_small_work) return {Reason::small_workload};
    if (has_fault_during_run(settings)) return {Reason::faults};
    if (scenario_.machine->topology().routing.algorithm == RoutingAlgorithm::valiant) {
      return {Reason::valiant_routing};
    }
    if (has_concurrent_collective(*flow_result_)) return {Reason::concurrent_collective};
    if (!has_negligible_errors(settings, *flow_result_)) return {Reason::errors};

    const bool is_sensitive = measure_arbitration_sensitivity() > max_arbitration_sensitivity;
    if (is_sensitive && compute_work() <= max_sensitive_exact_work) {
      return {Reason::arbitration_sensitivity};
    }

    FidelityChoice choice =
        probe_flow_engine(is_sensitive ? max_strict_probe_error : max_probe_error);
    const bool is_folded = std::ranges::any_of(flow_result_->ops, &OpResult::is_folded);
    if (choice.reason != Reason::probe_agreement || !is_folded) return choice;
    const double total_error = choice.probe_error + probe_folding();
    if (total_error <= max_probe_error) return {choice.reason, total_error};
    run_flow_copy(Folding::disabled);
    return choice;
  }

  double compute_work() const {
    return static_cast<double>(count_packet_hops(*flow_result_)) +
           work_per_message * count_run_messages(*flow_result_);
  }

  /// Returns the relative change in time under unequal fair-share weights. Where it is large, the
  /// exact time varies irregularly with the size, and a probe can agree by coincidence.
  double measure_arbitration_sensitivity() const {
    Scenario perturbed = scenario_;
    perturbed.settings.flow_weight_spread = arbitration_weight_spread;
    const double sensitivity = compute_max_difference(
        run_probe(perturbed, {}, Fidelity::flow, Folding::large_collectives, progress_),
        summarize_probe(scenario_.probe, *flow_result_));
    log_message(LogLevel::info, "auto: unequal fair-share weights change the time by {:.2f}%",
                100 * sensitivity);
    return sensitivity;
  }

  /// A power of two, so that sizes that differ by such a factor share their probes.
  double compute_first_probe_divisor() const {
    const auto used_channel_count =
        std::ranges::count_if(flow_result_->fabric.channels,
                              [](const ChannelReport& channel) { return channel.packets > 0; });
    const double probe_work = std::max(
        min_probe_hop_count, min_probe_hops_per_channel * static_cast<double>(used_channel_count));
    return std::max(std::exp2(std::floor(std::log2(compute_work() / probe_work))),
                    probe_growth_factor * min_probe_divisor);
  }

  /// Compares the engines on growing probes, until two consecutive ones are conclusive and agree.
  FidelityChoice probe_flow_engine(double max_error) const {
    FidelityChoice choice{Reason::probe_inconclusive};
    double divisor = compute_first_probe_divisor();
    ProbePair smaller{run_scaled_copy({divisor}, Fidelity::flow)};
    std::vector<Time> latencies;
    while (divisor > min_probe_divisor) {
      const double smaller_divisor = divisor;
      divisor = std::max(divisor / probe_growth_factor, min_probe_divisor);
      ProbePair larger{run_scaled_copy({divisor}, Fidelity::flow)};
      if (is_representative(larger.flow)) {
        if (smaller.packet.times.empty()) {
          run_packet_probe(smaller_divisor, smaller);
          latencies = {smaller.packet.mean_packet_latency};
        }
        run_packet_probe(divisor, larger);
        latencies.push_back(larger.packet.mean_packet_latency);
        if (smaller.packet.has_failed || larger.packet.has_failed) return {Reason::errors};
        const double error = estimate_flow_error(smaller, larger);
        if (error <= max_error && has_stable_queues(latencies, error)) {
          return {Reason::probe_agreement, error};
        }
        choice = {error > max_error ? Reason::probe_disagreement : Reason::probe_inconclusive,
                  error};
      }
      smaller = std::move(larger);
    }
    return choice;
  }

  /// Link latencies and packet sizes are not scaled. They leave the links of a small probe partly
  /// idle, and hide the order in which contending messages finish.
  bool is_representative(const ProbeRun& probe) const {
    const Bytes sent_bytes = flow_result_->fabric.bytes_sent;
    const bool is_small = static_cast<double>(probe.hop_count) <= max_small_work;
    if (compute_GBps(probe.sent_bytes, probe.duration) <
        (is_small ? min_small_probe_load : min_large_probe_load) *
            compute_GBps(sent_bytes, flow_result_->time)) {
      return false;
    }
    if (probe.message_count == 0) return true;
    const double message_bytes =
        static_cast<double>(sent_bytes) / count_run_messages(*flow_result_);
    return static_cast<double>(probe.sent_bytes) / probe.message_count >=
           std::min(min_probe_message_bytes, 0.9 * message_bytes);
  }

  void run_packet_probe(double divisor, ProbePair& pair) const {
    const auto run_packet_copy = [&] { return run_scaled_copy({divisor}, Fidelity::packet); };
    const auto& cache = scenario_.probe.cache;
    pair.packet = cache ? cache->get_or_run_probe(pair.flow, run_packet_copy) : run_packet_copy();
    log_message(LogLevel::info,
                "auto: probe of 1/{} of the workload, {} packet hops: {} at flow, {} at packet, "
                "mean packet latency {}",
                divisor, pair.packet.hop_count, format_time(pair.flow.duration),
                format_time(pair.packet.duration), format_time(pair.packet.mean_packet_latency));
  }

  /// Returns the relative error of folding, on fewer iterations of the original message sizes.
  double probe_folding() const {
    const WorkScale scale{
        std::max(count_run_messages(*flow_result_) / max_unfolded_message_count, 1.0), false};
    // Merging 2 iterations, the minimum, shows half the error of merging any number of them.
    return 2 * compute_max_difference(run_scaled_copy(scale, Fidelity::flow, Folding::enabled),
                                      run_scaled_copy(scale, Fidelity::flow));
  }

  ProbeRun run_scaled_copy(const WorkScale& scale, Fidelity fidelity,
                           Folding folding = Folding::disabled) const {
    return run_probe(
        scenario_, scale, fidelity, folding,
        make_stage_hook(std::format("probe of 1/{:.0f} of the workload", scale.divisor)));
  }

  void run_flow_copy(Folding folding) {
    Scenario copy{scenario_.machine, scenario_.settings, scenario_.workload->make_scaled_copy({}),
                  scenario_.definition, folding};
    copy.settings.fidelity = Fidelity::flow;
    flow_result_ = simulate(std::move(copy), progress_);
  }

  RunResult run_exact_path(const FidelityChoice& choice) {
    scenario_.settings.fidelity = Fidelity::packet;
    const bool has_estimate = flow_result_ && choice.reason != Reason::small_workload;
    const Time expected_time = has_estimate ? flow_result_->time : Time{};
    flow_result_.reset();
    if (!progress_ || expected_time == Time{}) return simulate(std::move(scenario_), progress_);
    return simulate(std::move(scenario_), [&](Progress progress) {
      progress.stage = std::format("exact run, {} of about {} (or use --fidelity flow)",
                                   format_time(progress.simulated), format_time(expected_time));
      progress_(progress);
    });
  }

  ProgressHook make_stage_hook(std::string stage) const {
    if (!progress_) return {};
    return [this, stage = std::move(stage)](Progress progress) {
      progress.stage = stage;
      progress_(progress);
    };
  }

  Scenario scenario_;
  const ProgressHook& progress_;
  std::optional<RunResult> flow_result_;  ///< the complete workload at flow fidelity
};

}  // namespace

RunResult simulate_at_auto_fidelity(Scenario scenario, const ProgressHook& progress) {
  return AutoFidelityRun(std::move(scenario), progress).run_scenario();
}

}  // namespace flitwise
