#pragma once

#include <optional>
#include <string_view>

namespace flitwise {

struct Utf8Sequence {
  std::string_view bytes;              ///< 1 to 4 bytes
  std::optional<char32_t> code_point;  ///< empty if `bytes` is ill-formed
};

/// Decodes the first sequence of `text`, which must not be empty. For ill-formed input, `bytes` is
/// the maximal subpart (Unicode Standard, section 3.9): the longest prefix of a well-formed
/// sequence, or else one byte.
Utf8Sequence decode_utf8_sequence(std::string_view text);

}  // namespace flitwise
