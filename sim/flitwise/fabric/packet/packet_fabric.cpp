#include <algorithm>
#include <bit>
#include <format>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/core/log.hpp"
#include "flitwise/fabric/fabric.hpp"
#include "flitwise/fabric/packet/channel_table.hpp"
#include "flitwise/fabric/packet/endpoint/endpoints.hpp"
#include "flitwise/fabric/packet/event_loop.hpp"
#include "flitwise/fabric/packet/fast_forward/fast_forward.hpp"
#include "flitwise/fabric/packet/packet_trace.hpp"
#include "flitwise/fabric/packet/payload_checker.hpp"
#include "flitwise/fabric/packet/switch/network.hpp"

namespace flitwise {
namespace {

/// Buckets get narrower with the GPU count, because more GPUs produce more distinct event times per
/// nanosecond. The range exceeds the largest link latency, subject to a limit of 2^18 buckets.
TimingWheel make_timing_wheel(const Topology& topology) {
  const int bucket_bits = std::clamp(12 - std::bit_width(topology.gpus.size()), 5, 8);
  Time max_latency{};
  for (const Link& link : topology.links) max_latency = std::max(max_latency, link.latency);
  const auto range_ps = static_cast<std::uint64_t>(max_latency.count()) + 600'000;
  return {bucket_bits, std::min(std::bit_width(range_ps), bucket_bits + 18)};
}

/// Owns the components of the packet engine and connects them to the `Scheduler`.
class PacketFabric final : public Fabric {
 public:
  PacketFabric(const Machine& machine, Scheduler& scheduler, FabricSettings settings)
      : Fabric(machine, scheduler, settings),
        topology_(machine.topology()),
        scheduler_(scheduler),
        settings_(std::move(settings)),
        trace_(settings_.trace ? std::make_unique<PacketTrace>(*settings_.trace) : nullptr),
        payload_checker_(settings_.fidelity == Fidelity::bit ? std::make_unique<PayloadChecker>()
                                                             : nullptr),
        channel_table_(topology_, link_states_, settings_, trace_.get()),
        state_{.events = make_timing_wheel(topology_),
               .channels = channel_table_.get_channels(),
               .payload_checker = payload_checker_.get(),
               .trace = trace_.get()},
        network_(topology_, state_, link_states_, endpoints_, settings_.seed),
        endpoints_(topology_, state_, link_states_, network_, settings_),
        event_loop_(state_, network_, endpoints_),
        // Bit fidelity must transmit and verify every byte, so it disables fast-forward.
        fast_forward_({topology_, state_, network_, endpoints_, event_loop_},
                      settings_.fast_forward && !payload_checker_) {
    schedule_faults(scheduler_, settings_.faults);
  }

  void start(const Transfer& transfer, Action on_complete) override {
    synchronize_clock();
    if (is_cancellation_requested(transfer))
      return scheduler_.at(state_.now, std::move(on_complete));
    event_loop_.enable_canonical_order();
    const JobId id = endpoints_.transfer_source.add_transfer(transfer, std::move(on_complete));
    fast_forward_.merge_partitions_using(endpoints_.jobs[id].get_transfer_state().resources);
    endpoints_.transfer_source.start_transfer(id);
    process_failures_and_completions();
  }

  void start(const Traffic& traffic, Action on_complete) override {
    synchronize_clock();
    fast_forward_.merge_all_partitions();
    endpoints_.traffic_source.start_traffic(traffic, std::move(on_complete));
    process_failures_and_completions();
  }

  void apply_cancellations() override {
    synchronize_clock();
    fast_forward_.merge_all_partitions();
    endpoints_.cancel_transfers();
    process_failures_and_completions();
  }

  bool run_event_batch() override {
    const Time scheduler_limit = std::min(scheduler_.get_next_event_time(), never - Time{1});
    const Time stop_time = std::min(scheduler_limit, fast_forward_.get_next_horizon());
    const std::int64_t event_budget = fast_forward_.get_event_budget();
    const std::int64_t event_count = event_loop_.run_events(stop_time, event_budget);
    const bool reached_stop_time = event_count < event_budget && state_.stop_time == stop_time;
    fast_forward_.consume_event_budget(event_count);
    if (process_failures_and_completions()) return true;

    if (reached_stop_time) {
      if (stop_time != fast_forward_.get_next_horizon()) return false;
      state_.now = stop_time;
      fast_forward_.merge_expired_partitions();
    }
    fast_forward_.detach_partitions_if_due();
    return true;
  }

  Time get_current_time() const override { return state_.now; }

  Bytes get_memory_traffic(NodeId node) override {
    synchronize_clock();
    fast_forward_.merge_partitions_with_endpoint(node);
    return endpoints_.memory_ports[node].get_accessed_bytes();
  }

  std::vector<Bytes> get_channel_payload_bytes() override {
    synchronize_clock();
    fast_forward_.merge_all_partitions();
    std::vector<Bytes> payload_bytes;
    for (const Channel& channel : state_.channels) payload_bytes.push_back(channel.payload_bytes);
    return payload_bytes;
  }

  std::string get_stall_reason() const override {
    if (auto reason = endpoints_.reissuer.describe_missing_route()) return std::move(*reason);
    const bool has_pending_events =
        state_.events.size() > 0 || fast_forward_.get_next_horizon() != Time::max();
    if (has_pending_events || endpoints_.jobs.get_active_jobs().empty()) return "";
    std::string reason = "deadlock: packets are blocked on buffer space on";
    for (ChannelId id = 0; id < topology_.get_channel_count() && reason.size() < 400; ++id) {
      if (!state_.channels[id].has_queued_packets()) continue;
      reason += std::format(" {}>{}", topology_.nodes[topology_.get_source(id)].name,
                            topology_.nodes[topology_.get_target(id)].name);
    }
    return reason;
  }

