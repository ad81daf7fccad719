#pragma once

#include <cstdint>
#include <span>

#include "flitwise/link/protocol.hpp"

namespace flitwise {

/// The remainder of `bytes` * x^`crc.width` modulo `crc.polynomial`: most significant bit first,
/// with an initial value of zero and no reflection.
std::uint64_t compute_crc(const CrcSpec& crc, std::span<const std::uint8_t> bytes);

/// True if a CRC span with the error pattern `flips` passes the check, which includes an empty
/// `flips`. The bit indices are in CRC order, with the check bits last.
bool is_undetected_by_crc(const CrcSpec& crc, std::span<const std::int64_t> flips);

}  // namespace flitwise
