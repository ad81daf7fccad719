#pragma once

#include <string>
#include <vector>

#include "flitwise/study/runner.hpp"

namespace flitwise {

/// Steady-state goodput of one error-free link, as a fraction of its rate after line coding.
struct EfficiencyRow {
  std::string op;         ///< "read" or "write"
  int payload_bytes = 0;  ///< bytes per packet
  double one_way = 0;     ///< efficiency with unidirectional traffic
  double two_way = 0;     ///< efficiency per direction with symmetric bidirectional traffic
};

struct ProtocolEfficiency {
  LinkType link;
  Value definition;                 ///< the resolved protocol definition
  std::vector<EfficiencyRow> rows;  ///< all reads, then all writes
};

/// Simulates reads and writes over `protocol`, which is a built-in name, a file path or a map.
/// Empty `payloads` selects the powers of two from 16 B, and the protocol's `max_payload`.
ProtocolEfficiency measure_efficiency(const Value& protocol, const std::vector<Value>& payloads,
                                      Runner& runner);

}  // namespace flitwise
