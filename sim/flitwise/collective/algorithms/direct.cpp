#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <numeric>
#include <ranges>
#include <utility>
#include <vector>

#include "flitwise/collective/algorithms/builders.hpp"

namespace flitwise {
namespace {

/// A single-hop communication phase: defines which rank pairs communicate, and their addresses.
struct DirectPhase {
  Collective kind;
  int root;
  ChunkBuffer source;

  bool is_reduction() const {
    return kind == Collective::reduce_scatter || kind == Collective::reduce;
  }
  bool has_message(int sender, int receiver) const {
    if (kind == Collective::broadcast) return sender == root;
    return kind != Collective::reduce || receiver == root;
  }
  ChunkAddress get_source_address(int sender, int receiver) const {
    if (is_rooted(kind)) return {source, 0};
    return {source, kind == Collective::all_gather ? sender : receiver};
  }
  ChunkAddress get_destination_address(int sender, int receiver) const {
    return {ChunkBuffer::output,
            kind == Collective::all_to_all ? sender : get_source_address(sender, receiver).offset};
  }
};

constexpr int max_concurrent_sends = 32;

/// A rank sends within its chassis and across the network concurrently, because the two use
/// different links. Each scope has its own rounds and thread blocks.
enum class PeerScope { chassis, network };

/// The send steps of one rank in round order, indexed by `PeerScope`.
using ScopedSendSteps = std::array<std::vector<ScheduleStep>, 2>;

/// The destinations of one chassis's ranks in one scope. In round k, local rank i sends to element
/// i + `shifts[k]` of the cyclic list `ranks`. With chassis of equal size, each round is a
/// permutation of all ranks in which the local rank changes by a constant.
struct PeerRounds {
  std::vector<int> ranks;
  std::vector<int> shifts;

