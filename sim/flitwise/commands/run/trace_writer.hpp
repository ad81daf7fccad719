#pragma once

#include <string>
#include <string_view>

#include "flitwise/study/simulation.hpp"

namespace flitwise {

/// The start of every trace file.
inline constexpr std::string_view trace_file_prefix = R"({"displayTimeUnit":"ns","traceEvents":[)";

/// Serializes `result` in the Trace Event JSON format, which Perfetto reads. Each section has an
/// event limit that bounds the file size; the name of a truncated section ends in "(not all
/// shown)".
std::string format_trace_json(const RunResult& result, const TraceSettings& settings);

}  // namespace flitwise
