#include "flitwise/collective/executor.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "flitwise/collective/peer_path.hpp"
#include "flitwise/fabric/relay.hpp"

namespace flitwise {

ScheduleExecutor::ScheduleExecutor(Scheduler& scheduler, Fabric& fabric,
                                   const Communicator& communicator, const Schedule& schedule,
                                   const CollectivePlan& plan, TransferStats& stats)
    : scheduler_(scheduler),
      fabric_(fabric),
      communicator_(communicator),
      schedule_(schedule),
      costs_(communicator.library.get_costs(plan.protocol)),
      plan_(plan),
      stats_(stats),
      rates_(compute_kernel_rates(communicator, schedule, plan)),
      profile_{std::vector<BlockProfile>(schedule.thread_blocks.size()),
               std::vector<Bytes>(schedule.switches.size())},
      block_states_(schedule.thread_blocks.size()),
      active_block_count_(schedule.thread_blocks.size()) {
  initialize_passes();
  initialize_connections();
}

void ScheduleExecutor::initialize_passes() {
  const std::int64_t foldable_loop_count = plan_.loop_count - 1;
  const std::int64_t pass_count = std::min(foldable_loop_count, plan_.max_passes);
  const auto convert_to_fraction = [&](std::int64_t loop) {
    const double missing_loop_fraction = 1 - plan_.first_loop_fraction;
    return std::max(static_cast<double>(loop) - missing_loop_fraction, 0.0) /
           (static_cast<double>(plan_.loop_count) - missing_loop_fraction);
  };
  for (std::int64_t pass = 0; pass < pass_count; ++pass) {
    const std::int64_t first_loop = foldable_loop_count * pass / pass_count;
    const std::int64_t end_loop = foldable_loop_count * (pass + 1) / pass_count;
    passes_.push_back({convert_to_fraction(first_loop), convert_to_fraction(first_loop + 1),
                       convert_to_fraction(end_loop)});
  }
  passes_.push_back({convert_to_fraction(foldable_loop_count), 1, 1});
}

void ScheduleExecutor::initialize_connections() {
  const std::vector<Node>& nodes = communicator_.machine.topology().nodes;
  connections_.reserve(schedule_.connections.size());
  for (const PeerConnection& peers : schedule_.connections) {
    RelayPath path = find_connection_path(communicator_, schedule_, peers);
    const bool has_switch =
        schedule_.is_switch(peers.sender) || schedule_.is_switch(peers.receiver);
    ConnectionState& connection = connections_.emplace_back(ConnectionState{
        .source = path.nodes.front(),
        .destination = path.nodes.back(),
        .forwarding = path.forwarding,
        .is_inter_chassis = nodes[path.nodes.front()].chassis != nodes[path.nodes.back()].chassis,
        .is_acked = requires_write_acks(communicator_, path),
        .payload_fraction = costs_.payload_fraction *
                            (has_switch ? communicator_.library.multicast_efficiency : 1)});
    if (path.nodes.size() <= 2) continue;
    connection.relay_path_index = static_cast<int>(relay_paths_.size());
    relay_paths_.push_back(std::move(path));
  }
}

void ScheduleExecutor::start_execution(Action on_complete) {
  on_complete_ = std::move(on_complete);
  start_time_ = scheduler_.now();
  initial_delivered_bytes_ = stats_.bytes;
  Time host_time_per_gpu{};
  Time stagger{};
  if (plan_.launch == LaunchMode::single_thread) {
    const CollectiveLibrary& library = communicator_.library;
    const int peer_count = schedule_.kind == Collective::all_to_all ? schedule_.rank_count : 0;
    host_time_per_gpu = library.launch_per_gpu + peer_count * library.launch_per_peer;
    stagger = library.launch_stagger;
  }
  std::vector<Time> start_delays(schedule_.rank_count + schedule_.switches.size());
  for (const ChassisLayout& chassis : communicator_.layout.chassis) {
    for (const auto [local_rank, rank] : std::views::enumerate(chassis.ranks)) {
      start_delays[rank] = costs_.launch_latency + local_rank * stagger;
    }
    const auto gpu_count = std::ssize(chassis.ranks);
    host_launch_time_ = std::max(host_launch_time_, gpu_count * host_time_per_gpu);
    profile_.max_stagger = std::max(profile_.max_stagger, (gpu_count - 1) * stagger);
  }
  for (int block = 0; block < std::ssize(block_states_); ++block) {
    scheduler_.after(start_delays[schedule_.thread_blocks[block].participant],
                     [this, block] { wake_block(block); });
  }
}

bool ScheduleExecutor::is_folded() const {
  const auto has_batched_step = [&](const ThreadBlock& block) {
    return std::ranges::any_of(block.steps, [&](const ScheduleStep& step) {
      return step.repeat_count > plan_.max_batches;
    });
  };
  return std::ssize(passes_) < plan_.loop_count ||
         std::ranges::any_of(schedule_.thread_blocks, has_batched_step);
}

void ScheduleExecutor::schedule_completion() {
  const Time kernel_end_time = scheduler_.now() + rates_.drift;
  const Time host_end_time = start_time_ + host_launch_time_;
  if (host_end_time > kernel_end_time) profile_.exposed_host_time = host_launch_time_;
  scheduler_.at(std::max(kernel_end_time, host_end_time), std::move(on_complete_));
}

const ScheduleStep& ScheduleExecutor::get_current_step(int block) const {
  return schedule_.thread_blocks[block].steps[block_states_[block].step_index];
}

/// Zero-time steps can unblock arbitrarily long chains of thread blocks. The worklist
/// `ready_blocks_` bounds the recursion depth.
void ScheduleExecutor::wake_block(int block) {
  if (cancellation_.is_requested) return;
  ready_blocks_.push_back(block);
  if (std::exchange(is_draining_ready_blocks_, true)) return;
  while (!ready_blocks_.empty()) {
    const int next_block = ready_blocks_.back();
    ready_blocks_.pop_back();
    advance_block(next_block);
  }
  is_draining_ready_blocks_ = false;
}

void ScheduleExecutor::advance_block(int block) {
  const BlockState& state = block_states_[block];
  while (state.pass_index < std::ssize(passes_) && !schedule_.thread_blocks[block].steps.empty()) {
    const ScheduleStep& step = get_current_step(block);
    if (!state.is_in_body && !try_acquire_inputs(block, step)) return;
    if (start_fragment(block, step)) return;
    finish_fragment(block);
  }
  if (--active_block_count_ == 0) schedule_completion();
}

/// If the dependency or the message of `step` is not available, registers `block` as a waiter and
/// returns false. Otherwise consumes the message and sets the batch size.
bool ScheduleExecutor::try_acquire_inputs(int block, const ScheduleStep& step) {
  BlockState& state = block_states_[block];
  if (step.dependency_block != no_thread_block) {
    BlockState& dependency = block_states_[step.dependency_block];
    const auto steps_in_earlier_passes =
        state.pass_index * std::ssize(schedule_.thread_blocks[step.dependency_block].steps);
    if (dependency.completed_step_count <
        steps_in_earlier_passes + schedule_.get_required_step_count(step)) {
      state.next_waiter = std::exchange(dependency.first_waiter, block);
      return false;
    }
    // Without pipelining, a thread block follows its dependency on the critical path.
    if (passes_.size() == 1)
      profile_.blocks[block].merge_maxima(profile_.blocks[step.dependency_block]);
  }
  if (step.recv_connection != no_connection) {
    ConnectionState& connection = connections_[step.recv_connection];
    if (connection.pending_message_count == 0) {
      connection.blocked_receiver = block;
      return false;
    }
    --connection.pending_message_count;
  }
  const int max_batch_size = (step.repeat_count + plan_.max_batches - 1) / plan_.max_batches;
  state.batch_size = std::min(max_batch_size, step.repeat_count - state.repetition);
  return true;
}

Bytes ScheduleExecutor::compute_fragment_bytes(const BlockState& state,
                                               const ScheduleStep& step) const {
  const Pass& pass = passes_[state.pass_index];
  const double step_bytes =
      std::ceil(static_cast<double>(plan_.size) * step.chunk_count / schedule_.chunk_count);
  const auto convert_to_offset = [&](double fraction) {
    return static_cast<Bytes>(step_bytes * fraction);
  };
  const Bytes bytes = state.is_in_body
                          ? convert_to_offset(pass.end) - convert_to_offset(pass.head_end)
                          : convert_to_offset(pass.head_end) - convert_to_offset(pass.begin);
  // The minimum is 1 byte, because an empty message still carries a synchronisation flag.
  return std::max<Bytes>((bytes + state.slice_index) / plan_.slices_per_step, 1) * state.batch_size;
}

/// The time that the current fragment of `block` takes at the block's share of `kernel_rate`. Its
/// size is not rounded to bytes, because a small fragment would magnify the rounding error.
double ScheduleExecutor::compute_fragment_seconds(int block, double kernel_rate) const {
  const BlockState& state = block_states_[block];
  const Pass& pass = passes_[state.pass_index];
  const double fraction = state.is_in_body ? pass.end - pass.head_end : pass.head_end - pass.begin;
  const double chunk_bytes = static_cast<double>(plan_.size) / schedule_.chunk_count;
  return chunk_bytes * get_current_step(block).chunk_count * fraction * state.batch_size /
         (plan_.slices_per_step * kernel_rate * schedule_.thread_blocks[block].channel_fraction);
}

/// Returns false if the fragment takes zero time; the caller must then call `finish_fragment`.
bool ScheduleExecutor::start_fragment(int block, const ScheduleStep& step) {
  BlockState& state = block_states_[block];
  state.fragment_start_time = scheduler_.now();
  if (step.send_connection != no_connection) {
    const auto [sender, receiver] = schedule_.connections[step.send_connection];
    state.is_async_send = schedule_.pipeline && !state.is_in_body &&
                          state.pass_index + 1 < std::ssize(passes_) &&
                          !schedule_.is_switch(sender) && !schedule_.is_switch(receiver);
    const Bytes bytes = compute_fragment_bytes(state, step);
    profile_.blocks[block].send_seconds += compute_fragment_seconds(block, rates_.send_rate);
    if (schedule_.is_switch(receiver)) {
      profile_.switch_input_bytes[receiver - schedule_.rank_count] +=
          connections_[step.send_connection].convert_to_transfer_bytes(bytes);
    }
    if (state.is_async_send) {
      start_async_send(block, step.send_connection, bytes);
    } else {
      start_transfer(block, connections_[step.send_connection], bytes,
                     [this, block] { handle_delivery_event(block); });
    }
    return true;
  }
  if (step.fused || std::isinf(rates_.local_rate)) return false;
  const double seconds = compute_fragment_seconds(block, rates_.local_rate);
  profile_.blocks[block].local_seconds += seconds;
  resume_block_after(block, from_seconds(seconds));
  return true;
}

void ScheduleExecutor::start_transfer(int block, const ConnectionState& connection, Bytes bytes,
                                      Action on_delivery) {
  Transfer transfer{.access = connection.is_acked ? Access::acked_write : Access::write,
                    .from = connection.source,
                    .to = connection.destination,
                    .forwarding = connection.forwarding,
                    .bytes = connection.convert_to_transfer_bytes(bytes),
                    .payload = communicator_.library.payload_bytes,
                    .stats = &stats_,
                    .cancellation = &cancellation_};
  ++active_transfer_count_;
  if (!std::isinf(rates_.send_rate)) {
    transfer.rate_limit = Rate::from_bytes_per_second(
        rates_.send_rate * schedule_.thread_blocks[block].channel_fraction /
        connection.payload_fraction);
  }
  if (connection.relay_path_index == no_relay_path) {
    return fabric_.start(transfer, std::move(on_delivery));
  }
  start_relayed_transfer(fabric_, relay_paths_[connection.relay_path_index], transfer,
                         std::move(on_delivery));
}

/// A pipelined send with sliding-window flow control: `block` resumes after the serialisation time
/// of `bytes` unless the window, which covers the bandwidth-delay product, is full.
void ScheduleExecutor::start_async_send(int block, int connection_index, Bytes bytes) {
  constexpr double max_window_size = 8;
  ConnectionState& connection = connections_[connection_index];
  if (connection.uncontended_rate == 0) {
    connection.uncontended_rate = compute_uncontended_rate(communicator_, get_path(connection));
  }
  const double rate = std::min(connection.uncontended_rate * connection.payload_fraction,
                               rates_.send_rate * schedule_.thread_blocks[block].channel_fraction);
  const double send_seconds = static_cast<double>(bytes) / rate / get_duty_cycle(connection);
  const double window_size =
      std::min(2 + std::floor(to_seconds(get_completion_latency(connection)) / send_seconds),
               max_window_size);
  ++connection.in_flight_count;
  record_idle_time(block, connection, send_seconds * (1 - get_duty_cycle(connection)));
  const double paced_seconds = compute_fragment_seconds(block, rates_.send_rate);
  start_transfer(block, connection, bytes, [=, this, &connection, start_time = scheduler_.now()] {
    if (!finish_transfer()) return;
    --connection.in_flight_count;
    notify_receiver(
        connection_index,
        get_hop_latency(connection_index) +
            compute_pacing_delay(connection, bytes, scheduler_.now() - start_time, paced_seconds));
    if (std::exchange(connection.is_sender_blocked, false)) resume_block(block);
  });
  scheduler_.after(from_seconds(send_seconds), [this, block, &connection, window_size] {
    connection.is_sender_blocked = connection.in_flight_count >= window_size;
    if (!connection.is_sender_blocked) resume_block(block);
  });
}

/// Ends a synchronous send after the completion latencies of the batch's remaining repetitions and
/// the idle time that the duty cycle implies.
void ScheduleExecutor::handle_delivery_event(int block) {
  if (!finish_transfer()) return;
  const BlockState& state = block_states_[block];
  ConnectionState& connection = connections_[get_current_step(block).send_connection];
  const Time folded_latency =
      state.batch_size > 1 ? (state.batch_size - 1) * get_completion_latency(connection) : Time{};
  const Time elapsed_time = scheduler_.now() - state.fragment_start_time;
  const Time delay =
      folded_latency +
      compute_pacing_delay(connection, compute_fragment_bytes(state, get_current_step(block)),
                           elapsed_time, compute_fragment_seconds(block, rates_.send_rate));
  const double idle_seconds =
      to_seconds(elapsed_time + delay) * (1 / get_duty_cycle(connection) - 1);
  record_idle_time(block, connection, idle_seconds);
  resume_block_after(block, delay + from_seconds(idle_seconds));
}

/// The fabric's rate limit does not delay the first packet on each link, so a short message can
/// exceed its channel's rate. Returns the time by which a send that was delivered after
/// `elapsed_time` is ahead of `send_seconds`, its duration at the kernel's rate, plus the latency
/// of its last packet.
Time ScheduleExecutor::compute_pacing_delay(ConnectionState& connection, Bytes bytes,
                                            Time elapsed_time, double send_seconds) const {
  if (send_seconds == 0) return {};
  const Time completion_latency = get_completion_latency(connection);
  const Bytes packet_bytes = std::min<Bytes>(connection.convert_to_transfer_bytes(bytes),
                                             communicator_.library.payload_bytes);
  const double serialization_seconds =
      static_cast<double>(packet_bytes) * connection.serialization_seconds_per_byte;
  return std::max(
      from_seconds(send_seconds + serialization_seconds) + completion_latency - elapsed_time,
      Time{});
}

void ScheduleExecutor::record_idle_time(int block, const ConnectionState& connection,
                                        double seconds) {
  BlockProfile& profile = profile_.blocks[block];
  (connection.is_inter_chassis ? profile.network_idle_seconds : profile.idle_seconds) += seconds;
}

void ScheduleExecutor::resume_block(int block) {
  if (cancellation_.is_requested) return;
  finish_fragment(block);
  wake_block(block);
}

void ScheduleExecutor::resume_block_after(int block, Time delay) {
  if (delay == Time{}) return resume_block(block);
  scheduler_.after(delay, [this, block] { resume_block(block); });
}

/// Advances the state of `block`. From innermost to outermost, the iteration order is: head and
/// body, slice, batch, step, pass.
void ScheduleExecutor::finish_fragment(int block) {
  BlockState& state = block_states_[block];
  const ScheduleStep& step = get_current_step(block);
  const bool is_last_message = state.slice_index + 1 == plan_.slices_per_step &&
                               state.repetition + state.batch_size == step.repeat_count;
  if (!state.is_in_body) {
    if (step.send_connection != no_connection && !state.is_async_send) {
      notify_receiver(step.send_connection, get_hop_latency(step.send_connection) +
                                                compute_folded_hop_latency(state, step));
    }
    if (is_last_message) complete_step(state);
  }
  const Pass& pass = passes_[state.pass_index];
  state.is_in_body = !state.is_in_body && pass.end > pass.head_end;
  if (state.is_in_body || ++state.slice_index < plan_.slices_per_step) return;
  state.slice_index = 0;
  state.repetition = is_last_message ? 0 : state.repetition + state.batch_size;
  if (!is_last_message || ++state.step_index < std::ssize(schedule_.thread_blocks[block].steps)) {
    return;
  }
  state.step_index = 0;
  ++state.pass_index;
}

Time ScheduleExecutor::get_hop_latency(int connection_index) const {
  if (schedule_.is_switch(schedule_.connections[connection_index].receiver)) return {};
  return connections_[connection_index].is_inter_chassis ? costs_.network_hop_latency
                                                         : costs_.hop_latency;
}

/// The total hop latency of the current batch's repetitions, excluding the first.
Time ScheduleExecutor::compute_folded_hop_latency(const BlockState& state,
                                                  const ScheduleStep& step) const {
  const Time latency = (state.batch_size - 1) * get_hop_latency(step.send_connection);
  if (plan_.slices_per_step == 1 || state.repetition + state.batch_size < step.repeat_count) {
    return latency;
  }
  // Unfolded slices would overlap `latency` with transmission. No batch follows the last batch to
  // provide that overlap, so the transmission time is subtracted explicitly.
  return std::max(Time{}, latency - (scheduler_.now() - state.fragment_start_time));
}

/// Makes one message visible to the connection's receiver after `delay`.
void ScheduleExecutor::notify_receiver(int connection_index, Time delay) {
  const auto post_message = [this, connection_index] {
    ConnectionState& connection = connections_[connection_index];
    ++connection.pending_message_count;
    const int receiver = std::exchange(connection.blocked_receiver, no_thread_block);
    if (receiver != no_thread_block) wake_block(receiver);
  };
  if (delay == Time{}) return post_message();
  scheduler_.after(delay, post_message);
}

/// Increments the step counter of `state`, and moves all its waiters to `ready_blocks_`.
void ScheduleExecutor::complete_step(BlockState& state) {
  ++state.completed_step_count;
  for (int waiter = std::exchange(state.first_waiter, no_thread_block); waiter != no_thread_block;
       waiter = block_states_[waiter].next_waiter) {
    ready_blocks_.push_back(waiter);
  }
}

RelayPath ScheduleExecutor::get_path(const ConnectionState& connection) const {
  if (connection.relay_path_index != no_relay_path)
    return relay_paths_[connection.relay_path_index];
  return {connection.forwarding, {connection.source, connection.destination}};
}

Time ScheduleExecutor::get_completion_latency(ConnectionState& connection) const {
  if (connection.completion_latency < Time{}) {
    const Machine& machine = communicator_.machine;
    const RelayPath path = get_path(connection);
    connection.completion_latency =
        compute_write_completion_latency(machine, path, connection.is_acked);
    connection.serialization_seconds_per_byte =
        compute_serialization_seconds_per_byte(machine, path);
  }
  return connection.completion_latency;
}

}  // namespace flitwise
