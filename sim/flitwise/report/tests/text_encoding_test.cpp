#include <gtest/gtest.h>

#include <string>

#include "flitwise/report/writers/json_text.hpp"
#include "flitwise/report/writers/plain_text.hpp"
#include "flitwise/report/writers/utf8.hpp"

namespace flitwise {
namespace {

/// Returns `pattern` in double quotes, with U+FFFD substituted for each '?'.
std::string make_expected_json(const std::string& pattern) {
  std::string json = "\"";
  for (const char character : pattern) {
    json += character == '?' ? "\ufffd" : std::string(1, character);
  }
  return json + "\"";
}

TEST(Utf8Decoder, DecodesBoundaryCodePointsOfEachLength) {
  EXPECT_EQ(decode_utf8_sequence("\x7f").code_point, U'\x7f');
  EXPECT_EQ(decode_utf8_sequence("\xc2\x80").code_point, U'\x80');
  EXPECT_EQ(decode_utf8_sequence("\xdf\xbf").code_point, U'\x7ff');
  EXPECT_EQ(decode_utf8_sequence("\xe0\xa0\x80").code_point, U'\x800');
  EXPECT_EQ(decode_utf8_sequence("\xed\x9f\xbf").code_point, U'\xd7ff');
  EXPECT_EQ(decode_utf8_sequence("\xef\xbf\xbf").code_point, U'\xffff');
  EXPECT_EQ(decode_utf8_sequence("\xf0\x90\x80\x80").code_point, U'\x10000');
  EXPECT_EQ(decode_utf8_sequence("\xf4\x8f\xbf\xbf").code_point, U'\x10ffff');
  EXPECT_EQ(decode_utf8_sequence("\u65e5\u672c").bytes, "\u65e5");
}

TEST(JsonString, EscapesQuotesBackslashesAndControlCharacters) {
  EXPECT_EQ(format_json_value("\"\\\b\f\n\r\t"), R"("\"\\\b\f\n\r\t")");
  EXPECT_EQ(format_json_value(std::string("\0\x1b\x1f", 3)), R"("\u0000\u001b\u001f")");
  EXPECT_EQ(format_json_value(" /\x7f\u00e9\u2028\U0001f600"), "\" /\x7f\u00e9\u2028\U0001f600\"");
  EXPECT_EQ(format_json_value(""), R"("")");
}

// The first four cases are tables 3-8 to 3-11 of the Unicode Standard: overlong encodings,
// surrogates, other ill-formed sequences and truncated sequences.
TEST(JsonString, ReplacesEachMaximalIllFormedSubpart) {
  EXPECT_EQ(format_json_value("\xc0\xaf\xe0\x80\xbf\xf0\x81\x82\x41"),
            make_expected_json("????????A"));
  EXPECT_EQ(format_json_value("\xed\xa0\x80\xed\xbf\xbf\xed\xaf\x41"),
            make_expected_json("????????A"));
  EXPECT_EQ(format_json_value("\xf4\x91\x92\x93\xff\x41\x80\xbf\x42"),
            make_expected_json("?????A??B"));
  EXPECT_EQ(format_json_value("\xe1\x80\xe2\xf0\x91\x92\xf1\xbf\x41"), make_expected_json("????A"));
  EXPECT_EQ(format_json_value("A\xf0\x9f\x98"), make_expected_json("A?"));
  EXPECT_EQ(format_json_value("\xc3\""), make_expected_json("?\\\""));
}

TEST(PlainText, CombiningCharactersHaveWidthZeroAndWideCharactersWidthTwo) {
  EXPECT_EQ(compute_display_width("caf\u00e9"), 4);
  EXPECT_EQ(compute_display_width("cafe\u0301"), 4);
  EXPECT_EQ(compute_display_width("\u65e5\u672c"), 4);
  EXPECT_EQ(truncate_text("\u65e5\u672c\u8a9e", 4), "\u65e5…");
}

TEST(PlainText, EscapesControlCharactersAndIllFormedUtf8) {
  EXPECT_EQ(escape_unprintable("a\x1b[2J\n\xff"), R"(a\x1b[2J\x0a\xff)");
  EXPECT_EQ(escape_unprintable(std::string("a\0b", 3)), R"(a\x00b)");
  EXPECT_EQ(escape_unprintable("\xe2\x82z"), R"(\xe2\x82z)");
  EXPECT_EQ(escape_unprintable(std::string{'\xe2', '\x80', '\xae'}), R"(\xe2\x80\xae)");
  EXPECT_EQ(escape_unprintable_except_newlines("a\r\nb"), "a\\x0d\nb");
}

}  // namespace
}  // namespace flitwise
