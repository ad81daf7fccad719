#pragma once

#include <memory>
#include <string>

#include "flitwise/workload/operation.hpp"

namespace flitwise {

/// The `OperationReader` functions of the operations that execute on the SMs of a GPU.
std::unique_ptr<Operation> read_gemm(const std::string& op, const Value& spec,
                                     const Machine& machine);
std::unique_ptr<Operation> read_kernel(const std::string& op, const Value& spec,
                                       const Machine& machine);
std::unique_ptr<Operation> read_stream(const std::string& op, const Value& spec,
                                       const Machine& machine);
std::unique_ptr<Operation> read_pointer_chase(const std::string& op, const Value& spec,
                                              const Machine& machine);

}  // namespace flitwise
