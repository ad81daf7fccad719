#include <gmock/gmock.h>

#include <format>
#include <string>
#include <vector>

#include "flitwise/config/value.hpp"
#include "support/input_errors.hpp"

namespace flitwise {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string get_yaml_error(const std::string& yaml) {
  return get_input_error([&] { Value::parse(yaml, "a.yaml"); });
}

TEST(Yaml, ErrorsIncludeLocationKeyPathAndRemedy) {
  const Value file = Value::parse("links:\n  - {rate: 50, cuont: 1}\nseed:\n\nlast: 1", "a.yaml");
  const Value link = file.at("links").items().front();
  EXPECT_EQ(get_input_error([&] { link.at("rate").rate(); }),
            "a.yaml:2:12: links.0.rate: \"50\" requires a unit, such as 50 GB/s or 20 Gb/s");
  EXPECT_EQ(get_input_error([&] { link.allow({"rate", "count"}); }),
            "a.yaml:2:16: links.0: unknown key \"cuont\"; did you mean \"count\"?");
  EXPECT_EQ(get_input_error([&] { link.at("between"); }),
            "a.yaml:2:5: links.0: the required key \"between\" is missing");
  EXPECT_EQ(get_input_error([&] { file.at("seed").integer(0, 9); }),
            "a.yaml:3:1: seed: expected a scalar, but the value is empty");
}

TEST(Yaml, EncodingAndFormattingVariantsParseIdentically) {
  const std::string canonical = "size: 64\nops: [read]\n";
  std::string utf16 = "\xFF\xFE";
  for (const char c : canonical) utf16 += {c, '\0'};
  for (const std::string& variant :
       {canonical, utf16, "\xEF\xBB\xBF" + canonical, "# title\n---\n\n" + canonical + "---\n",
        std::string("size: 64\r\nops:\r\n- read\r\n"), std::string("SIZE: '64'\nOps: Read")}) {
    const Value file = Value::parse(variant).allow({"size", "ops"});
    EXPECT_EQ(file.at("size").size(), 64) << variant;
    EXPECT_EQ(file.at("ops").items().at(0).keyword({"write", "read"}), 1) << variant;
  }
}

TEST(Yaml, MergeKeyAddsOnlyAbsentKeys) {
  const Value file = Value::parse("a: &a {x: 1, y: 2}\nb: {y: 3, <<: [*a, {x: 4, z: 5}]}");
  EXPECT_EQ(file.at("b").to_yaml(), "y: 3\nx: 1\nz: 5\n");
}

TEST(Yaml, RejectsDuplicateKeysSecondDocumentAndNonScalarKeys) {
  EXPECT_THAT(get_yaml_error("seed: 1\nSeed: 2"), StartsWith("a.yaml:2:1: duplicate key"));
  EXPECT_THAT(get_yaml_error("a: 1\n---\nb: 2"), HasSubstr("second YAML document"));
  EXPECT_THAT(get_yaml_error("[1, 2]: 3"), HasSubstr("a key must be"));
}

TEST(Yaml, CommonSyntaxErrorsHaveSpecificRemedies) {
  EXPECT_THAT(get_yaml_error("a: 1\nb: {name: gpu[0-7], gpu: p100}"),
              HasSubstr("quotes: \"gpu[0-7]\""));
  EXPECT_THAT(get_yaml_error("between: [cpu0, gpu[0-3]]"), HasSubstr("quotes: \"gpu[0-3]\""));
  EXPECT_THAT(get_yaml_error("a:\n\tb: 1"), HasSubstr("not tabs"));
  EXPECT_THAT(get_yaml_error("```yaml\na: 1\n```"), HasSubstr("Markdown fence"));
  EXPECT_THAT(get_yaml_error("a: 1\nb:\u00a02\nc: 3"), HasSubstr("line 2 has a no-break space"));
  EXPECT_THAT(get_input_error([] { Value::of_text("1\u00a0MiB").size(); }),
              HasSubstr("1<no-break space>MiB"));
  EXPECT_THAT(get_input_error([] { Value::parse("{size:1}").allow({"size"}); }),
              HasSubstr("space after the colon"));
}

TEST(Yaml, SuggestionListsAllNamesOnEditDistanceTie) {
  const std::vector<std::string> gpu_names{"gpu0", "gpu1", "gpu2"};
  EXPECT_EQ(format_suggestion("gpu3", gpu_names), "; choose from gpu0, gpu1, gpu2");
  EXPECT_EQ(format_suggestion("gup1", gpu_names), "; did you mean \"gpu1\"?");
}

TEST(Yaml, RejectsInputExceedingSizeOrDepthLimits) {
  // Each level doubles the expanded size, to 2^39 values in total.
  std::string nested_aliases = "a0: &a0 x\n";
  for (int i = 1; i < 40; ++i)
    nested_aliases += std::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  EXPECT_THAT(get_yaml_error(nested_aliases), HasSubstr("after alias expansion"));
  EXPECT_THAT(get_yaml_error("&a [*a]"), HasSubstr("recursive alias"));
  EXPECT_THAT(get_yaml_error(std::string(5000, '[')), HasSubstr("nesting depth exceeds 64"));
  EXPECT_THAT(get_yaml_error(std::string(65, '[') + std::string(65, ']')),
              HasSubstr("nesting depth exceeds 64"));
  EXPECT_THAT(get_yaml_error('[' + std::string(1 << 20, ',') + ']'), HasSubstr("500000 values"));
  EXPECT_THAT(get_yaml_error(","), HasSubstr("invalid YAML"));
}

TEST(Yaml, DescendantsInheritProvenanceUnlessOverridden) {
  const Value file = Value::parse("a: {published: {b: [1], c: {assumed: 2}}, source: S}\nd: 3");
  const Provenance inherited = file.at("a").at("b").items().front().provenance();
  EXPECT_EQ(inherited.kind, Provenance::Kind::published);
  EXPECT_EQ(inherited.source, "S");
  EXPECT_EQ(file.at("a").at("c").provenance().kind, Provenance::Kind::assumed);
  EXPECT_EQ(file.at("d").provenance().kind, Provenance::Kind::user);
}

TEST(Yaml, ScalarsRoundTripThroughEmitter) {
  for (const std::string text : {"gpu[0-7]", "a: b", "null", "", "# no", "two\nlines", "né, *x"}) {
    const Value file = Value::of_map({{"key", Value::of_list({Value::of_text(text)})}});
    EXPECT_EQ(Value::parse(file.to_yaml()).at("key").items().at(0).text(), text);
  }
}

}  // namespace
}  // namespace flitwise
