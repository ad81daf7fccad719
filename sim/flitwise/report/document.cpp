#include "flitwise/report/document.hpp"

#include <algorithm>

namespace flitwise {

void Table::visit_rows(const RowVisitor& visitor) const {
  if (row_generator) return row_generator(visitor);
  std::ranges::for_each(rows, visitor);
}

void Document::add_seed(std::uint64_t seed) {
  add_field({"seed"}, seed);
  add_field({"", "seed"}, std::to_string(seed));
}

Table Document::make_summary_table() const {
  Table table{.key = "summary"};
  std::vector<Cell>& row = table.rows.emplace_back();
  for (const Field& field : fields) {
    table.columns.push_back(field.column);
    row.push_back(field.cell);
  }
  return table;
}

}  // namespace flitwise
