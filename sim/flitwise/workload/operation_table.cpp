#include "flitwise/workload/operation_table.hpp"

#include "flitwise/config/named_rows.hpp"
#include "flitwise/workload/collective/collective_operation.hpp"
#include "flitwise/workload/delay.hpp"
#include "flitwise/workload/kernel/kernel_ops.hpp"
#include "flitwise/workload/trace/replay.hpp"
#include "flitwise/workload/traffic.hpp"
#include "flitwise/workload/transfer/copy.hpp"
#include "flitwise/workload/transfer/remote_access.hpp"

namespace flitwise {
namespace {

// clang-format off
constexpr OperationKind operation_kinds[] = {
    {"read", read_remote_access},
    {"write", read_remote_access},
    {"atomic", read_remote_access},
    {"copy", read_copy},
    {"traffic", read_traffic},
    {"all_reduce", read_collective},
    {"all_gather", read_collective},
    {"reduce_scatter", read_collective},
    {"broadcast", read_collective},
    {"reduce", read_collective},
    {"all_to_all", read_collective},
    {"msccl", read_msccl},
    {"chakra", read_chakra},
    {"delay", read_delay},
    {"gemm", read_gemm},
    {"stream", read_stream},
    {"pointer_chase", read_pointer_chase},
    {"kernel", read_kernel},
};
// clang-format on

}  // namespace

const OperationKind& get_operation_kind(const Value& op) {
  return get_row_by_name(op, operation_kinds);
}

}  // namespace flitwise
