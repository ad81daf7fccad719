#pragma once

#include "flitwise/report/document.hpp"
#include "flitwise/study/simulation.hpp"

namespace flitwise {

/// Tabulates the operations, links, totals and failure of `result`. Adds no charts.
Document make_run_document(const RunResult& result);

}  // namespace flitwise
