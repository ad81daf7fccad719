#include "flitwise/collective/verifier.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <format>
#include <list>
#include <optional>
#include <ranges>
#include <stdexcept>
#include <utility>
#include <vector>

namespace flitwise {
namespace {

/// The sum of input chunk `chunk` over `ranks`. Empty `ranks` represents uninitialised memory.
struct SymbolicChunk {
  int chunk = 0;
  std::vector<int> ranks;  ///< ranks in ascending order

  bool operator==(const SymbolicChunk&) const = default;
};
using SymbolicBuffer = std::vector<SymbolicChunk>;

struct VerificationError : std::runtime_error {
  template <typename... Args>
  explicit VerificationError(std::format_string<Args...> format, Args&&... args)
      : std::runtime_error(std::format(format, std::forward<Args>(args)...)) {}
};

class SymbolicExecutor {
 public:
  explicit SymbolicExecutor(const Schedule& schedule)
      : schedule_(schedule),
        buffers_(schedule.rank_count + schedule.switches.size()),
        message_queues_(schedule.connections.size()),
        blocked_receivers_(schedule.connections.size(), no_thread_block),
        block_states_(schedule.thread_blocks.size()) {
    for (int rank = 0; rank < schedule.rank_count; ++rank) {
      for (int chunk = 0; chunk < schedule.chunk_count; ++chunk) {
        if (!has_input_chunk(rank, chunk)) continue;
        get_chunk(rank, {ChunkBuffer::input, chunk}, 0) = {chunk, {rank}};
      }
    }
  }

  /// Throws VerificationError at the first violation.
  void execute_schedule(bool descending_order) {
    ready_blocks_.assign_range(std::views::iota(0, static_cast<int>(block_states_.size())));
    if (descending_order) std::ranges::reverse(ready_blocks_);
    for (; !ready_blocks_.empty(); ready_blocks_.pop_front()) advance_block(ready_blocks_.front());
    check_termination();
    if (schedule_.kind) check_outputs();
  }

 private:
  struct BlockState {
    int step_index = 0;
    int repetition = 0;
    std::vector<int> waiting_blocks;
  };

  bool has_input_chunk(int rank, int chunk) const {
    if (schedule_.kind == Collective::all_gather) return schedule_.chunk_owners[chunk] == rank;
    return schedule_.kind != Collective::broadcast || rank == schedule_.root;
  }

  SymbolicChunk& get_chunk(int participant, ChunkAddress address, int shift) {
    if (schedule_.in_place && address.buffer == ChunkBuffer::output) {
      address.buffer = ChunkBuffer::input;
    }
    const int length = address.buffer == ChunkBuffer::scratch ? schedule_.scratch_chunk_count
                                                              : schedule_.chunk_count;
    const int index = address.offset + shift;
    if (index < 0 || index >= length) {
      throw VerificationError("accesses chunk {} of a buffer of {} chunks", index, length);
    }
    SymbolicBuffer& buffer = buffers_[participant][std::to_underlying(address.buffer)];
    buffer.resize(length);
    return buffer[index];
  }

  std::string format_current_step(int block) const {
    const int participant = schedule_.thread_blocks[block].participant;
    const auto local_block = std::ranges::count(std::views::take(schedule_.thread_blocks, block),
                                                participant, &ThreadBlock::participant);
    return std::format("rank {}, thread block {}, step {}", participant, local_block,
                       block_states_[block].step_index);
  }

  /// Executes steps until `block` terminates or has to wait for a dependency or a message.
  void advance_block(int block) {
    BlockState& state = block_states_[block];
    const ThreadBlock& thread_block = schedule_.thread_blocks[block];
    while (state.step_index < std::ssize(thread_block.steps)) {
      const ScheduleStep& step = thread_block.steps[state.step_index];
      if (step.dependency_block != no_thread_block) {
        BlockState& dependency = block_states_[step.dependency_block];
        if (dependency.step_index < schedule_.get_required_step_count(step)) {
          dependency.waiting_blocks.push_back(block);
          return;
        }
      }
      if (step.recv_connection != no_connection && message_queues_[step.recv_connection].empty()) {
        blocked_receivers_[step.recv_connection] = block;
        return;
      }
      try {
        execute_step(thread_block.participant, step, step.get_chunk_shift(state.repetition));
      } catch (const VerificationError& error) {
        throw VerificationError("{} {}", format_current_step(block), error.what());
      }
      if (++state.repetition < step.repeat_count) continue;
      ready_blocks_.append_range(state.waiting_blocks);
      state = {state.step_index + 1};
    }
  }

  void execute_step(int participant, const ScheduleStep& step, int shift) {
    SymbolicBuffer sums = step.recv_connection == no_connection
                              ? SymbolicBuffer(step.chunk_count)
                              : receive_message(participant, step);
    for (int i = 0; i < step.chunk_count; ++i) {
      if (step.source.has_buffer()) {
        accumulate_chunk(sums[i], get_chunk(participant, step.source, shift + i));
      }
      if (step.accumulates) {
        accumulate_chunk(sums[i], get_chunk(participant, step.destination, shift + i));
      }
    }
    for (int i = 0; i < step.chunk_count && step.destination.has_buffer(); ++i) {
      get_chunk(participant, step.destination, shift + i) = sums[i];
    }
    if (step.send_connection != no_connection) {
      send_message(participant, step.send_connection, std::move(sums));
    }
  }

