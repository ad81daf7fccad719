#pragma once

#include <string>

#include "flitwise/report/document.hpp"

namespace flitwise {

/// Adds the field "mean_time_to_corruption_s", the inverse of `undetected_per_second`. Text and
/// HTML show it in seconds or years, followed by `unit_suffix`.
void add_corruption_time_field(Document& document, double undetected_per_second,
                               const std::string& unit_suffix = "");

}  // namespace flitwise
