#pragma once

#include "flitwise/report/document.hpp"
#include "flitwise/study/stress/stress.hpp"

namespace flitwise {

/// Adds the break-even rate, the advice, its reason and the evidence of silent corruption.
void add_stress_advice_fields(Document& document, const StressResult& result);

}  // namespace flitwise