  FabricReport finalize_report(Time end_time) override {
    state_.now = std::max(state_.now, end_time);
    fast_forward_.merge_all_partitions();
    if (endpoints_.jobs.get_active_jobs().empty() && state_.packets.size() == 0)
      network_.output_ports.get_flow_control().verify_all_credits_returned();
    FabricReport report{.channels = channel_table_.finalize_reports(end_time),
                        .bytes_sent = endpoints_.injector.get_sent_bytes(),
                        .bytes_delivered = endpoints_.responder.get_delivered_bytes(),
                        .bytes_corrupt = endpoints_.responder.get_corrupt_bytes(),
                        .events = link_states_.get_events(),
                        .skipped_period_count = fast_forward_.get_skipped_period_count()};
    for (const MemoryPort& port : endpoints_.memory_ports)
      report.memory_bytes.push_back(port.get_accessed_bytes());
    if (trace_) report.trace = trace_->take_records();
    return report;
  }

 private:
  /// Advances the engine's clock to the scheduler's. All engine events up to that time have run.
  void synchronize_clock() { state_.now = std::max(state_.now, scheduler_.now()); }

  /// Fails the links that exceeded their retry limit, and schedules the callbacks of completed
  /// jobs. Returns false if there was neither a failure nor a completion.
  bool process_failures_and_completions() {
    bool has_changes = false;
    // Rerouted packets can make another link exceed its retry limit, so this iterates.
    for (std::vector<ChannelId> failed_channels;
         !(failed_channels = network_.output_ports.take_failed_channels()).empty();
         has_changes = true) {
      std::ranges::sort(failed_channels);
      update_links([&] {
        for (const ChannelId id : failed_channels) {
          const int retry_limit = topology_.get_protocol(get_link_id(id)).retry_limit;
          link_states_.fail_link(
              get_link_id(id), state_.now,
              std::format("{} consecutive replays failed, reaching the retry limit", retry_limit));
          disable_link(get_link_id(id));
        }
      });
    }
    for (Action& on_complete : endpoints_.jobs.take_completion_callbacks()) {
      scheduler_.at(state_.now, std::move(on_complete));
      has_changes = true;
    }
    return has_changes;
  }

  void apply_fault(const Fault& fault) override {
    synchronize_clock();
    update_links([&] {
      link_states_.apply_fault(fault);
      for (const LinkId link : fault.links) {
        channel_table_.pop_pending_fault(link);
        if (link_states_.is_down(link)) {
          disable_link(link);
        } else if (fault.action == Fault::Action::set_errors) {
          channel_table_.load_error_models(link, state_.now);
        } else {
          channel_table_.retrain_link(link, state_.now);
        }
      }
    });
    for (const LinkId link : fault.links) {
      for (const ChannelId id : {2 * link, 2 * link + 1}) network_.output_ports.try_transmit(id);
    }
    process_failures_and_completions();
  }

  /// Calls `apply_update`, and reroutes if the update invalidated the routes.
  void update_links(const auto& apply_update) {
    fast_forward_.merge_all_partitions();
    const int previous_change_count = link_states_.get_route_change_count();
    apply_update();
    if (link_states_.get_route_change_count() != previous_change_count) reroute_jobs();
  }

  void disable_link(LinkId link) {
    channel_table_.disable_link(link, state_.now, lost_packets_);
    for (const ChannelId id : {2 * link, 2 * link + 1})
      network_.output_ports.flush_queues(id, blocked_packets_);
  }

  /// Loads the new routes. Only the packets of failed links and the transfers whose plan changes
  /// are modified; all other packets stay in their queues.
  void reroute_jobs() {
    network_.path_selector.reload_routes();
    const std::vector<JobId> replanned_jobs = endpoints_.transfer_source.replan_transfers();
    log_message(LogLevel::info,
                "reroute at {}: {} of {} active jobs replanned, {} packets lost, {} requeued",
                format_time(state_.now), replanned_jobs.size(),
                endpoints_.jobs.get_active_jobs().size(), lost_packets_.size(),
                blocked_packets_.size());
    endpoints_.reissue_unroutable_packets();
    for (const PacketId id : std::exchange(lost_packets_, {})) network_.input_ports.drop_packet(id);
    for (const PacketId id : std::exchange(blocked_packets_, {}))
      network_.input_ports.reroute_packet(id);
    for (const JobId id : replanned_jobs) endpoints_.transfer_source.start_transfer(id);
  }

  const Topology& topology_;
  Scheduler& scheduler_;
  FabricSettings settings_;
  std::unique_ptr<PacketTrace> trace_;
  std::unique_ptr<PayloadChecker> payload_checker_;
  ChannelTable channel_table_;
  EngineState state_;
  Network network_;
  Endpoints endpoints_;
  EventLoop event_loop_;
  FastForward fast_forward_;
  std::vector<PacketId> lost_packets_;     ///< removed from failed links, pending `reroute_jobs`
  std::vector<PacketId> blocked_packets_;  ///< queued for failed links, pending `reroute_jobs`
};

}  // namespace

std::unique_ptr<Fabric> make_packet_fabric(const Machine& machine, Scheduler& scheduler,
                                           const FabricSettings& settings) {
  return std::make_unique<PacketFabric>(machine, scheduler, settings);
}

}  // namespace flitwise
