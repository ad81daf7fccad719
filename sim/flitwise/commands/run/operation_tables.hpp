#pragma once

#include <vector>

#include "flitwise/report/document.hpp"
#include "flitwise/workload/operation.hpp"

namespace flitwise {

/// Returns a row per operation, with a sparse column for each detail key that occurs in `ops`.
Table make_operation_table(const std::vector<OpResult>& ops);
/// Lists the path and details of each operation, for text and HTML.
Table make_operation_detail_table(const std::vector<OpResult>& ops);
/// Lists the operations that did not complete, for text and HTML.
Table make_incomplete_operation_table(const std::vector<OpResult>& ops);

}  // namespace flitwise
