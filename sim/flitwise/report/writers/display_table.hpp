#pragma once

#include <string>
#include <vector>

#include "flitwise/report/document.hpp"

namespace flitwise {

/// A table formatted for text or HTML output. Unprintable characters in its strings are escaped.
struct DisplayTable {
  struct Heading {
    std::string title;
    std::string unit;
    bool is_numeric = false;
  };
  std::string title;
  std::vector<Heading> headings;
  std::vector<std::vector<std::string>> rows;
  std::vector<std::string> footnotes;
};

/// Formats the tables of `document` that have a title and at least one row.
std::vector<DisplayTable> make_display_tables(const Document& document);

struct DisplayField {
  std::string title;
  std::string value;  ///< formatted value, including the unit
};

/// Formats the fields of `document` that have a title and a non-empty cell.
std::vector<DisplayField> make_display_fields(const Document& document);

}  // namespace flitwise
