#pragma once

#include "flitwise/report/document.hpp"
#include "flitwise/study/stress/stress.hpp"

namespace flitwise {

Document make_stress_document(const StressResult& result);

}  // namespace flitwise
