#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "flitwise/config/value.hpp"
#include "flitwise/core/histogram.hpp"
#include "flitwise/core/limit_usage.hpp"
#include "flitwise/core/scheduler.hpp"
#include "flitwise/core/work_scale.hpp"
#include "flitwise/fabric/fabric.hpp"
#include "flitwise/gpu/kernel_launch.hpp"

namespace flitwise {

class GpuPool;

/// Whether collectives without a `fold` key merge their repeated steps and loops.
enum class Folding : std::uint8_t {
  disabled,
  large_collectives,  ///< only those with more than `max_unfolded_message_count` messages
  enabled,
};
inline constexpr double max_unfolded_message_count = 250'000;

/// The simulation context that operations use. It outlives every event.
struct Runtime {
  const Machine& machine;
  Scheduler& scheduler;
  Fabric& fabric;
  GpuPool& gpus;
  std::uint64_t seed;
  int traffic_started = 0;  ///< counts starts of open-loop traffic, to name their random streams
  Folding folding = Folding::disabled;
};

/// An output field specific to one operation type. `key` is the JSON key, and has the unit as its
/// suffix. Only writers read details; other code reads the typed members of `OpResult`.
struct Detail {
  std::string key;
  std::variant<std::int64_t, double, bool, std::string, std::vector<std::string>> value;
};

/// An interval of work on one node, for timelines.
struct Activity {
  NodeId node = 0;
  std::string label;
  Time start{};
  Time end{};
};

/// The position of a kernel in the roofline model of `gpu`.
struct RooflinePoint {
  NodeId gpu = 0;
  DataType type = DataType::fp32;
  double intensity_flop_per_byte = 0;
  double achieved_TFLOPS = 0;
};

struct OpResult {
  std::string name;
  std::string op;
  std::optional<Time> start;  ///< unset if the operation did not start
  std::optional<Time> end;    ///< unset if the operation did not complete
  Bytes bytes = 0;
  Bytes local_bytes = 0;                 ///< the part of `bytes` that did not enter the fabric
  Time computing{};                      ///< kernel execution time on one GPU
  std::optional<double> bandwidth_GBps;  ///< if unset, the bandwidth is `bytes / (end - start)`
  std::string path;
  Histogram latency;  ///< empty if no packets were simulated
  std::vector<Detail> details;
  std::vector<Activity> activities;    ///< truncated to a fixed maximum count
  std::optional<double> offered_GBps;  ///< set for open-loop traffic and rate-limited transfers
  std::optional<Bound> kernel_bound;   ///< the resource that limited a kernel for the longest time
  std::optional<RooflinePoint> roofline;
  bool is_folded = false;          ///< true if a collective merged steps or pipeline loops
  double message_count = 0;        ///< the messages of a collective without folding, over all runs
  std::vector<LimitUsage> limits;  ///< one element per key, summed over all runs
};

/// One item of a workload. It is validated at construction, and belongs to one simulation.
class Operation {
 public:
  virtual ~Operation() = default;
  /// Calls `done` exactly once, from a later event. With `repeat`, the workload calls `start` again
  /// after `done`.
  virtual void start(Runtime& runtime, Action done) = 0;
  /// Adds the totals of all runs to `result`, whose `name`, `op`, `start` and `end` are set.
  virtual void report(OpResult& result) const = 0;
  /// Returns an unstarted copy whose work is reduced by `scale`. Returns null if the operation
  /// cannot be reduced; `fidelity: auto` then simulates its workload at packet fidelity.
  virtual std::unique_ptr<Operation> make_scaled_copy(const WorkScale& /*scale*/) const {
    return nullptr;
  }
};

/// Parses an operation of type `op`. `spec` is the item's map without the keys `op`, `name`,
/// `after` and `repeat`.
using OperationReader = std::unique_ptr<Operation> (*)(const std::string& op, const Value& spec,
                                                       const Machine& machine);

}  // namespace flitwise
