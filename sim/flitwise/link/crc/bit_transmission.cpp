#include "flitwise/link/crc/bit_transmission.hpp"

#include <boost/container/small_vector.hpp>

#include <algorithm>
#include <cstddef>
#include <iterator>

#include "flitwise/core/random_stream.hpp"
#include "flitwise/link/crc/crc.hpp"

namespace flitwise {
namespace {

using SpanBytes = boost::container::small_vector<std::uint8_t, 1024>;

int get_crc_byte_count(const CrcSpec& crc) { return (crc.width + 7) / 8; }

/// Overwrites the last `crc.width` bits of `bytes` with the CRC of the preceding bits.
void insert_crc(const CrcSpec& crc, SpanBytes& bytes) {
  // `compute_crc` requires byte-aligned input. Shifting the message right pads it with leading
  // zeros, which do not change the CRC.
  const int shift = crc.width % 8;
  const std::size_t message_length = bytes.size() - crc.width / 8;
  SpanBytes message(message_length, boost::container::default_init);
  unsigned shift_register = 0;
  for (std::size_t i = 0; i < message_length; ++i) {
    shift_register = shift_register << 8 | bytes[i];
    message[i] = static_cast<std::uint8_t>(shift_register >> shift);
  }
  std::uint64_t checksum = compute_crc(crc, {message.data(), message_length});
  std::uint64_t mask = (std::uint64_t{1} << crc.width) - 1;
  for (auto byte = bytes.rbegin(); mask != 0; ++byte, mask >>= 8, checksum >>= 8) {
    *byte = static_cast<std::uint8_t>((*byte & ~mask) | checksum);
  }
}

}  // namespace

WireBit get_payload_start_bit(const Protocol& protocol, Slot start_slot, int flit_count,
                              int payload_bytes) {
  const int payload_flits = (payload_bytes + protocol.flit_bytes - 1) / protocol.flit_bytes;
  const int trailer_bytes =
      protocol.crc_span == CrcSpan::packet ? get_crc_byte_count(protocol.crc) : 0;
  return (start_slot + flit_count - payload_flits) * protocol.get_flit_bits() - 8 * trailer_bytes;
}

bool transmit_span(const Protocol& protocol, SlotRange span, std::span<const WireBit> flips,
                   const PayloadView& payload) {
  const WireBit first_bit = span.first * protocol.get_flit_bits();
  const std::int64_t span_bytes = (span.last - span.first + 1) * protocol.flit_bytes;
  // The CRC of a frame is outside its flits; `Protocol::coding` accounts for that overhead.
  const int frame_crc_bytes =
      protocol.crc_span == CrcSpan::frame ? get_crc_byte_count(protocol.crc) : 0;
  const auto filler_byte = static_cast<std::uint8_t>(RandomStream::hash_bits(span.first));
  SpanBytes bytes(span_bytes + frame_crc_bytes, filler_byte);

  const std::int64_t payload_offset = (payload.first_bit - first_bit) / 8;
  const std::int64_t overlap_start = std::max<std::int64_t>(payload_offset, 0);
  const std::int64_t overlap_bytes =
      std::min(payload_offset + std::ssize(payload.tx_bytes), span_bytes) - overlap_start;
  const std::int64_t payload_index = overlap_start - payload_offset;
  if (overlap_bytes > 0)
    std::copy_n(&payload.tx_bytes[payload_index], overlap_bytes, &bytes[overlap_start]);
  insert_crc(protocol.crc, bytes);

  for (const WireBit flip : flips)
    bytes[(flip - first_bit) / 8] ^= 0x80U >> ((flip - first_bit) % 8);

  if (overlap_bytes > 0)
    std::copy_n(&bytes[overlap_start], overlap_bytes, &payload.rx_bytes[payload_index]);
  return compute_crc(protocol.crc, {bytes.data(), bytes.size()}) == 0;
}

}  // namespace flitwise
