#pragma once

#include <string>
#include <vector>

#include "flitwise/report/document.hpp"
#include "flitwise/study/sweep/sweep.hpp"

namespace flitwise {

/// If all runs are complete, the first table of the document is the content of results.csv.
/// Otherwise the document is partial and has no table.
Document make_sweep_document(const SweepResult& result);

/// For each axis, returns the shortest suffix of its dotted path that is unique among the axes and
/// does not start with a list index.
std::vector<std::string> make_axis_titles(const Study& study);

}  // namespace flitwise
