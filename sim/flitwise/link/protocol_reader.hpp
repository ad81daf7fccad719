#pragma once

#include "flitwise/config/value.hpp"
#include "flitwise/link/protocol.hpp"

namespace flitwise {

/// Parses and validates a resolved protocol `definition`. `read_copy_efficiency` reads
/// its `software` key.
Protocol read_protocol(const Value& definition);

}  // namespace flitwise
