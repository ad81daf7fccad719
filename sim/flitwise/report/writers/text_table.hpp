#pragma once

#include <string>

#include "flitwise/report/writers/display_table.hpp"

namespace flitwise {

/// Formats `table` in aligned columns. A table wider than `terminal_width` has its cells
/// word-wrapped. If it is still too wide, it is split into blocks of columns, each of which repeats
/// the leading columns that identify the rows.
std::string format_text_table(const DisplayTable& table);

}  // namespace flitwise
