#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "flitwise/report/writers/display_table.hpp"
#include "flitwise/report/writers/plain_text.hpp"
#include "flitwise/report/writers/text_table.hpp"
#include "flitwise/report/writers/writers.hpp"

namespace flitwise {
namespace {

std::string format_text_fields(const std::vector<DisplayField>& fields) {
  std::size_t title_width = 0;
  for (const DisplayField& field : fields) {
    title_width = std::max(title_width, compute_display_width(field.title));
  }
  std::string text;
  for (const DisplayField& field : fields) {
    text += wrap_text("  " + pad_text(field.title, title_width + 2), field.value);
  }
  return text;
}

std::string format_text_failure(const std::string& failure) {
  std::string text;
  for (const std::string& line : split_text_lines(escape_unprintable_except_newlines(failure))) {
    text += wrap_text(text.empty() ? "Did not finish: " : "  ", line);
  }
  return text;
}

}  // namespace

std::string format_text(const Document& document) {
  std::string text;
  const auto append_paragraph = [&](const std::string& paragraph) {
    text += (text.empty() || paragraph.empty() ? "" : "\n") + paragraph;
  };
  const std::string title = document.title.empty() ? "" : escape_unprintable(document.title) + "\n";
  append_paragraph(title + format_text_fields(make_display_fields(document)));
  for (const DisplayTable& table : make_display_tables(document)) {
    append_paragraph(format_text_table(table));
  }
  std::string notes;
  for (const std::string& note : document.notes) {
    notes += wrap_text("Note: ", escape_unprintable(note));
  }
  append_paragraph(notes);
  append_paragraph(format_text_failure(document.failure));
  return text;
}

}  // namespace flitwise
