#pragma once

#include <cmath>
#include <cstdint>
#include <string_view>

namespace flitwise {

/// A SplitMix64 generator with portable samplers, whose output does not depend on the standard
/// library. The state is 8 bytes, so that every link direction can have its own stream.
class RandomStream {
 public:
  /// Streams that differ in `name` are independent, so a new stream changes no existing sequence.
  RandomStream(std::uint64_t seed, std::string_view name) : state_(seed) {
    state_ = next();
    for (const unsigned char character : name) state_ = next() ^ character;
  }

  std::uint64_t next() { return hash_bits(state_ += 0x9e3779b97f4a7c15); }

  /// The UniformRandomBitGenerator interface, for Boost.Random distributions.
  using result_type = std::uint64_t;
  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return ~result_type{0}; }
  result_type operator()() { return next(); }

  /// Draws a uniform integer from [0, `bound`).
  std::uint64_t below(std::uint64_t bound) { return (__uint128_t{next()} * bound) >> 64; }

  /// Draws a uniform real from (0, 1]. Zero is excluded so that the logarithm is finite.
  double unit() {
    return static_cast<double>(static_cast<std::int64_t>(next() >> 11) + 1) * 0x1p-53;
  }

  /// Draws from the exponential distribution with mean 1.
  double draw_exponential() { return -std::log(unit()); }

  /// The SplitMix64 finalizer: a stateless hash with the statistical quality of the stream.
  static constexpr std::uint64_t hash_bits(std::uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  }

 private:
  std::uint64_t state_;
};

}  // namespace flitwise
