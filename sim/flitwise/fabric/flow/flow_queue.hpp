#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <ranges>
#include <utility>
#include <vector>

#include "flitwise/core/scheduler.hpp"
#include "flitwise/fabric/flow/transfer_timing.hpp"
#include "flitwise/fabric/transfer.hpp"

namespace flitwise::flow {

inline bool is_cancelled(const CancellationToken* token) {
  return token != nullptr && token->is_requested;
}

/// One active transfer. Its tags are values of the service counter of its `FlowQueue`, in bytes.
struct Flow {
  double start_tag = 0;
  double finish_tag = 0;  ///< infinite while the flow is limited by `deadline` instead of `bytes`
  Bytes bytes = 0;
  Time start_time{};
  Time deadline = never;
  bool is_truncated =
      false;  ///< ended by `deadline` or cancellation without completing its last packet
  TransferStats* stats = nullptr;
  const CancellationToken* cancellation = nullptr;
  Action done;
  double burst_rate = 0;  ///< see `FlowTiming`
  Time completion_delay{};
  Time earliest_completion_time{};

  void set_timing(const FlowTiming& timing, Time now) {
    burst_rate = timing.burst_rate;
    completion_delay = timing.completion_delay;
    earliest_completion_time = now + timing.min_duration;
  }
};

/// Processor-sharing queue of flows that differ only in size and start time. All flows have the
/// same rate, so one service counter tracks them, and they depart in order of `finish_tag`. A flow
/// departs when its source has sent the last byte.
class FlowQueue {
 public:
  std::size_t size() const { return flows_.size(); }
  bool empty() const { return flows_.empty(); }
  const std::vector<Flow>& get_flows() const { return flows_; }
  double get_rate() const { return rate_; }

  /// `rate` is in bytes per picosecond per flow.
  void set_rate(double rate, Time now) {
    update_service(now);
    rate_ = rate;
  }

  void add_flow(const Transfer& transfer, const FlowTiming& timing, Action&& done, Time now) {
    update_service(now);
    if (flows_.empty()) service_bytes_ = 0;
    const double start_tag = service_bytes_ - timing.head_start_bytes;
    const double finish_tag = transfer.until ? std::numeric_limits<double>::infinity()
                                             : start_tag + static_cast<double>(transfer.bytes);
    flows_
        .emplace_back(start_tag, finish_tag, transfer.bytes, now, transfer.until.value_or(never),
                      false, transfer.stats, transfer.cancellation, std::move(done))
        .set_timing(timing, now);
    if (flows_.size() > 1) std::push_heap(flows_.begin(), flows_.end(), has_later_finish);
  }

  /// Applies the `timing` of a new path to the unsent bytes of each flow.
  void retime_flows(const TransferTiming& timing, Time now) {
    for (Flow& flow : flows_) {
      const double unsent_bytes = std::max(std::ceil(flow.finish_tag - compute_service(now)), 1.0);
      flow.set_timing(std::isinf(unsent_bytes)
                          ? timing.compute_unbounded_flow_timing()
                          : timing.compute_flow_timing(static_cast<Bytes>(unsent_bytes)),
                      now);
    }
  }

  /// The earliest departure time at the current rate, rounded up; `never` if no flow can depart.
  Time compute_next_departure() const {
    if (flows_.empty() || rate_ == 0) return never;
    const double delay_ps =
        std::max((flows_.front().finish_tag - service_bytes_) / rate_, 0.0) + 0.999;
    if (delay_ps >= static_cast<double>((never - update_time_).count())) return never;
    return update_time_ + Time{static_cast<std::int64_t>(delay_ps)};
  }

  /// Passes each flow that has departed by `now` to `handle_departure`, and removes the flow. `now`
  /// must not precede `compute_next_departure()`.
  template <typename Handler>
  void remove_departed_flows(Time now, const Handler& handle_departure) {
    update_service(now);
    service_bytes_ = std::max(service_bytes_, flows_.front().finish_tag);
    while (!flows_.empty() && flows_.front().finish_tag <= service_bytes_) {
      if (flows_.size() > 1) std::pop_heap(flows_.begin(), flows_.end(), has_later_finish);
      handle_departure(flows_.back());
      flows_.pop_back();
    }
  }

  /// Removes and returns the flows whose cancellation is requested, truncated to the bytes sent.
  std::vector<Flow> take_cancelled_flows(Time now) {
    const auto is_uncancelled = [](const Flow& flow) { return !is_cancelled(flow.cancellation); };
    if (std::ranges::all_of(flows_, is_uncancelled)) return {};
    const auto cancelled_range = std::ranges::stable_partition(flows_, is_uncancelled);
    std::vector<Flow> cancelled_flows(std::from_range, cancelled_range | std::views::as_rvalue);
    flows_.erase(cancelled_range.begin(), cancelled_range.end());
    std::make_heap(flows_.begin(), flows_.end(), has_later_finish);
    for (Flow& flow : cancelled_flows) {
      flow.bytes = std::llround(compute_sent_bytes(flow, now));
      flow.is_truncated = true;
      flow.earliest_completion_time = {};
    }
    return cancelled_flows;
  }

  /// Sets the size of each flow whose `deadline` has expired to the bytes sent so far, rounded up
  /// to a multiple of `packet_payload` if that is set.
  void finalize_expired_flows(Time now, std::optional<int> packet_payload) {
    update_service(now);
    for (Flow& flow : flows_) {
      if (flow.deadline > now) continue;
      const double sent_bytes = service_bytes_ - flow.start_tag;
      flow.is_truncated = !packet_payload;
      if (packet_payload) {
        flow.bytes = static_cast<Bytes>(std::ceil(sent_bytes / *packet_payload)) * *packet_payload;
        flow.finish_tag = flow.start_tag + static_cast<double>(flow.bytes);
      } else {
        flow.bytes = std::llround(sent_bytes);
        flow.finish_tag = service_bytes_;
      }
      flow.deadline = never;
    }
    std::make_heap(flows_.begin(), flows_.end(), has_later_finish);
  }

  double compute_sent_bytes(const Flow& flow, Time now) const {
    return std::min(compute_service(now), flow.finish_tag) - flow.start_tag;
  }

  /// The total over the queued flows; departed flows are excluded.
  double compute_sent_bytes(Time now) const {
    double total_bytes = 0;
    for (const Flow& flow : flows_) total_bytes += compute_sent_bytes(flow, now);
    return total_bytes;
  }

 private:
  static bool has_later_finish(const Flow& first, const Flow& second) {
    return first.finish_tag > second.finish_tag;
  }

  double compute_service(Time now) const {
    return service_bytes_ + rate_ * static_cast<double>((now - update_time_).count());
  }
  void update_service(Time now) {
    service_bytes_ = compute_service(now);
    update_time_ = now;
  }

  std::vector<Flow> flows_;   ///< min-heap on `finish_tag`
  double service_bytes_ = 0;  ///< cumulative service per flow at `update_time_`
  double rate_ = 0;
  Time update_time_{};
};

}  // namespace flitwise::flow
