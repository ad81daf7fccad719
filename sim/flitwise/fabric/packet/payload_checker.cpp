#include "flitwise/fabric/packet/payload_checker.hpp"

#include <format>
#include <stdexcept>

#include "flitwise/core/random_stream.hpp"

namespace flitwise {
namespace {

bool has_stored_payload(const Packet& packet) {
  return packet.has_data() && !packet.has_flag(Packet::poisoned);
}

}  // namespace

void PayloadChecker::open_stream(JobId job, std::uint64_t serial_number) {
  if (job >= streams_.size()) streams_.resize(job + 1);
  streams_[job] = {.seed = RandomStream::hash_bits(serial_number + 1)};
}

PayloadChecker::Payload& PayloadChecker::get_payload(PacketId id) {
  if (id >= payloads_.size()) payloads_.resize(id + 1);
  return payloads_[id];
}

[[gnu::noinline]] void PayloadChecker::assign_range(PacketId id, const Packet& packet) {
  ByteStream& stream = streams_[packet.job];
  get_payload(id).offset = stream.assigned_bytes;
  stream.assigned_bytes += packet.payload_bytes;
}

void PayloadChecker::split_range(PacketId first_id, int first_bytes, PacketId second_id) {
  const Bytes offset = get_payload(first_id).offset + first_bytes;
  get_payload(second_id).offset = offset;
}

void PayloadChecker::generate_source_data(std::vector<std::uint8_t>& bytes, const Packet& packet,
                                          Bytes offset) const {
  bytes.resize(packet.payload_bytes);
  const std::uint64_t seed = streams_[packet.job].seed;
  std::uint64_t word = RandomStream::hash_bits(seed + offset / 8) >> (offset % 8 * 8);
  for (std::uint8_t& byte : bytes) {
    byte = static_cast<std::uint8_t>(word);
    word = ++offset % 8 == 0 ? RandomStream::hash_bits(seed + offset / 8) : word >> 8;
  }
}

[[gnu::noinline]] void PayloadChecker::load_payload(PacketId id, const Packet& packet) {
  Payload& payload = get_payload(id);
  generate_source_data(payload.bytes, packet, payload.offset);
}

[[gnu::noinline]] PayloadView PayloadChecker::make_payload_view(PacketId id, const Packet& packet,
                                                                const Protocol& protocol,
                                                                Slot start_slot) {
  if (!has_stored_payload(packet)) return {};
  scratch_buffer_.assign(packet.payload_bytes, 0);
  return {get_payload_start_bit(protocol, start_slot, packet.flit_count, packet.payload_bytes),
          get_payload(id).bytes, scratch_buffer_};
}

[[gnu::noinline]] void PayloadChecker::commit_received_payload(PacketId id, const Packet& packet) {
  if (has_stored_payload(packet)) get_payload(id).bytes.swap(scratch_buffer_);
}

[[gnu::noinline]] bool PayloadChecker::verify_delivery(PacketId id, const Packet& packet) {
  const Payload& payload = get_payload(id);
  ByteStream& stream = streams_[packet.job];
  std::map<Bytes, Bytes>& ranges = stream.out_of_order_ranges;
  if (payload.offset < stream.contiguous_bytes ||
      !ranges.emplace(payload.offset, payload.offset + packet.payload_bytes).second) {
    throw std::logic_error(std::format("duplicate delivery of {} B at offset {} of job {}",
                                       packet.payload_bytes, payload.offset, packet.job));
  }
  for (auto range = ranges.begin();
       range != ranges.end() && range->first == stream.contiguous_bytes;
       range = ranges.erase(range)) {
    stream.contiguous_bytes = range->second;
  }
  generate_source_data(scratch_buffer_, packet, payload.offset);
  return scratch_buffer_ == payload.bytes;
}

void PayloadChecker::verify_stream_complete(JobId job) const {
  const ByteStream& stream = streams_[job];
  if (stream.contiguous_bytes != stream.assigned_bytes || !stream.out_of_order_ranges.empty()) {
    throw std::logic_error(std::format(
        "job {} completed with {} B of {} B delivered contiguously and {} out-of-order ranges", job,
        stream.contiguous_bytes, stream.assigned_bytes, stream.out_of_order_ranges.size()));
  }
}

}  // namespace flitwise
