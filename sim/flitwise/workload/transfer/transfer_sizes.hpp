#pragma once

#include "flitwise/config/value.hpp"
#include "flitwise/core/units.hpp"

namespace flitwise {

/// Reads the required key `size` of `spec`, which must be at least 1 B.
Bytes read_transfer_size(const Value& spec);

/// Reads the key `payload` of `spec`, whose upper limit and default are `max_payload` bytes.
int read_packet_payload(const Value& spec, int max_payload);

}  // namespace flitwise
