#include "flitwise/link/replay_model.hpp"

#include <algorithm>
#include <cmath>

namespace flitwise {
namespace {

double get_mean_packet_slots(const Protocol& protocol, int packet_flits) {
  if (protocol.packets_per_control_flit == 0) return packet_flits;
  return packet_flits +
         Ratio{protocol.control_flits, protocol.packets_per_control_flit}.to_double();
}

/// The length of the shortest span that has its own CRC, and that can carry an ack.
int get_min_span_flits(const Protocol& protocol) {
  return protocol.crc_span == CrcSpan::frame ? protocol.frame_flits : 1;
}

/// The mean number of consecutive error-free packets, given that the first one is error-free.
/// `compute_log_success(n)` is the log probability that the first n packets are error-free. It is
/// sampled at powers of two, and the sum between two samples is a geometric series.
double compute_mean_run_length(const auto& compute_log_success) {
  constexpr double max_sampled_count = 1 << 20;
  constexpr double min_log_success = -20;
  const double first_log_success = compute_log_success(1);
  double run_length = 0;
  double log_success = 0;
  for (double count = 1;; count *= 2) {
    const double next_log_success = compute_log_success(2 * count) - first_log_success;
    const double log_ratio = std::min((next_log_success - log_success) / count, -1e-300);
    const double series_sum = std::exp(log_success) / -std::expm1(log_ratio);
    if (count >= max_sampled_count || next_log_success < min_log_success)
      return run_length + series_sum;
    run_length += series_sum * -std::expm1(count * log_ratio);
    log_success = next_log_success;
  }
}

}  // namespace

ReplayModel::ReplayModel(const LinkParams& params, std::span<const ErrorModel> errors,
                         std::span<const ErrorModel> reverse_errors)
    : params_(params),
      errors_(params.protocol, errors),
      reverse_errors_(params.protocol, reverse_errors),
      detection_slots_(static_cast<double>(
          params.protocol.has_naks ? 2 * params.timing.one_way_delay + params.protocol.frame_flits
                                   : params.timing.timeout)),
      max_short_burst_bits_(detection_slots_ * params.protocol.get_flit_bits()) {}

double ReplayModel::compute_log_success(const ErrorStatistics& errors,
                                        const StationaryErrors* burst_errors,
                                        double flit_count) const {
  const double bit_count = flit_count * params_.protocol.get_flit_bits();
  return errors.compute_log_success(bit_count, max_short_burst_bits_) +
         (burst_errors != nullptr ? burst_errors->compute_log_success(bit_count) : 0);
}

double ReplayModel::compute_idle_crc_error_rate() const {
  const int span_flits = get_min_span_flits(params_.protocol);
  return -std::expm1(compute_log_success(errors_, nullptr, span_flits)) / span_flits;
}

ReplayCost ReplayModel::compute_state_cost(int packet_flits, const StationaryErrors* burst_errors,
                                           const StationaryErrors* reverse_burst_errors) const {
  const Protocol& protocol = params_.protocol;
  const double packet_slots = get_mean_packet_slots(protocol, packet_flits);
  const bool has_replay_marker = protocol.crc_span == CrcSpan::next_header;

  // After a packet error, transmission continues until the first packet boundary after the nak or
  // timeout, or until the replay buffer is full.
  const bool is_buffer_limited = detection_slots_ + packet_slots > protocol.replay_buffer_flits;
  const double wasted_slots =
      packet_slots +
      (is_buffer_limited ? detection_slots_
                         : std::ceil(detection_slots_ / packet_slots) * packet_slots) +
      has_replay_marker;

  // The first packet of a replay also fails on an error in the rest of its frames
  // (`CrcSpan::frame`), or in the replay marker, the next header or the payload that precedes the
  // marker and shares its CRC (`CrcSpan::next_header`).
  const int preceding_flits = is_buffer_limited ? 0 : packet_flits - 1;
  const int extra_flits =
      has_replay_marker ? preceding_flits + 1 + (packet_flits > 1) : protocol.frame_flits;
  const auto compute_run_log_success = [&](double packet_count) {
    return compute_log_success(errors_, burst_errors, extra_flits + packet_count * packet_flits);
  };
  const double first_log_success = compute_run_log_success(1);
  const double run_length = compute_mean_run_length(compute_run_log_success);
  const double packets_per_replay = std::max(std::exp(first_log_success) * run_length, 1e-300);
  ReplayCost cost{.efficiency = 1 / (1 + wasted_slots / (packets_per_replay * packet_slots)),
                  .packet_error_probability = 1 / run_length,
                  .replays_per_packet = 1 / packets_per_replay,
                  .failures_per_packet =
                      std::pow(-std::expm1(first_log_success), protocol.retry_limit) / run_length,
                  .failure_slots = protocol.retry_limit * wasted_slots};

  // Acks are cumulative, so only a long run of corrupted acks matters. One that is longer than the
  // margin of the replay timer causes duplicates, and one that is longer than the timer stops the
  // transmitter.
  const int span_flits = get_min_span_flits(protocol);
  const double ack_error_probability =
      -std::expm1(compute_log_success(reverse_errors_, reverse_burst_errors, span_flits));
  const auto compute_ack_gap_probability = [&](Slot slot_count) {
    return std::pow(ack_error_probability, static_cast<double>(slot_count) / span_flits);
  };
  const Slot timeout = params_.timing.timeout;
  const double timeout_probability = compute_ack_gap_probability(timeout);
  cost.efficiency *=
      (1 - timeout_probability) *
      (1 - compute_ack_gap_probability(timeout - 2 * params_.timing.one_way_delay) / 2);
  cost.failures_per_slot = std::pow(timeout_probability, protocol.retry_limit) *
                           std::max(1 - timeout_probability, 1.0 / protocol.retry_limit) /
                           static_cast<double>(timeout);
  cost.failure_slots = std::lerp(
      cost.failure_slots, protocol.retry_limit * (static_cast<double>(timeout) + packet_slots),
      timeout_probability);
  return cost;
}

ReplayCost ReplayModel::compute_cost(int packet_flits) const {
  const Protocol& protocol = params_.protocol;
  const double packet_slots = get_mean_packet_slots(protocol, packet_flits);
  const ReplayCost base_cost = compute_state_cost(packet_flits, nullptr, nullptr);
  ReplayCost cost = base_cost;
  const auto add_long_bursts = [&](const BurstStatistics& bursts, const ReplayCost& burst_cost) {
    // The first error of a burst starts a run of replays, and so does each later packet error.
    const double first_failure_probability =
        std::max(burst_cost.failures_per_packet / burst_cost.packet_error_probability,
                 std::min(burst_cost.failures_per_slot * burst_cost.failure_slots, 1.0));
    const double failure_rate =
        burst_cost.failures_per_packet * burst_cost.efficiency / packet_slots +
        burst_cost.failures_per_slot;
    double survived_fraction = 0;
    double fatal_fraction = 0;
    double fatal_burst_rate = 0;
    for (const BurstStatistics::LengthBin& bin : bursts.lengths) {
      if (bin.bit_count <= max_short_burst_bits_) continue;
      const double excess_slots =
          bin.bit_count / protocol.get_flit_bits() - burst_cost.failure_slots;
      const double survival_probability =
          excess_slots <= 0
              ? 1
              : (1 - first_failure_probability) * std::exp(-failure_rate * excess_slots);
      survived_fraction += bin.rate * bin.bit_count * survival_probability;
      fatal_fraction += bin.rate * bin.bit_count * (1 - survival_probability);
      fatal_burst_rate += bin.rate * protocol.get_flit_bits() * (1 - survival_probability);
    }
    // Both results are conditional on the link being up, which excludes the time in fatal bursts.
    const double operational_fraction = std::max({1 - fatal_fraction, survived_fraction, 1e-6});
    cost.failures_per_slot += fatal_burst_rate / operational_fraction;
    if (base_cost.efficiency > 0) {
      cost.efficiency *= std::lerp(1.0, burst_cost.efficiency / base_cost.efficiency,
                                   survived_fraction / operational_fraction);
    }
  };
  for (const BurstStatistics& bursts : errors_.get_bursts())
    add_long_bursts(bursts, compute_state_cost(packet_flits, &bursts.interior_errors, nullptr));
  for (const BurstStatistics& bursts : reverse_errors_.get_bursts())
    add_long_bursts(bursts, compute_state_cost(packet_flits, nullptr, &bursts.interior_errors));
  return cost;
}

}  // namespace flitwise
