#pragma once

#include <string>

#include "flitwise/config/input_error.hpp"

namespace flitwise {

/// The message of the InputError that `action` throws, or "no error".
template <typename Callable>
std::string get_input_error(const Callable& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace flitwise
