#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "flitwise/core/random_stream.hpp"
#include "flitwise/link/error_model/flip_process.hpp"

namespace flitwise {

/// Generates the post-FEC bit errors of one link direction in ascending bit order. The sequence
/// depends on `seed` and `direction_name`, and is independent of the traffic.
class WireErrors {
 public:
  WireErrors(std::uint64_t seed, std::string_view direction_name)
      : seed_stream_(seed, direction_name) {}

  /// Starts an interval at `start_bit` with the errors of `models` and the deterministic
  /// `scripted_flips`. `protocol` must outlive the interval.
  void start_interval(WireBit start_bit, const Protocol& protocol,
                      std::span<const ErrorModel> models,
                      std::span<const WireBit> scripted_flips = {});
  /// Ends the interval at `end_bit`. `take_flips` must have consumed all flips before `end_bit`.
  void end_interval(WireBit end_bit);

  /// A lower bound on the index of the next flipped bit.
  WireBit get_next_error_bit() const { return next_error_bit_; }
  /// Overwrites `flips` with the unconsumed flips before `end_bit`, and consumes them.
  void take_flips(WireBit end_bit, std::vector<WireBit>& flips);

  /// Independent errors that FEC corrects are sampled in aggregate, so both counts include them
  /// only after `end_interval`.
  std::int64_t get_flipped_bit_count() const { return flipped_bit_count_; }
  std::int64_t get_corrected_bit_count() const { return corrected_bit_count_; }

 private:
  /// Overwrites `flips` with the sorted, distinct pre-FEC flips before `end_bit`.
  void draw_raw_flips(WireBit end_bit, std::vector<WireBit>& flips);
  /// Appends to `uncorrected_flips_` the `raw_flips` of codewords that have more than
  /// `FecSpec::correctable_symbols` symbol errors, and counts the remaining flips as corrected.
  void apply_fec(std::span<const WireBit> raw_flips);
  void update_next_error_bit();

  RandomStream seed_stream_;
  const FecSpec* fec_ = nullptr;
  std::int64_t fec_block_bits_ = 0;
  std::vector<FlipProcess> processes_;
  std::vector<WireBit> raw_flip_heap_;      ///< a min-heap of pending pre-FEC flips
  std::vector<WireBit> uncorrected_flips_;  ///< pending post-FEC flips, sorted
  WireBit next_error_bit_ = no_bit;
  WireBit start_bit_ = 0;
  double corrected_bit_rate_ = 0;
  std::int64_t flipped_bit_count_ = 0;
  std::int64_t corrected_bit_count_ = 0;
};

}  // namespace flitwise
