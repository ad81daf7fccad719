#include "flitwise/workload/kernel/kernel_operation.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <format>
#include <set>
#include <utility>

#include "flitwise/gpu/gpu_pool.hpp"
#include "flitwise/workload/transfer/relay.hpp"
#include "flitwise/workload/transfer/request_window.hpp"

namespace flitwise {
namespace {

/// The maximum size of `OpResult::activities`, summed over all GPUs of one operation.
constexpr std::size_t max_kernel_activity_count = 1024;

/// A program on one GPU, with the cumulative statistics of its launches.
struct KernelInstance {
  NodeId node = 0;
  int reserved_sm_count = 0;
  KernelProgram program;
  std::int64_t completed_launch_count = 0;
  MemoryTraffic traffic;
  KernelLog log;

  Time get_launch_time() const { return log.time_bound_by[std::to_underlying(Bound::launch)]; }
  Time compute_busy_time() const {
    return std::ranges::fold_left(log.time_bound_by, Time{}, std::plus{});
  }
};

void append_memory_details(const MemoryTraffic& traffic, std::vector<Detail>& details) {
  const auto append_hit_rate = [&](const char* key, double hit_bytes, double read_bytes) {
    if (read_bytes > 0) details.push_back({key, hit_bytes / read_bytes});
  };
  append_hit_rate("l1_hit_rate", traffic.from_l1, traffic.get_read_bytes());
  append_hit_rate("l2_hit_rate", traffic.from_l2, traffic.get_l1_miss_bytes());
  if (traffic.from_last_level + traffic.to_last_level > 0) {
    append_hit_rate("last_level_hit_rate", traffic.from_last_level, traffic.get_l2_miss_bytes());
    details.push_back(
        {"last_level_read_bytes", std::int64_t{std::llround(traffic.get_l2_miss_bytes())}});
  }
  details.push_back({"hbm_read_bytes", std::int64_t{std::llround(traffic.from_hbm)}});
  details.push_back({"hbm_written_bytes", std::int64_t{std::llround(traffic.to_hbm)}});
}

void report_kernel_stats(const KernelInstance& instance, OpResult& result) {
  std::vector<Detail>& details = result.details;
  const auto launch_count = static_cast<double>(instance.completed_launch_count);
  const KernelProgram& program = instance.program;
  const Time busy_time = instance.compute_busy_time();
  const auto& time_by_bound = instance.log.time_bound_by;
  const auto bound_index = std::ranges::max_element(time_by_bound) - time_by_bound.begin();
  result.kernel_bound = static_cast<Bound>(bound_index);
  details.push_back({"bound", std::string(bound_names[bound_index])});
  if (program.operation_count > 0) {
    const double achieved_TFLOPS =
        program.operation_count * launch_count / to_seconds(busy_time) / 1e12;
    details.push_back({"achieved_TFLOPS", achieved_TFLOPS});
    if (program.bytes > 0) {
      const double intensity = program.operation_count / program.bytes;
      result.roofline = {instance.node, program.data_type, intensity, achieved_TFLOPS};
      details.push_back({"intensity_flop_per_byte", intensity});
    }
  }
  program.append_details(to_seconds(busy_time - instance.get_launch_time()) / launch_count,
                         details);
  append_memory_details(instance.traffic, details);
  if (instance.log.queue_time > Time{})
    details.push_back({"queued_ns", to_ns(instance.log.queue_time)});
}

class KernelOperation final : public Operation {
 public:
  KernelOperation(const Machine& machine, std::vector<KernelInstance> instances)
      : machine_(machine), instances_(std::move(instances)) {
    for (KernelInstance& instance : instances_) {
      for (KernelRemoteAccess& access : instance.program.remote_accesses) {
        access.transfer.stats = &remote_stats_;
      }
    }
  }

  void start(Runtime& runtime, Action done) override {
    const Action signal_completion = make_countdown_action(instances_.size(), std::move(done));
    for (KernelInstance& instance : instances_) {
      PreparedKernel kernel =
          instance.program.prepare_launch(runtime.gpus.get_caches(instance.node));
      instance.traffic.add_scaled_traffic(kernel.traffic);
      KernelLaunch launch{.plan_phases = std::move(kernel.plan_phases),
                          .reserved_sm_count = instance.reserved_sm_count,
                          .log = &instance.log};
      if (const auto& accesses = instance.program.remote_accesses; !accesses.empty()) {
        launch.start_remote_accesses = [&runtime, &accesses](Action accesses_done) {
          const Action signal_delivery =
              make_countdown_action(accesses.size(), std::move(accesses_done));
          for (const KernelRemoteAccess& access : accesses) {
            start_relayed_transfer(runtime.fabric, access.path, access.transfer, signal_delivery);
          }
        };
      }
      runtime.gpus.launch_kernel(instance.node, std::move(launch), [&instance, signal_completion] {
        ++instance.completed_launch_count;
        signal_completion();
      });
    }
  }

