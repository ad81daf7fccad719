#include "flitwise/topology/import/device_matrix.hpp"

#include <format>
#include <utility>

#include "flitwise/config/input_error.hpp"
#include "flitwise/config/text.hpp"
#include "flitwise/topology/import/discovered_topology.hpp"

namespace flitwise {

DeviceMatrix::DeviceMatrix(std::vector<TokenizedLine> rows, std::string file_name)
    : rows_(std::move(rows)), file_name_(std::move(file_name)) {
  if (size() > max_discovered_devices) {
    throw InputError(rows_.back().get_location(file_name_),
                     std::format("the table has {} rows, which exceeds the limit of {}", size(),
                                 max_discovered_devices));
  }
  for (const TokenizedLine& row : rows_) {
    const std::size_t cell_count = row.tokens.size() - 1;
    if (cell_count >= size()) continue;
    throw InputError(row.get_location(file_name_, cell_count),
                     std::format("the row is truncated: it has {} of {} cells; provide complete "
                                 "lines",
                                 cell_count, size()));
  }
  for (std::size_t row = 0; row < size(); ++row) {
    for (std::size_t column = 0; column < row; ++column) {
      if (get_cell(row, column) == get_cell(column, row)) continue;
      throw_cell_error(row, column,
                       std::format("but the reverse direction on line {} is {}; the table must be "
                                   "symmetric, so provide the unmodified output",
                                   rows_[column].line_number, quote_text(get_cell(column, row))));
    }
  }
}

void DeviceMatrix::throw_cell_error(std::size_t row, std::size_t column,
                                    const std::string& detail) const {
  throw InputError(rows_[row].get_location(file_name_, column + 1),
                   std::format("{} to {} is {}, {}", get_label(row), get_label(column),
                               quote_text(get_cell(row, column)), detail));
}

}  // namespace flitwise
