#include <algorithm>
#include <array>
#include <cstddef>
#include <format>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/config/catalog.hpp"
#include "flitwise/report/charts/draw.hpp"
#include "flitwise/report/writers/display_table.hpp"
#include "flitwise/report/writers/page_assets.hpp"
#include "flitwise/report/writers/plain_text.hpp"
#include "flitwise/report/writers/writers.hpp"

namespace flitwise {
namespace {

std::string format_html_fields(const std::vector<DisplayField>& fields) {
  std::string html;
  for (const DisplayField& field : fields) {
    html += std::format("<div{}><dt>{}</dt><dd>{}</dd></div>\n",
                        compute_display_width(field.value) > 32 ? " class=long" : "",
                        escape_markup(field.title), escape_markup(field.value));
  }
  return "<dl>\n" + html + "</dl>\n";
}

std::string format_html_table(const DisplayTable& table) {
  const auto get_class_attribute = [](const DisplayTable::Heading& heading) {
    return heading.is_numeric ? " class=number" : "";
  };
  std::string html = "<table>\n<thead><tr>";
  for (const DisplayTable::Heading& heading : table.headings) {
    html += std::format("<th{}>{}<small>{}</small>", get_class_attribute(heading),
                        escape_markup(heading.title), escape_markup(heading.unit));
  }
  html += "\n<tbody>\n";
  for (const auto& row : table.rows) {
    html += "<tr>";
    for (const auto& [heading, cell] : std::views::zip(table.headings, row)) {
      html += std::format("<td{}>{}", get_class_attribute(heading), escape_markup(cell));
    }
    html += '\n';
  }
  html += "</table>\n";
  for (const std::string& footnote : table.footnotes) {
    html += "<p class=footnote>" + escape_markup(footnote) + "</p>\n";
  }
  return html;
}

/// Converts each pair of backticks in `note` to a <code> element.
std::string format_html_note(const std::string& note) {
  std::string html = escape_markup(note);
  for (std::size_t pair_count = std::ranges::count(html, '`') / 2; pair_count > 0; --pair_count) {
    for (const char* tag : {"<code>", "</code>"}) html.replace(html.find('`'), 1, tag);
  }
  return "<aside>" + html + "</aside>\n";
}

std::string format_html_charts(const std::vector<Chart>& charts) {
  std::string html;
  for (const auto& [chart, id] : std::views::zip(charts, make_chart_ids(charts))) {
    html += std::format("<figure id=\"{}\"><button>Save SVG</button>\n{}</figure>\n", id,
                        format_svg(chart, id));
  }
  return html;
}

std::string format_html_input(const RecordedInput& input) {
  // Indexed by Provenance::Kind.
  constexpr std::array kind_names{"set by the input", "published", "fitted", "assumed"};
  DisplayTable table{.headings = {{"parameter"}, {"value"}, {"provenance"}, {"source"}}};
  std::array<std::size_t, kind_names.size()> parameter_counts{};
  for (const auto& [path, value, provenance] : list_parameters(input.definition)) {
    const auto kind_index = std::to_underlying(provenance.kind);
    table.rows.push_back({path, value, kind_names.at(kind_index), provenance.source});
    ++parameter_counts.at(kind_index);
  }
  std::vector<std::string> count_labels;
  for (const auto& [count, kind_name] : std::views::zip(parameter_counts, kind_names)) {
    if (count > 0) count_labels.push_back(std::format("{} {}", count, kind_name));
  }
  return std::format(
      "<details><summary>{} <span class=footnote>{}</span></summary>\n{}</details>\n",
      escape_markup(input.title), format_cell(count_labels, {}), format_html_table(table));
}

}  // namespace

std::string format_html(const Document& document, const std::string& version,
                        const std::string& command_line) {
  std::string html = html_page_head;
  html += std::format(
      "<title>{0}</title>\n<header><h1>{0}</h1>\n<p>flitwise {1} · <code>{2}</code></p></header>\n",
      escape_markup(document.title), escape_markup(version), escape_markup(command_line));
  html += format_html_fields(make_display_fields(document));
  if (!document.failure.empty()) {
    html += "<aside class=failure><b>Did not finish:</b> " + escape_markup(document.failure) +
            "</aside>\n";
  }
  for (const std::string& note : document.notes) html += format_html_note(note);
  html += format_html_charts(filter_nonempty_charts(document.charts));
  for (const DisplayTable& table : make_display_tables(document)) {
    html += std::format("<section><h3>{}</h3>\n{}</section>\n", escape_markup(table.title),
                        format_html_table(table));
  }
  if (document.verbatim_text) html += "<pre>" + escape_markup(*document.verbatim_text) + "</pre>\n";
  if (!document.inputs.empty()) html += "<h2>Parameters</h2>\n";
  for (const RecordedInput& input : document.inputs) html += format_html_input(input);
  return html + html_page_script;
}

}  // namespace flitwise
