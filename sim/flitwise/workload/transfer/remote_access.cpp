#include "flitwise/workload/transfer/remote_access.hpp"

#include <cstdint>
#include <format>
#include <optional>
#include <utility>
#include <vector>

#include "flitwise/workload/measurement_window.hpp"
#include "flitwise/workload/transfer/relay.hpp"
#include "flitwise/workload/transfer/request_window.hpp"
#include "flitwise/workload/transfer/transfer_sizes.hpp"

namespace flitwise {
namespace {

class RemoteAccessOperation final : public Operation {
 public:
  RemoteAccessOperation(const Machine& machine, RelayPath path, const Transfer& transfer,
                        const std::optional<MeasurementWindow>& window)
      : machine_(machine), path_(std::move(path)), transfer_(transfer), window_(window) {
    transfer_.stats = &stats_;
  }

  void start(Runtime& runtime, Action done) override {
    if (window_) transfer_.until = window_->start_run(runtime.scheduler.now(), stats_);
    start_relayed_transfer(runtime.fabric, path_, transfer_, std::move(done));
  }

  void report(OpResult& result) const override {
    report_transfer_stats(stats_, result);
    result.path = describe_relay_path(machine_, path_);
    if (window_ && window_->has_warmup()) {
      result.bandwidth_GBps = window_->compute_bandwidth_GBps(stats_);
    }
    result.details.push_back({"payload_bytes", std::int64_t{transfer_.payload}});
    if (transfer_.window > 0 && result.start && result.end) {
      result.limits.push_back(
          {"the request window", "outstanding",
           compute_window_limited_time(machine_, path_, transfer_, stats_.bytes),
           *result.end - *result.start});
    }
    if (transfer_.rate_limit) {
      result.offered_GBps = transfer_.rate_limit->to_GBps();
      result.details.push_back({"offered_GBps", *result.offered_GBps});
    }
  }

  std::unique_ptr<Operation> make_scaled_copy(const WorkScale& scale) const override {
    if (window_) return nullptr;
    Transfer transfer = transfer_;
    transfer.bytes = scale.scale_size(transfer.bytes);
    return std::make_unique<RemoteAccessOperation>(machine_, path_, transfer, std::nullopt);
  }

 private:
  const Machine& machine_;
  RelayPath path_;
  Transfer transfer_;
  std::optional<MeasurementWindow> window_;  ///< set if the operation has a `duration`
  TransferStats stats_;
};

Transfer read_access_options(const std::string& op, const Value& spec) {
  std::vector<std::string> keys{"from",    "to",   "size",        "duration",         "warmup",
                                "payload", "rate", "outstanding", "address_extension"};
  if (op == "write") keys.insert(keys.end(), {"posted", "byte_enables"});
  spec.allow(keys);

  const auto read_flag = [&](const char* key, bool default_value) {
    return spec.find(key).transform(&Value::boolean).value_or(default_value);
  };
  Transfer transfer;
  if (op == "read") transfer.access = Access::read;
  if (op == "atomic") transfer.access = Access::atomic;
  if (!read_flag("posted", true)) transfer.access = Access::acked_write;
  transfer.address_extension = read_flag("address_extension", false);
  transfer.byte_enables = read_flag("byte_enables", false);
  transfer.rate_limit = spec.find("rate").transform(&Value::rate);
  if (const auto outstanding = spec.find("outstanding")) {
    transfer.window = static_cast<int>(outstanding->integer(1, 1'000'000'000));
  }
  return transfer;
}

}  // namespace

std::unique_ptr<Operation> read_remote_access(const std::string& op, const Value& spec,
                                              const Machine& machine) {
  Transfer transfer = read_access_options(op, spec);
  const NodeId from = machine.node(spec.at("from"));
  const NodeId to = machine.node(spec.at("to"));
  RelayPath path = require_relay_path(machine, from, to, Relay::forward, spec.at("to"));
  transfer.payload = read_packet_payload(spec, get_max_payload(machine, path, transfer));

  const auto duration = spec.find("duration");
  if (duration.has_value() == spec.find("size").has_value()) {
    spec.fail("specify exactly one of `size`, such as 64 MiB, and `duration`, such as 1 ms");
  }
  std::optional<MeasurementWindow> window;
  if (!duration) {
    if (const auto warmup = spec.find("warmup")) {
      warmup->fail("`warmup` requires `duration`; replace `size` with `duration`");
    }
    transfer.bytes = read_transfer_size(spec);
  } else if (path.nodes.size() == 2) {
    window.emplace(spec);
    // Read requests are short, so without this bound the buffers could hold more requests than the
    // responder can serve within `duration`.
    if (transfer.access == Access::read && transfer.window == 0) {
      transfer.backlog = window->get_duration() / 200;
    }
  } else {
    duration->fail(std::format(
        "`duration` is not supported with a store-and-forward relay at {}; specify `size`, or set "
        "`routing.relay` to forward",
        machine.topology().nodes[path.nodes[1]].name));
  }
  return std::make_unique<RemoteAccessOperation>(machine, std::move(path), transfer, window);
}

}  // namespace flitwise
