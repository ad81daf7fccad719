#include "flitwise/report/writers/utf8.hpp"

#include <cstddef>

namespace flitwise {

Utf8Sequence decode_utf8_sequence(std::string_view text) {
  const auto lead_byte = static_cast<unsigned char>(text.front());
  if (lead_byte < 0x80) return {text.substr(0, 1), lead_byte};
  if (lead_byte < 0xc2 || lead_byte > 0xf4) return {text.substr(0, 1), std::nullopt};

  const std::size_t length = lead_byte < 0xe0 ? 2 : lead_byte < 0xf0 ? 3 : 4;
  // The range of the second byte excludes overlong encodings, surrogates and code points above
  // U+10FFFF (Unicode Standard, table 3-7).
  int min_byte = lead_byte == 0xe0 ? 0xa0 : lead_byte == 0xf0 ? 0x90 : 0x80;
  int max_byte = lead_byte == 0xed ? 0x9f : lead_byte == 0xf4 ? 0x8f : 0xbf;
  char32_t code_point = lead_byte & (0x7fU >> length);
  for (std::size_t index = 1; index < length; ++index) {
    if (index == text.size()) return {text, std::nullopt};
    const auto byte = static_cast<unsigned char>(text[index]);
    if (byte < min_byte || byte > max_byte) return {text.substr(0, index), std::nullopt};
    code_point = (code_point << 6) | (byte & 0x3fU);
    min_byte = 0x80;
    max_byte = 0xbf;
  }
  return {text.substr(0, length), code_point};
}

}  // namespace flitwise
