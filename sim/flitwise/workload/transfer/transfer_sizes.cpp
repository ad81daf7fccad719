#include "flitwise/workload/transfer/transfer_sizes.hpp"

#include <format>

namespace flitwise {

Bytes read_transfer_size(const Value& spec) {
  const Value size = spec.at("size");
  if (size.size() == 0) size.fail("must be at least 1 B, but is 0 B");
  return size.size();
}

int read_packet_payload(const Value& spec, int max_payload) {
  const auto payload = spec.find("payload");
  if (!payload) return max_payload;
  const Bytes bytes = payload->size();
  if (bytes < 1 || bytes > max_payload) {
    payload->fail(
        std::format("{} is out of range; this packet type supports 1 B to {} on this path",
                    format_size(bytes), format_size(max_payload)));
  }
  return static_cast<int>(bytes);
}

}  // namespace flitwise
