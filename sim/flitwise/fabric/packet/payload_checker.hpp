#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "flitwise/fabric/packet/packet.hpp"
#include "flitwise/link/crc/bit_transmission.hpp"

namespace flitwise {

/// Bit fidelity: stores the payload of every packet and verifies intact, exactly-once delivery.
/// A job's data is a hash of the byte offset, so the expected bytes are recomputed on delivery.
class PayloadChecker {
 public:
  /// Starts the byte stream of `job`. `serial_number` seeds the data, so that jobs differ.
  void open_stream(JobId job, std::uint64_t serial_number);
  /// Assigns the next byte range of the job's stream to a new packet.
  void assign_range(PacketId id, const Packet& packet);
  /// Assigns the range of `first_id`, from offset `first_bytes` on, to `second_id`.
  void split_range(PacketId first_id, int first_bytes, PacketId second_id);
  /// Fills the packet's payload with the source data of its range.
  void load_payload(PacketId id, const Packet& packet);

  /// Returns the send and receive buffers for one link traversal. Valid until the next call.
  PayloadView make_payload_view(PacketId id, const Packet& packet, const Protocol& protocol,
                                Slot start_slot);
  /// Replaces the packet's payload with the receive buffer of the last `make_payload_view`.
  void commit_received_payload(PacketId id, const Packet& packet);

  /// Records the delivery and returns true if the payload equals the source data. Throws
  /// `std::logic_error` on a duplicate delivery.
  bool verify_delivery(PacketId id, const Packet& packet);
  /// Throws `std::logic_error` unless every assigned byte of `job` has been delivered.
  void verify_stream_complete(JobId job) const;

 private:
  struct ByteStream {
    std::uint64_t seed = 0;
    Bytes assigned_bytes = 0;
    Bytes contiguous_bytes = 0;                  ///< length of the delivered prefix
    std::map<Bytes, Bytes> out_of_order_ranges;  ///< start offset to end offset
  };
  struct Payload {
    Bytes offset = 0;
    std::vector<std::uint8_t> bytes;
  };

  Payload& get_payload(PacketId id);
  void generate_source_data(std::vector<std::uint8_t>& bytes, const Packet& packet,
                            Bytes offset) const;

  std::vector<ByteStream> streams_;  ///< indexed by `JobId`
  std::vector<Payload> payloads_;    ///< indexed by `PacketId`
  std::vector<std::uint8_t> scratch_buffer_;
};

}  // namespace flitwise
