#pragma once

#include <string>

#include "flitwise/report/cell.hpp"

namespace flitwise {

/// Serializes `cell` as a JSON value. A number has the shortest representation that round-trips.
/// In a string, each maximal ill-formed UTF-8 subpart is replaced with U+FFFD.
std::string format_json_value(const Cell& cell);

}  // namespace flitwise
