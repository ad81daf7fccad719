#pragma once

#include <string>

#include "flitwise/report/document.hpp"

namespace flitwise {

/// Renders `document` as aligned plain-text tables for a terminal.
std::string format_text(const Document& document);

/// Renders one JSON object that contains each field and table with a key, "notes", and "failure" if
/// `document.failure` is not empty.
std::string format_json(const Document& document);

/// Renders the columns of `table` that have a key. Text that a spreadsheet program would evaluate
/// as a formula is prefixed with `'`.
std::string format_csv(const Table& table);
/// Renders the table whose key is `table_key`, or the first table with a key if `table_key` is
/// empty. The fields count as a final table, "summary". Throws InputError for an unknown key.
std::string format_csv(const Document& document, const std::string& table_key = "");

/// Renders a self-contained HTML page with the fields, charts, tables and input parameters. Its
/// header records the program's `version` and the `command_line`.
std::string format_html(const Document& document, const std::string& version,
                        const std::string& command_line);

}  // namespace flitwise