  int get_receiver(std::size_t local_rank, std::size_t round) const {
    return ranks[(local_rank + shifts[round]) % ranks.size()];
  }
};

/// Orders the `count` shifts from `first_shift`. If they are not all concurrent, the order is a
/// golden-ratio sequence, so that the concurrent rounds mix near and far peers in all directions.
std::vector<int> make_round_shifts(int first_shift, int count) {
  int stride =
      count > max_concurrent_sends ? static_cast<int>(std::lround(count / std::numbers::phi)) : 1;
  while (std::gcd(stride, count) > 1) ++stride;
  std::vector<int> shifts(count);
  for (int round = 0; round < count; ++round) shifts[round] = first_shift + round * stride % count;
  return shifts;
}

PeerRounds make_peer_rounds(const RankLayout& layout, std::size_t chassis_index, PeerScope scope) {
  if (scope == PeerScope::chassis) {
    const std::vector<int>& ranks = layout.chassis[chassis_index].ranks;
    return {ranks, make_round_shifts(1, static_cast<int>(ranks.size()) - 1)};
  }
  std::vector<int> ranks;
  for (std::size_t distance = 1; distance < layout.chassis.size(); ++distance) {
    ranks.append_range(layout.chassis[(chassis_index + distance) % layout.chassis.size()].ranks);
  }
  return {ranks, make_round_shifts(0, static_cast<int>(ranks.size()))};
}

/// Calls `visitor(sender, receiver)` for each ordered pair of ranks in `scope`, in round order.
template <typename Visitor>
void visit_peer_pairs(const RankLayout& layout, PeerScope scope, const Visitor& visitor) {
  std::vector<PeerRounds> rounds_by_chassis;
  std::size_t round_count = 0;
  for (std::size_t index = 0; index < layout.chassis.size(); ++index) {
    rounds_by_chassis.push_back(make_peer_rounds(layout, index, scope));
    round_count = std::max(round_count, rounds_by_chassis.back().shifts.size());
  }
  for (std::size_t round = 0; round < round_count; ++round) {
    for (const auto [chassis, rounds] : std::views::zip(layout.chassis, rounds_by_chassis)) {
      if (round >= rounds.shifts.size()) continue;
      for (const auto [local_rank, sender] : std::views::enumerate(chassis.ranks)) {
        visitor(sender, rounds.get_receiver(local_rank, round));
      }
    }
  }
}

/// Adds one receiving thread block per rank, and appends the matching send steps to
/// `send_steps_by_rank`. Returns the thread block of rank 0; the others follow consecutively.
int add_direct_receivers(Schedule& schedule, const RankLayout& layout, const DirectPhase& phase,
                         std::vector<ScopedSendSteps>& send_steps_by_rank) {
  const int first_block = static_cast<int>(schedule.thread_blocks.size());
  for (int rank = 0; rank < schedule.rank_count; ++rank) schedule.add_thread_block({rank});
  for (const PeerScope scope : {PeerScope::chassis, PeerScope::network}) {
    visit_peer_pairs(layout, scope, [&](int sender, int receiver) {
      if (!phase.has_message(sender, receiver)) return;
      const int connection = schedule.add_connection(sender, receiver);
      send_steps_by_rank[sender][std::to_underlying(scope)].push_back(
          {.source = phase.get_source_address(sender, receiver), .send_connection = connection});
      std::vector<ScheduleStep>& steps = schedule.thread_blocks[first_block + receiver].steps;
      ScheduleStep recv_step{.recv_connection = connection,
                             .destination = phase.get_destination_address(sender, receiver),
                             .fused = !phase.is_reduction()};
      if (phase.is_reduction()) {
        recv_step.source =
            steps.empty() ? phase.get_source_address(receiver, receiver) : recv_step.destination;
      }
      steps.push_back(recv_step);
    });
  }
  return first_block;
}

/// The number of thread blocks that divides `send_count` sends into the fewest batches of at most
/// `max_concurrent_sends`, with balanced batch sizes.
int compute_send_block_count(int send_count) {
  const int batch_count = (send_count + max_concurrent_sends - 1) / max_concurrent_sends;
  return batch_count > 0 ? (send_count + batch_count - 1) / batch_count : 0;
}

/// Makes each batch of sends wait for the preceding batch. Send i of `send_count` is step
/// i / `block_count` of thread block `first_block` + i % `block_count`, and step i of the barrier
/// waits for it.
void add_batch_barrier(Schedule& schedule, int first_block, int block_count, int send_count) {
  const int barrier = schedule.add_thread_block({schedule.thread_blocks[first_block].participant});
  const int last_batch = (send_count - 1) / block_count;
  for (int send = 0; send < send_count; ++send) {
    const int block = first_block + send % block_count;
    const int batch = send / block_count;
    if (batch < last_batch) {
      schedule.thread_blocks[barrier].steps.push_back(
          {.fused = true, .dependency_block = block, .dependency_step = batch});
    }
    if (batch == 0) continue;
    ScheduleStep& step = schedule.thread_blocks[block].steps[batch];
    step.dependency_block = barrier;
    step.dependency_step = batch * block_count - 1;
  }
}

/// Distributes `steps` round-robin over new thread blocks. Each send has `channel_fraction` of the
/// kernel's capacity, so all blocks of a rank end together if the kernel limits their rate.
///
/// Network sends advance in batches. Otherwise differences in path latency accumulate, until the
/// rounds of different ranks overlap and cause incast.
void add_direct_senders(Schedule& schedule, int rank, PeerScope scope,
                        const std::vector<ScheduleStep>& steps, double channel_fraction,
                        int dependency_block) {
  const int send_count = static_cast<int>(steps.size());
  const int block_count = compute_send_block_count(send_count);
  const bool has_barrier = scope == PeerScope::network && send_count > block_count;
  const int first_block = static_cast<int>(schedule.thread_blocks.size());
  for (int index = 0; index < block_count; ++index) {
    ThreadBlock block{rank};
    block.steps.assign_range(steps | std::views::drop(index) | std::views::stride(block_count));
    const double sends_per_block = has_barrier ? static_cast<double>(send_count) / block_count
                                               : static_cast<double>(block.steps.size());
    block.channel_fraction = sends_per_block * channel_fraction;
    const int send_block = schedule.add_thread_block(std::move(block));
    if (dependency_block != no_thread_block) schedule.add_dependency(send_block, dependency_block);
  }
  if (has_barrier) add_batch_barrier(schedule, first_block, block_count, send_count);
}

/// Returns the receiving thread block of rank 0. `previous_receivers` is the return value for the
/// phase that must complete first, or `no_thread_block`.
int add_direct_phase(Schedule& schedule, const RankLayout& layout, const DirectPhase& phase,
                     int previous_receivers) {
  std::vector<ScopedSendSteps> send_steps_by_rank(schedule.rank_count);
  const int first_receiver = add_direct_receivers(schedule, layout, phase, send_steps_by_rank);
  for (int rank = 0; rank < schedule.rank_count; ++rank) {
    int dependency_block = no_thread_block;
    if (previous_receivers != no_thread_block) {
      dependency_block = previous_receivers + rank;
    } else if (!phase.is_reduction() && phase.has_message(rank, rank)) {
      const ScheduleStep local_copy{.source = phase.get_source_address(rank, rank),
                                    .destination = phase.get_destination_address(rank, rank)};
      dependency_block = schedule.add_thread_block({rank, 1, {local_copy}});
    }
    const auto& [chassis_steps, network_steps] = send_steps_by_rank[rank];
    const std::size_t send_count = chassis_steps.size() + network_steps.size();
    if (send_count == 0) continue;
    const double fraction = 1 / static_cast<double>(send_count);
    add_direct_senders(schedule, rank, PeerScope::chassis, chassis_steps, fraction,
                       dependency_block);
    add_direct_senders(schedule, rank, PeerScope::network, network_steps, fraction,
                       dependency_block);
  }
  return first_receiver;
}

}  // namespace

void build_direct_schedule(Schedule& schedule, const ScheduleRequest& request) {
  const bool is_all_reduce = request.kind == Collective::all_reduce;
  schedule.chunk_count = is_rooted(request.kind) ? 1 : schedule.rank_count;
  for (int chunk = 0; chunk < schedule.chunk_count; ++chunk) {
    schedule.set_chunk_owner(chunk, 1, chunk);
  }
  const DirectPhase first_phase{is_all_reduce ? Collective::reduce_scatter : request.kind,
                                request.root, ChunkBuffer::input};
  if (first_phase.is_reduction()) schedule.pipeline = {.partition_count = 1};
  const int first_receiver =
      add_direct_phase(schedule, request.layout, first_phase, no_thread_block);
  if (is_all_reduce) {
    add_direct_phase(schedule, request.layout, {Collective::all_gather, 0, ChunkBuffer::output},
                     first_receiver);
  }
}

}  // namespace flitwise
