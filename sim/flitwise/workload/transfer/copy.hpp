#pragma once

#include <memory>
#include <string>
#include <vector>

#include "flitwise/workload/operation.hpp"
#include "flitwise/workload/transfer/copy_plan.hpp"

namespace flitwise {

/// Starts a copy of `bytes`, which must be at least 1. `plan`, `stats` and `limits` must outlive
/// the copy, which adds its load on the software and device limits to `limits` on completion.
void start_copy(Runtime& runtime, const CopyPlan& plan, Bytes bytes, TransferStats& stats,
                std::vector<LimitUsage>& limits, Action done);

std::unique_ptr<Operation> make_copy(const Machine& machine, CopyPlan plan, Bytes bytes);

CopyMethod read_copy_method(const Value& name);

/// Reads the `copy` operation, which models cudaMemcpy or hipMemcpy with its software overheads.
std::unique_ptr<Operation> read_copy(const std::string& op, const Value& spec,
                                     const Machine& machine);

}  // namespace flitwise
