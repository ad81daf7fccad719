#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "flitwise/topology/import/tokenizer.hpp"

namespace flitwise {

/// A square, symmetric device-to-device matrix from a tool's output. The first token of each row is
/// the device label, and the following `size()` tokens are the cells.
class DeviceMatrix {
 public:
  /// Throws InputError if there are more than `max_discovered_devices` rows, a row has too few
  /// cells, or the matrix is asymmetric.
  DeviceMatrix(std::vector<TokenizedLine> rows, std::string file_name);

  std::size_t size() const { return rows_.size(); }
  const TokenizedLine& get_row(std::size_t row) const { return rows_[row]; }
  const std::string& get_label(std::size_t row) const { return rows_[row].tokens.front().text; }
  const std::string& get_cell(std::size_t row, std::size_t column) const {
    return rows_[row].tokens[column + 1].text;
  }
  /// Throws InputError at the cell's location. The message consists of the two device labels, the
  /// cell text and `detail`.
  [[noreturn]] void throw_cell_error(std::size_t row, std::size_t column,
                                     const std::string& detail) const;

 private:
  std::vector<TokenizedLine> rows_;
  std::string file_name_;
};

}  // namespace flitwise