  SymbolicBuffer receive_message(int participant, const ScheduleStep& step) {
    SymbolicBuffer message = std::move(message_queues_[step.recv_connection].front());
    message_queues_[step.recv_connection].pop_front();
    const int receiver = schedule_.connections[step.recv_connection].receiver;
    if (receiver != participant) {
      throw VerificationError("receives on a connection whose receiver is rank {}", receiver);
    }
    if (std::ssize(message) != step.chunk_count) {
      throw VerificationError("receives a message of {} chunks, but expects {}", message.size(),
                              step.chunk_count);
    }
    return message;
  }

  void send_message(int participant, int connection, SymbolicBuffer message) {
    const int sender = schedule_.connections[connection].sender;
    if (sender != participant) {
      throw VerificationError("sends on a connection whose sender is rank {}", sender);
    }
    message_queues_[connection].push_back(std::move(message));
    const int receiver = std::exchange(blocked_receivers_[connection], no_thread_block);
    if (receiver != no_thread_block) ready_blocks_.push_back(receiver);
  }

  void accumulate_chunk(SymbolicChunk& sum, const SymbolicChunk& operand) const {
    if (!schedule_.kind) return;
    if (operand.ranks.empty()) throw VerificationError("reads an uninitialised chunk");
    if (!sum.ranks.empty() && sum.chunk != operand.chunk) {
      throw VerificationError("reduces mismatched chunks {} and {}", sum.chunk, operand.chunk);
    }
    sum.chunk = operand.chunk;
    const auto middle = sum.ranks.insert_range(sum.ranks.end(), operand.ranks);
    std::ranges::inplace_merge(sum.ranks, middle);
    const auto duplicate = std::ranges::adjacent_find(sum.ranks);
    if (duplicate != sum.ranks.end()) {
      throw VerificationError("reduces chunk {} of rank {} twice", sum.chunk, *duplicate);
    }
  }

  void check_termination() const {
    for (int block = 0; block < std::ssize(block_states_); ++block) {
      if (block_states_[block].step_index < std::ssize(schedule_.thread_blocks[block].steps)) {
        throw VerificationError("{} is deadlocked", format_current_step(block));
      }
    }
    for (const auto [connection, queue] : std::views::zip(schedule_.connections, message_queues_)) {
      if (queue.empty()) continue;
      throw VerificationError("rank {} never receives a message from rank {}", connection.receiver,
                              connection.sender);
    }
  }

  /// Returns `nullopt` if the collective leaves output chunk `chunk` of `rank` unspecified.
  std::optional<SymbolicChunk> compute_expected_output(int rank, int chunk) const {
    const int chunks_per_rank = schedule_.chunk_count / schedule_.rank_count;
    switch (*schedule_.kind) {
      case Collective::all_gather:
        return SymbolicChunk{chunk, {schedule_.chunk_owners[chunk]}};
      case Collective::broadcast:
        return SymbolicChunk{chunk, {schedule_.root}};
      case Collective::all_to_all:
        return SymbolicChunk{rank * chunks_per_rank + chunk % chunks_per_rank,
                             {chunk / chunks_per_rank}};
      case Collective::reduce_scatter:
        if (schedule_.chunk_owners[chunk] != rank) return std::nullopt;
        break;
      case Collective::reduce:
        if (schedule_.root != rank) return std::nullopt;
        break;
      case Collective::all_reduce:
        break;
    }
    return SymbolicChunk{chunk,
                         std::ranges::to<std::vector>(std::views::iota(0, schedule_.rank_count))};
  }

  void check_outputs() {
    const bool is_sharded =
        schedule_.kind == Collective::all_gather || schedule_.kind == Collective::reduce_scatter;
    for (int rank = 0; rank < schedule_.rank_count; ++rank) {
      if (is_sharded) check_shard_size(rank);
      for (int chunk = 0; chunk < schedule_.chunk_count; ++chunk) {
        const auto expected = compute_expected_output(rank, chunk);
        if (expected && get_chunk(rank, {ChunkBuffer::output, chunk}, 0) != *expected) {
          throw VerificationError("rank {} has an incorrect result in output chunk {}", rank,
                                  chunk);
        }
      }
    }
  }

  void check_shard_size(int rank) const {
    const auto owned_count = std::ranges::count(schedule_.chunk_owners, rank);
    if (owned_count * schedule_.rank_count == schedule_.chunk_count) return;
    throw VerificationError("rank {} owns {} of {} chunks, but must own 1/{} of them", rank,
                            owned_count, schedule_.chunk_count, schedule_.rank_count);
  }

  const Schedule& schedule_;
  std::vector<std::array<SymbolicBuffer, 4>> buffers_;  ///< indexed by participant and ChunkBuffer
  std::vector<std::list<SymbolicBuffer>> message_queues_;  ///< indexed by connection
  std::vector<int> blocked_receivers_;  ///< the thread block that is blocked on each connection
  std::vector<BlockState> block_states_;
  std::deque<int> ready_blocks_;
};

}  // namespace

std::expected<void, std::string> verify_schedule(const Schedule& schedule) {
  try {
    for (const bool descending_order : {false, true}) {
      SymbolicExecutor(schedule).execute_schedule(descending_order);
    }
  } catch (const VerificationError& error) {
    return std::unexpected(error.what());
  }
  return {};
}

}  // namespace flitwise
