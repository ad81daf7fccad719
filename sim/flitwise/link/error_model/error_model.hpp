#pragma once

#include <optional>

namespace flitwise {

/// The Gilbert-Elliott channel model: a two-state Markov chain whose good and bad states have
/// geometrically distributed lengths in bits. `bad_ber` is the bit error rate in the bad state.
struct GilbertElliottParams {
  double mean_good_bits = 0;
  double mean_bad_bits = 0;
  double bad_ber = 0.5;
};

/// Burst errors that flip `bits` consecutive bits of one lane. A burst starts at each wire bit with
/// probability `rate`.
struct BurstErrorParams {
  double rate = 0;
  int bits = 0;
};

/// The bit error model of one link direction: the superposition of up to three error processes.
struct ErrorModel {
  double ber = 0;  ///< the rate of independent bit errors
  std::optional<GilbertElliottParams> gilbert_elliott;
  std::optional<BurstErrorParams> bursts;
  std::optional<int> lane;  ///< restricts all processes to this lane; rates are then per lane bit

  /// The long-run bit error rate, averaged over a link with `lane_count` lanes.
  double get_mean_ber(int lane_count) const {
    double mean_ber = ber;
    if (gilbert_elliott) {
      mean_ber += gilbert_elliott->bad_ber * gilbert_elliott->mean_bad_bits /
                  (gilbert_elliott->mean_bad_bits + gilbert_elliott->mean_good_bits);
    }
    if (bursts) mean_ber += bursts->rate * bursts->bits;
    return lane ? mean_ber / lane_count : mean_ber;
  }
};

}  // namespace flitwise
