#pragma once

#include <cstdint>
#include <vector>

#include "flitwise/core/random_stream.hpp"
#include "flitwise/link/error_model/error_model.hpp"
#include "flitwise/link/fec/fec.hpp"
#include "flitwise/link/protocol.hpp"

namespace flitwise {

/// The index of a flit bit in one link direction, counted from the start of the simulation.
using WireBit = std::int64_t;
/// A sentinel greater than any valid bit index.
inline constexpr WireBit no_bit = std::int64_t{1} << 62;

/// The round-robin mapping of wire bits to lanes in stripes of `stripe_bits`, which is 1 without
/// FEC and the symbol size with FEC.
struct LaneStriping {
  int lane_count = 1;
  int stripe_bits = 1;

  int get_lane(WireBit bit) const { return static_cast<int>(bit / stripe_bits % lane_count); }
  std::int64_t get_lane_offset(WireBit bit) const {
    return bit / stripe_bits / lane_count * stripe_bits + bit % stripe_bits;
  }
  WireBit convert_to_wire_bit(int lane, std::int64_t lane_offset) const {
    if (lane_offset >= no_bit / lane_count) return no_bit;
    return (lane_offset / stripe_bits * lane_count + lane) * stripe_bits +
           lane_offset % stripe_bits;
  }
};

/// One stochastic process that generates bit flips. It samples the distance to its next event, so
/// its cost is proportional to the number of errors, and the next error is known in advance.
class FlipProcess {
 public:
  /// Appends the component processes of `model`, starting at `start_bit`, to `processes`. Each
  /// process draws one seed from `seed_stream`.
  static void append_processes(const ErrorModel& model, const Protocol& protocol,
                               LaneStriping striping, WireBit start_bit, RandomStream& seed_stream,
                               std::vector<FlipProcess>& processes);

  /// A lower bound on the index of the next flipped bit.
  WireBit get_next_event_bit() const { return next_event_bit_; }
  /// Appends the flips of the next event (possibly none) to `flips`, and samples a new event.
  void generate_flips(std::vector<WireBit>& flips);

 private:
  enum class Kind { independent, gilbert_elliott, lane_burst, uncorrectable_codeword };

  FlipProcess(Kind kind, double event_probability, const ErrorModel& model,
              const Protocol& protocol, LaneStriping striping, WireBit start_bit,
              RandomStream& seed_stream);
  /// Draws the number of Bernoulli trials before the next event, given log(1 - event probability).
  std::int64_t draw_geometric_gap(double log_no_event_probability);
  /// Draws the length of a Gilbert-Elliott state, which is at least 1 bit.
  std::int64_t draw_state_length(double mean_bits);
  void set_next_trial(std::int64_t trial_index);
  void generate_gilbert_elliott_flips(std::vector<WireBit>& flips);
  void generate_codeword_flips(std::vector<WireBit>& flips);

  Kind kind_;
  ErrorModel model_;
  const FecSpec* fec_;
  FecBlock fec_block_;
  LaneStriping striping_;
  RandomStream random_;
  double log_no_event_probability_;  ///< log of the probability that one trial has no event
  /// The trial of the next event. A trial is a wire bit, a bit of `model_.lane`, or a codeword.
  std::int64_t trial_index_ = 0;
  std::int64_t bad_state_end_trial_ = 0;
  WireBit next_event_bit_ = no_bit;
};

}  // namespace flitwise
