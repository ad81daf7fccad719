#pragma once

#include "flitwise/report/document.hpp"
#include "flitwise/study/compare/compare.hpp"

namespace flitwise {

Document make_compare_document(const Comparison& comparison);

}  // namespace flitwise
