#include "flitwise/link/protocol.hpp"

#include <algorithm>
#include <numeric>
#include <ratio>

namespace flitwise {
namespace {

/// Returns the product in lowest terms. Cross-cancels before multiplying, to avoid overflow.
Ratio multiply_ratios(Ratio lhs, Ratio rhs) {
  const std::int64_t first_gcd = std::gcd(lhs.numerator, rhs.denominator);
  const std::int64_t second_gcd = std::gcd(rhs.numerator, lhs.denominator);
  const Ratio product{(lhs.numerator / first_gcd) * (rhs.numerator / second_gcd),
                      (lhs.denominator / second_gcd) * (rhs.denominator / first_gcd)};
  const std::int64_t product_gcd = std::gcd(product.numerator, product.denominator);
  return {product.numerator / product_gcd, product.denominator / product_gcd};
}

/// The number of blocks of `block_bytes` that `bytes` occupy, rounded up.
int count_blocks(int bytes, int block_bytes) { return (bytes + block_bytes - 1) / block_bytes; }

}  // namespace

Ratio Protocol::get_flit_period() const {
  const Ratio uncoded_period =
      multiply_ratios({std::pico::den, lane_bits_per_second}, {get_flit_bits(), lanes});
  return multiply_ratios(uncoded_period, {coding.denominator, coding.numerator});
}

double Protocol::get_bytes_per_second() const {
  return static_cast<double>(lane_bits_per_second) * lanes * coding.to_double() / 8;
}

int Protocol::count_flits(const PacketShape& shape) const {
  const bool is_request = shape.kind == PacketKind::read_request || shape.kind == PacketKind::write;
  int header_bytes = response_header_bytes;
  if (shape.kind == PacketKind::read_request) header_bytes = request_header_bytes;
  if (shape.kind == PacketKind::write) header_bytes = write_header_bytes;
  if (payload_bytes_per_header > 0 && shape.payload > 0)
    header_bytes *= count_blocks(shape.payload, payload_bytes_per_header);
  if (shape.merged && can_merge_packets && shape.payload > 0) {
    header_bytes = count_blocks(header_bytes * shape.payload, max_payload);
  }
  int flit_count = count_blocks(header_bytes, flit_bytes) + count_blocks(shape.payload, flit_bytes);
  if (is_request && shape.address_extension)
    flit_count += count_blocks(address_extension_bytes, flit_bytes);
  if (shape.kind == PacketKind::write && shape.byte_enables) {
    flit_count += count_blocks(byte_enable_bytes, flit_bytes);
  }
  return flit_count;
}

double Protocol::get_mean_flits(const PacketShape& shape) const {
  return count_flits(shape) + (packets_per_control_flit > 0
                                   ? Ratio{control_flits, packets_per_control_flit}.to_double()
                                   : 0.0);
}

int Protocol::get_max_packet_flits() const {
  return std::max({count_flits({PacketKind::write, max_payload, true, false}),
                   count_flits({PacketKind::write, byte_enable_max_payload, true, true}),
                   count_flits({PacketKind::read_request, 0, true, false}),
                   count_flits({PacketKind::read_response, max_payload, false, false})});
}

}  // namespace flitwise
