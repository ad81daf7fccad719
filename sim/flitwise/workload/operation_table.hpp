#pragma once

#include "flitwise/workload/operation.hpp"

namespace flitwise {

struct OperationKind {
  const char* name;
  OperationReader reader;
};

/// Looks up the value of an `op` key. Throws `InputError`, with a spelling suggestion, if no
/// operation type has that name.
const OperationKind& get_operation_kind(const Value& op);

}  // namespace flitwise