  void report(OpResult& result) const override {
    const KernelInstance& slowest =
        *std::ranges::max_element(instances_, {}, &KernelInstance::compute_busy_time);
    if (slowest.completed_launch_count > 0) report_kernel_stats(slowest, result);
    report_transfer_stats(remote_stats_, result);
    for (const KernelRemoteAccess& access : slowest.program.remote_accesses) {
      result.path += (result.path.empty() ? "" : "; ") + describe_relay_path(machine_, access.path);
    }

    double total_bytes = 0;
    for (const KernelInstance& instance : instances_) {
      total_bytes += instance.program.bytes * static_cast<double>(instance.completed_launch_count);
      for (const KernelLog::Interval& interval : instance.log.intervals) {
        if (result.activities.size() == max_kernel_activity_count) break;
        result.activities.push_back(
            {instance.node, std::string(interval.label), interval.start, interval.end});
      }
    }
    result.bytes = std::llround(total_bytes);
    result.local_bytes = result.bytes - remote_stats_.bytes;
    result.computing = slowest.compute_busy_time();
    report_request_window(slowest, result);
  }

 private:
  /// The remote accesses of a kernel are concurrent, so the slowest one counts. A window of one
  /// request is a chain of dependent accesses, which no key changes.
  void report_request_window(const KernelInstance& instance, OpResult& result) const {
    Time limited_time{};
    for (const KernelRemoteAccess& access : instance.program.remote_accesses) {
      if (access.transfer.window == 1) continue;
      const Bytes bytes = access.transfer.bytes * instance.completed_launch_count;
      limited_time = std::max(
          limited_time, compute_window_limited_time(machine_, access.path, access.transfer, bytes));
    }
    if (limited_time == Time{}) return;
    result.limits.push_back(
        {"the request window", "loads_in_flight", limited_time, result.computing});
  }

  const Machine& machine_;
  std::vector<KernelInstance> instances_;
  TransferStats remote_stats_;
};

/// Returns 0 if `spec` has neither `sms` nor `share`.
int read_reserved_sm_count(const Value& spec, const GpuSpec& gpu) {
  const auto sms = spec.find("sms");
  const auto share = spec.find("share");
  if (sms && share) share->fail("`sms` and `share` are mutually exclusive; remove one of them");
  if (sms) return static_cast<int>(sms->integer(1, gpu.sm_count));
  return share ? std::max(1, static_cast<int>(share->number(1e-6, 1) * gpu.sm_count)) : 0;
}

}  // namespace

std::unique_ptr<Operation> make_kernel_operation(const Value& spec, const Machine& machine,
                                                 std::vector<std::string> keys,
                                                 KernelProgramReader read_program) {
  keys.insert(keys.end(), {"gpu", "sms", "share"});
  const Value gpu_names = spec.allow(keys).at("gpu");
  const Topology& topology = machine.topology();
  std::set<NodeId> listed_nodes;
  std::vector<KernelInstance> instances;
  for (const NodeId node : machine.nodes(gpu_names)) {
    const Device& device = topology.get_device(node);
    const std::string& name = topology.nodes[node].name;
    if (device.kind != NodeKind::gpu) gpu_names.fail(name + " is not a GPU; kernels require a GPU");
    if (!listed_nodes.insert(node).second) {
      gpu_names.fail(name + " is listed twice; remove the duplicate");
    }
    const GpuSpec& gpu = device.gpu.get_spec();
    const int reserved_sm_count = read_reserved_sm_count(spec, gpu);
    const int sm_count = reserved_sm_count > 0 ? reserved_sm_count : gpu.sm_count;
    instances.push_back(
        {node, reserved_sm_count, read_program(spec, {machine, node, gpu, sm_count})});
  }
  if (instances.empty()) {
    gpu_names.fail("the list is empty; specify at least one GPU, such as gpu0 or \"gpu[0-7]\"");
  }
  return std::make_unique<KernelOperation>(machine, std::move(instances));
}

}  // namespace flitwise
