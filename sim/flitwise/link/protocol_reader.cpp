#include "flitwise/link/protocol_reader.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <format>

#include "flitwise/config/text.hpp"

namespace flitwise {
namespace {

int read_bounded_size(const Value& value, Bytes min_bytes, Bytes max_bytes) {
  const Bytes size = value.size();
  if (size < min_bytes || size > max_bytes) {
    value.fail(std::format("{} must be between {} and {}", quote_text(value.text()),
                           format_size(min_bytes), format_size(max_bytes)));
  }
  return static_cast<int>(size);
}

int read_size_in_flits(const Value& value, const Protocol& protocol, Bytes max_bytes) {
  const int size = read_bounded_size(value, protocol.flit_bytes, max_bytes);
  if (size % protocol.flit_bytes != 0) {
    value.fail(std::format("{} B must be a multiple of the `flit` size of {} B", size,
                           protocol.flit_bytes));
  }
  return size / protocol.flit_bytes;
}

FecSpec read_fec_spec(const Value& fec) {
  fec.allow({"symbol_bits", "symbols", "data_symbols", "correctable", "interleave", "latency"});
  FecSpec spec;
  spec.symbol_bits = fec.at("symbol_bits").integer(1, 16);
  spec.symbols = fec.at("symbols").integer(2, 8192);
  spec.data_symbols = fec.at("data_symbols").integer(1, spec.symbols - 1);
  spec.correctable_symbols = fec.at("correctable").integer(0, spec.symbols - spec.data_symbols);
  if (const auto interleave = fec.find("interleave")) spec.interleave = interleave->integer(1, 16);
  if (const auto latency = fec.find("latency")) spec.latency = latency->time();
  return spec;
}

void read_physical_layer(const Value& definition, Protocol& protocol) {
  protocol.lanes = definition.at("lanes").integer(1, 256);
  const Value lane_rate = definition.at("lane_rate");
  protocol.lane_bits_per_second = lane_rate.rate().bits_per_second;
  if (protocol.lane_bits_per_second < 1'000'000) {
    lane_rate.fail(quote_text(lane_rate.text()) + " must be at least 1 Mb/s");
  }
  if (const auto coding = definition.find("coding")) {
    protocol.coding = coding->ratio();
    if (protocol.coding.to_double() < 0.01 || protocol.coding.to_double() > 1) {
      coding->fail(quote_text(coding->text()) + " must be between 0.01 and 1, such as 128/130");
    }
  }
  protocol.flit_bytes = read_bounded_size(definition.at("flit"), 1, 1024);
  if (protocol.flit_bytes / protocol.get_bytes_per_second() < 2e-12) {
    lane_rate.fail(
        std::format("{} on {} lanes gives a flit period below the minimum of 2 ps; reduce "
                    "`lane_rate` or increase `flit` ({} B)",
                    quote_text(lane_rate.text()), protocol.lanes, protocol.flit_bytes));
  }
  protocol.latency = definition.at("latency").time();
  protocol.ber = definition.at("ber").number(0, 0.5);
  if (const auto fec = definition.find("fec")) protocol.fec = read_fec_spec(*fec);
}

void read_packet_format(const Value& packet, Protocol& protocol) {
  packet.allow({"request_header", "write_header", "response_header", "address_extension",
                "byte_enables", "byte_enable_max_payload", "max_payload", "posted_writes", "merges",
                "header_every"});
  protocol.request_header_bytes = read_bounded_size(packet.at("request_header"), 1, 1024);
  protocol.write_header_bytes = read_bounded_size(packet.at("write_header"), 1, 1024);
  protocol.response_header_bytes = read_bounded_size(packet.at("response_header"), 1, 1024);
  protocol.max_payload = read_bounded_size(packet.at("max_payload"), 1, 16384);
  protocol.byte_enable_max_payload = protocol.max_payload;
  if (const auto size = packet.find("header_every")) {
    protocol.payload_bytes_per_header = read_bounded_size(*size, protocol.flit_bytes, 16384);
  }
  if (const auto size = packet.find("address_extension")) {
    protocol.address_extension_bytes = read_bounded_size(*size, 0, 1024);
  }
  if (const auto size = packet.find("byte_enables")) {
    protocol.byte_enable_bytes = read_bounded_size(*size, 0, 1024);
  }
  if (const auto size = packet.find("byte_enable_max_payload")) {
    protocol.byte_enable_max_payload =
        std::min(protocol.max_payload, read_bounded_size(*size, 1, 16384));
  }
  if (const auto posted = packet.find("posted_writes")) protocol.posted_writes = posted->boolean();
  if (const auto merges = packet.find("merges")) protocol.can_merge_packets = merges->boolean();
}

int read_buffer_flits(const Value& size, const Protocol& protocol) {
  const int buffer_flits = read_bounded_size(size, 0, Bytes{1} << 28) / protocol.flit_bytes;
  if (buffer_flits < protocol.get_max_packet_flits()) {
    size.fail(std::format("{} is smaller than the maximum packet size; use at least {} B",
                          quote_text(size.text()),
                          protocol.get_max_packet_flits() * protocol.flit_bytes));
  }
  return buffer_flits;
}

void read_crc_and_replay(const Value& definition, Protocol& protocol) {
  const Value crc = definition.at("crc").allow({"span", "polynomial", "frame"});
  protocol.crc_span = crc.at("span").choice<CrcSpan>({{"next-header", CrcSpan::next_header},
                                                      {"packet", CrcSpan::packet},
                                                      {"frame", CrcSpan::frame}});
  const Value polynomial = crc.at("polynomial");
  protocol.crc.polynomial = polynomial.integer(3, (std::int64_t{1} << 33) - 1);
  protocol.crc.width = std::bit_width(protocol.crc.polynomial) - 1;
  if (protocol.crc.polynomial % 2 == 0) {
    polynomial.fail(std::format(
        "{:#x} has no x^0 term; include the highest-order and x^0 terms, such as 0x107 for CRC-8",
        protocol.crc.polynomial));
  }
  if (protocol.crc.width > protocol.get_flit_bits()) {
    polynomial.fail(
        std::format("the CRC width of {} bits exceeds the flit width of {} bits; use a polynomial "
                    "of lower degree or increase `flit`",
                    protocol.crc.width, protocol.get_flit_bits()));
  }
  if (protocol.crc_span == CrcSpan::frame) {
    protocol.frame_flits = read_size_in_flits(crc.at("frame"), protocol, 16384);
  }
  if (protocol.crc_span == CrcSpan::packet) {
    const Value control = definition.at("control").allow({"size", "every"});
    protocol.control_flits = read_size_in_flits(control.at("size"), protocol, 1024);
    protocol.packets_per_control_flit = control.at("every").integer(1, 256);
  }
  const Value replay = definition.at("replay").allow({"naks", "timeout_margin", "retry_limit"});
  protocol.has_naks = replay.at("naks").boolean();
  protocol.timeout_margin = replay.at("timeout_margin").time();
  protocol.retry_limit = replay.at("retry_limit").integer(1, 100'000);
}

}  // namespace

Protocol read_protocol(const Value& definition) {
  definition.allow({"name", "description", "role", "lanes", "lane_rate", "coding", "flit",
                    "latency", "ber", "fec", "packet", "buffers", "crc", "control", "replay",
                    "software"});
  Protocol protocol;
  const auto name = definition.find("name");
  protocol.name = name ? name->text() : "custom";
  if (const auto role = definition.find("role")) {
    protocol.role = role->choice<LinkRole>({{"fabric", LinkRole::fabric},
                                            {"host", LinkRole::host},
                                            {"socket", LinkRole::socket},
                                            {"network", LinkRole::network}});
  }
  read_physical_layer(definition, protocol);
  read_packet_format(definition.at("packet"), protocol);
  const Value buffers = definition.at("buffers").allow({"receive", "replay"});
  protocol.receive_buffer_flits = read_buffer_flits(buffers.at("receive"), protocol);
  protocol.replay_buffer_flits = read_buffer_flits(buffers.at("replay"), protocol);
  read_crc_and_replay(definition, protocol);
  return protocol;
}

}  // namespace flitwise
