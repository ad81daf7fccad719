#pragma once

#include <expected>

#include "flitwise/config/input_error.hpp"
#include "flitwise/config/value.hpp"

namespace flitwise {

/// The parsed form of an input section that only some operations need, such as a GPU's `compute`
/// map. An invalid section is an error only for a run that uses it.
template <typename Spec>
class OptionalSection {
 public:
  OptionalSection() = default;
  /// Stores the result of `read_spec(definition)`, or the InputError that it throws.
  OptionalSection(Spec (*read_spec)(const Value&), const Value& definition) {
    try {
      result_ = read_spec(definition);
    } catch (const InputError& error) {
      result_ = std::unexpected(error);
    }
  }

  /// Throws the stored InputError if the section is invalid.
  const Spec& get_spec() const {
    if (!result_) throw InputError(result_.error());
    return *result_;
  }

 private:
  std::expected<Spec, InputError> result_;
};

}  // namespace flitwise
