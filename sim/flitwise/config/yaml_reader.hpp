#pragma once

#include <string>
#include <string_view>

#include "flitwise/config/value.hpp"

namespace flitwise {

/// Like `Value::parse`, for `yaml` that does not come from a file, such as an option's argument.
/// Errors name `source_name` without a line and column, and file paths are relative to the working
/// directory.
Value parse_inline_yaml(std::string_view yaml, const std::string& source_name);

}  // namespace flitwise
