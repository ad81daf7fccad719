#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "flitwise/core/units.hpp"

namespace flitwise {

/// The function of a link in a machine. Routing prefers `fabric` links, and only `fabric` links
/// count against the port limit of a GPU.
enum class LinkRole { fabric, host, socket, network };

/// The flits that one CRC protects, which also determines the flits that carry acks and credits.
enum class CrcSpan {
  next_header,  ///< a header and the preceding payload; acks are piggybacked on headers (NVLink)
  packet,       ///< one complete packet; acks are sent in control flits (DLLPs in PCIe 3 to 5)
  frame,        ///< a fixed number of flits across packet boundaries; frames carry acks (UALink)
};

struct CrcSpec {
  int width = 0;
  std::uint64_t polynomial = 0;  ///< the generator polynomial, including the x^`width` term
};

/// A forward error correction (FEC) block code that corrects up to `correctable_symbols` symbol
/// errors per codeword.
struct FecSpec {
  int symbol_bits = 0;
  int symbols = 0;  ///< the codeword length, including parity symbols
  int data_symbols = 0;
  int correctable_symbols = 0;
  int interleave = 1;  ///< the number of codewords that are symbol-interleaved on the wire
  Time latency{};
};

enum class PacketKind : std::uint8_t { read_request, read_response, write, write_ack };

/// The protocol-independent attributes that determine the length of a packet.
struct PacketShape {
  PacketKind kind = PacketKind::write;
  std::int32_t payload = 0;  ///< payload bytes; zero for read requests and write acks
  bool address_extension = false;
  bool byte_enables = false;
  bool merged = false;  ///< the packet is part of a stream that a NIC coalesces into larger packets
};

/// The parameters of one link generation. Rates are per direction.
struct Protocol {
  std::string name;
  LinkRole role = LinkRole::fabric;

  int lanes = 0;
  std::int64_t lane_bits_per_second = 0;
  Ratio coding;  ///< the fraction of wire bits left after line coding, FEC and framing overhead
  int flit_bytes = 0;
  Time latency{};  ///< the default one-way latency of a link
  double ber = 0;  ///< the raw bit error rate, before FEC
  std::optional<FecSpec> fec;

  /// Header sizes include any trailer, and are rounded up to a multiple of `flit_bytes`.
  int request_header_bytes = 0;
  int write_header_bytes = 0;
  int response_header_bytes = 0;
  int payload_bytes_per_header = 0;  ///< the header repetition interval; 0 disables repetition
  int address_extension_bytes = 0;
  int byte_enable_bytes = 0;
  int byte_enable_max_payload = 0;
  int max_payload = 0;
  bool posted_writes = true;       ///< if false, every write requires a response
  bool can_merge_packets = false;  ///< enables `PacketShape::merged`

  int receive_buffer_flits = 0;  ///< receive buffer capacity per virtual channel
  int replay_buffer_flits = 0;

  CrcSpan crc_span = CrcSpan::next_header;
  CrcSpec crc;
  int frame_flits = 0;  ///< `CrcSpan::frame` only
  int control_flits =
      0;  ///< `CrcSpan::packet` only: sent after every `packets_per_control_flit` packets
  int packets_per_control_flit = 0;
  bool has_naks = false;  ///< if true, a CRC error causes a nak; if false, only a replay timeout
  Time timeout_margin{};  ///< the replay timeout minus the worst-case error-free ack latency
  int retry_limit = 0;    ///< the maximum number of consecutive replays before the link fails

  int get_flit_bits() const { return flit_bytes * 8; }
  /// The exact serialization time of one flit, in picoseconds.
  Ratio get_flit_period() const;
  /// The flit bandwidth: net of `coding`, but including packet overhead.
  double get_bytes_per_second() const;
  /// The length on the wire of a packet with `shape`.
  int count_flits(const PacketShape& shape) const;
  /// `count_flits(shape)` plus the amortized control flits per packet.
  double get_mean_flits(const PacketShape& shape) const;
  /// The length of the longest packet of any kind.
  int get_max_packet_flits() const;
};

}  // namespace flitwise
