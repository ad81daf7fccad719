#pragma once

#include <span>

#include "flitwise/link/error_model/error_statistics.hpp"
#include "flitwise/link/link_layer.hpp"

namespace flitwise {

/// The expected effect of errors on a link direction that is saturated with packets of one length.
struct ReplayCost {
  double efficiency = 1;  ///< goodput as a fraction of the error-free goodput
  /// The probability that a packet is corrupted although the preceding packet was not.
  double packet_error_probability = 0;
  double replays_per_packet = 0;
  /// The probability that a packet starts `Protocol::retry_limit` consecutive failed replays.
  double failures_per_packet = 0;
  /// The rate of link failures that do not depend on the load: long bursts, and the loss of all
  /// acks.
  double failures_per_slot = 0;
  double failure_slots = 0;  ///< the duration of `Protocol::retry_limit` failed replays
};

/// The closed-form counterpart of `LinkLayer`: go-back-N replay and its retry limit.
class ReplayModel {
 public:
  /// `errors` corrupt the packets, and `reverse_errors` corrupt their acks.
  ReplayModel(const LinkParams& params, std::span<const ErrorModel> errors,
              std::span<const ErrorModel> reverse_errors);

  ReplayCost compute_cost(int packet_flits) const;
  /// The expected number of CRC errors per slot on an idle link.
  double compute_idle_crc_error_rate() const;
  const ErrorStatistics& get_errors() const { return errors_; }

 private:
  /// The cost outside long bursts, or during one if `burst_errors` or `reverse_burst_errors` is
  /// set.
  ReplayCost compute_state_cost(int packet_flits, const StationaryErrors* burst_errors,
                                const StationaryErrors* reverse_burst_errors) const;
  double compute_log_success(const ErrorStatistics& errors, const StationaryErrors* burst_errors,
                             double flit_count) const;

  LinkParams params_;
  ErrorStatistics errors_;
  ErrorStatistics reverse_errors_;
  double detection_slots_;  ///< the delay from the end of a corrupted packet to its replay
  /// A longer burst spans a replay, so it is a state of the link and not a single error.
  double max_short_burst_bits_;
};

}  // namespace flitwise
