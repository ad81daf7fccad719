#include <gmock/gmock.h>

#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/config/input_error.hpp"
#include "flitwise/report/writers/writers.hpp"

namespace flitwise {
namespace {

using testing::HasSubstr;
using testing::Not;

Document make_document(Table table) { return {.tables = {std::move(table)}}; }

TEST(CellFormat, UsesColumnNotation) {
  EXPECT_EQ(format_cell(1234567, {}), "1,234,567");
  EXPECT_EQ(format_cell(-123456.789, {}), "-123,456.79");
  EXPECT_EQ(format_cell(999, {}), "999");
  EXPECT_EQ(format_cell(16.0 / 17, make_percent_column("", "")), "94.1%");
  EXPECT_EQ(format_cell(64 << 20, make_size_column("", "")), "64 MiB");
  EXPECT_EQ(format_cell(3.14159e-12, make_significant_column("", "")), "3.14e-12");
  EXPECT_EQ(format_cell(Time{2'500'000}, {}), "2.5 us");
  EXPECT_EQ(format_cell(std::vector{1, 2}, {}), "1, 2");
  EXPECT_EQ(format_cell(std::optional<double>{}, {}), "-");
  EXPECT_EQ(format_cell(std::nan(""), {}), "-");
}

TEST(TextWriter, AlignsTextLeftAndNumbersRight) {
  const Table table{.title = "Rates",
                    .columns = {{"", "name"}, {"", "rate", "GB/s", 1}, {"", "empty"}, {"hidden"}},
                    .rows = {{"ne\u0301", 2.0, Cell(), 1}, {"longer", 100.0, Cell(), 1}}};
  EXPECT_EQ(format_text(make_document(table)),
            "Rates\n"
            "  name     rate\n"
            "           GB/s\n"
            "  ------  -----\n"
            "  ne\u0301        2.0\n"
            "  longer  100.0\n");
}

TEST(TextWriter, ReportsOmittedRowCountAndFailure) {
  Document document = make_document({"rows", "Rows", {{"n", "n"}}, {{11}, {22}, {33}}, "", 1});
  document.failure = "link down";
  EXPECT_THAT(format_text(document), HasSubstr("2 more rows"));
  EXPECT_THAT(format_text(document), Not(HasSubstr("22")));
  EXPECT_THAT(format_text(document), HasSubstr("Did not finish: link down"));
  EXPECT_EQ(document.get_exit_status(), 3);
}

TEST(JsonWriter, NestsDottedKeysAndOmitsEmptySparseCells) {
  Document document = make_document(
      {.key = "ops",
       .columns = {{"end_ns"}, {.key = "latency_ns.p99", .is_sparse = true}, {"", "x"}},
       .rows = {{Time{1500}, 0.1, 1}, {Cell(), Cell(), 1}}});
  document.add_field({"totals.a"}, 1);
  document.add_field({"ratio"}, std::nan(""));
  document.add_field({"totals.b"}, std::vector<std::string>{"q\"\n"});
  EXPECT_EQ(format_json(document), R"({
  "totals": {"a": 1, "b": ["q\"\n"]},
  "ratio": null,
  "ops": [
    {"end_ns": 1.5, "latency_ns": {"p99": 0.1}},
    {"end_ns": null}
  ],
  "notes": []
}
)");
}

TEST(JsonWriter, DottedKeyIsNotNestedIfItsPrefixIsAColumnKey) {
  const Table table{"rows", "", {{"topology.size"}, {"topology"}}, {{8, "ring"}}};
  EXPECT_THAT(format_json(make_document(table)),
              HasSubstr(R"({"topology.size": 8, "topology": "ring"})"));
}

TEST(CsvWriter, QuotesTextAndEscapesFormulasButNotNegativeNumbers) {
  const Table table{"rows",
                    "",
                    {{"a"}, {"b"}, {"", "display only"}},
                    {{"a\"b,c", -1.5, 0}, {"=1+1", Cell(), 0}, {" @x", "-x;=y", 0}}};
  EXPECT_EQ(format_csv(table), "a,b\n\"a\"\"b,c\",-1.5\n'=1+1,\n' @x,\"'-x;=y\"\n");
}

TEST(CsvWriter, SelectsTableByKey) {
  Document document{.tables = {{"", "Display only"}, {"ops", "", {{"a"}}}, {"links", "", {{"b"}}}}};
  document.add_field({"seed"}, 7);
  EXPECT_EQ(format_csv(document), "a\n");
  EXPECT_EQ(format_csv(document, "links"), "b\n");
  EXPECT_EQ(format_csv(document, "summary"), "seed\n7\n");
  EXPECT_THAT([&] { format_csv(document, "link"); },
              testing::ThrowsMessage<InputError>(HasSubstr("did you mean \"links\"")));
}

TEST(HtmlWriter, EscapesMarkupInAllStrings) {
  const std::string name = "<i>\"&";
  Document document{
      .title = name,
      .tables = {{name, name, {{name, name, name}}, {{name}}, name}},
      .notes = {name},
      .failure = name,
      .verbatim_text = name,
      .charts = {{name, XyPlot{{name, name}, {name, name}, {{name, {{.label = name}}}}}, name},
                 {name, BarPlot{{name}, {name}, {{name, {1}}}}},
                 {name, HeatMap{name, name, {name}, {name}, {name}, {1}}},
                 {name, Timeline{{{name, {{name, name, Time{}, Time{9}}}}}}}},
      .inputs = {{name, Value::of_map({{name, Value::of_text(name)}})}}};
  document.add_field({name, name, name}, name);
  const std::string html = format_html(document, name, name);
  EXPECT_THAT(html, Not(HasSubstr("<i>")));
  EXPECT_THAT(html, HasSubstr("&#60;i&#62;&#34;&#38;"));
}

TEST(HtmlWriter, ListsEachParameterWithItsProvenance) {
  const Document document{
      .inputs = {{"Link", Value::parse("{lanes: {published: 8, source: a paper}, seed: 3}")}}};
  EXPECT_THAT(format_html(document, "", ""), HasSubstr("<td>lanes<td>8<td>published<td>a paper"));
  EXPECT_THAT(format_html(document, "", ""), HasSubstr("<td>seed<td>3<td>set by the input"));
}

}  // namespace
}  // namespace flitwise
