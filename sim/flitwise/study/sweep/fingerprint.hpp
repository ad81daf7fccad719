#pragma once

#include <string>
#include <string_view>

#include "flitwise/study/sweep/study.hpp"

namespace flitwise {

/// Returns the CRC-64/XZ of `data` as 16 hexadecimal digits.
std::string compute_sweep_checksum(std::string_view data);

/// Returns a checksum that identifies `study` by its values and the values of every file that it
/// references. Comments, formatting and built-in files are excluded. Output directories store the
/// fingerprint, so it must be identical in all releases that read format 1 (see docs/studies.md).
std::string compute_study_fingerprint(const Study& study);

}  // namespace flitwise
