#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/config/value.hpp"
#include "flitwise/report/cell.hpp"
#include "flitwise/report/chart.hpp"

namespace flitwise {

struct Field {
  Column column;
  Cell cell;
};

/// Text and HTML output omit a table with no rows, and a column whose cells are all empty.
struct Table {
  std::string key;    ///< the key of the JSON array of rows; if empty, JSON and CSV omit the table
  std::string title;  ///< if empty, text and HTML omit the table
  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows;  ///< each row has one cell per column
  std::string caption;                  ///< printed below the table in text and HTML
  /// Text and HTML show at most this many rows, followed by the number of omitted rows.
  std::size_t max_displayed_rows = std::numeric_limits<std::size_t>::max();

  using RowVisitor = std::function<void(const std::vector<Cell>&)>;
  /// If set, generates the rows lazily and replaces `rows`. For long tables that have no `title`.
  std::function<void(const RowVisitor&)> row_generator;

  void visit_rows(const RowVisitor& visitor) const;
};

/// A resolved input. The HTML report lists each of its parameters with the provenance.
struct RecordedInput {
  std::string title;
  Value definition;
};

/// The format-independent result of a command, from which every output format is rendered.
/// Its strings are unescaped; each writer applies the escaping of its format.
struct Document {
  std::string title;
  std::vector<Field> fields;
  /// CSV output defaults to the first table that has a key, or else to the summary table.
  std::vector<Table> tables;
  std::vector<std::string> notes;  ///< complete sentences
  /// The reason why the simulation did not finish. If not empty, the exit status is 3.
  std::string failure;
  /// If set, this text (YAML or DOT) replaces the members above on standard output, in any format.
  std::optional<std::string> verbatim_text;

  std::vector<Chart> charts;          ///< rendered only as HTML and SVG
  std::vector<RecordedInput> inputs;  ///< rendered only as HTML
  /// True for the result of one shard. No report or chart is written for it, because the file
  /// could overwrite that of the complete result.
  bool is_partial = false;

  void add_field(Column column, Cell cell) {
    fields.push_back({std::move(column), std::move(cell)});
  }
  /// Adds the field "seed", which text and HTML show without thousands separators.
  void add_seed(std::uint64_t seed);
  /// Returns `fields` as a table with one row and the key "summary".
  Table make_summary_table() const;
  int get_exit_status() const { return failure.empty() ? 0 : 3; }
};

}  // namespace flitwise
