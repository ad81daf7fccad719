#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "flitwise/collective/algorithms/builders.hpp"

namespace flitwise {
namespace {

/// Rabenseifner's algorithm: recursive-halving reduce-scatter and recursive-doubling all-gather
/// over a power-of-two number of virtual ranks. Each virtual rank consists of a leader rank and at
/// most one extra rank, which sends its data to the leader before the first round and receives its
/// result after the last. Chunks are ordered by virtual rank, so each message is one contiguous
/// range. The thread block of each rank has the index of that rank.
class HalvingDoublingBuilder {
 public:
  /// Consecutive elements of `ranks` exchange the largest messages.
  HalvingDoublingBuilder(Schedule& schedule, const std::vector<int>& ranks)
      : schedule_(schedule),
        virtual_rank_count_(
            static_cast<int>(std::bit_floor(static_cast<unsigned>(schedule.rank_count)))),
        current_buffers_(schedule.rank_count, ChunkBuffer::input) {
    const int extra_rank_count = schedule.rank_count - virtual_rank_count_;
    chunk_offsets_.push_back(0);
    for (int virtual_rank = 0; virtual_rank < virtual_rank_count_; ++virtual_rank) {
      // The bit-reversal permutation assigns the largest messages to adjacent ranks.
      int reversed_index = 0;
      for (int bit = 1; bit < virtual_rank_count_; bit *= 2) {
        reversed_index = reversed_index * 2 + virtual_rank / bit % 2;
      }
      const int leader_index = reversed_index + std::min(reversed_index, extra_rank_count);
      schedule.set_chunk_owner(chunk_offsets_.back(), 1, ranks[leader_index]);
      if (reversed_index < extra_rank_count) {
        schedule.set_chunk_owner(chunk_offsets_.back() + 1, 1, ranks[leader_index + 1]);
      }
      chunk_offsets_.push_back(static_cast<int>(schedule.chunk_owners.size()));
    }
    schedule.chunk_count = schedule.rank_count;
    for (int rank = 0; rank < schedule.rank_count; ++rank) schedule.add_thread_block({rank});
  }

  void build_schedule() {
    const bool has_reduction = schedule_.kind != Collective::all_gather;
    const bool has_gather = schedule_.kind != Collective::reduce_scatter;
    if (!has_reduction) add_local_copies();
    add_extra_rank_round(true, has_reduction);
    for (int distance = virtual_rank_count_ / 2; has_reduction && distance >= 1; distance /= 2) {
      add_pairwise_round(distance, true);
    }
    for (int distance = 1; has_gather && distance < virtual_rank_count_; distance *= 2) {
      add_pairwise_round(distance, false);
    }
    add_extra_rank_round(false, has_gather);
  }

 private:
  struct Message {
    int sender, receiver, first_chunk, end_chunk;
  };

  void add_local_copies() {
    for (int chunk = 0; chunk < schedule_.chunk_count; ++chunk) {
      const int rank = schedule_.chunk_owners[chunk];
      schedule_.thread_blocks[rank].steps.push_back(
          {.source = {ChunkBuffer::input, chunk}, .destination = {ChunkBuffer::output, chunk}});
      current_buffers_[rank] = ChunkBuffer::output;
    }
  }

  /// Adds one message between each extra rank and its leader. The message holds all chunks if
  /// `sends_full_array` is true, and otherwise only the extra rank's chunk.
  void add_extra_rank_round(bool sends_to_leader, bool sends_full_array) {
    std::vector<Message> messages;
    for (int virtual_rank = 0; virtual_rank < virtual_rank_count_; ++virtual_rank) {
      const int chunk = chunk_offsets_[virtual_rank] + 1;
      if (chunk == chunk_offsets_[virtual_rank + 1]) continue;
      Message message{get_leader_rank(virtual_rank), schedule_.chunk_owners[chunk],
                      sends_full_array ? 0 : chunk,
                      sends_full_array ? schedule_.chunk_count : chunk + 1};
      if (sends_to_leader) std::swap(message.sender, message.receiver);
      messages.push_back(message);
    }
    add_messages(messages, sends_to_leader && sends_full_array);
  }

  /// Each virtual rank v sends to v XOR `distance`: the receiver's chunk range if `is_reduction` is
  /// true, and otherwise the sender's chunk range.
  void add_pairwise_round(int distance, bool is_reduction) {
    std::vector<Message> messages;
    for (int virtual_rank = 0; virtual_rank < virtual_rank_count_; ++virtual_rank) {
      const int peer = virtual_rank ^ distance;
      const int range_begin = (is_reduction ? peer : virtual_rank) / distance * distance;
      messages.push_back({get_leader_rank(virtual_rank), get_leader_rank(peer),
                          chunk_offsets_[range_begin], chunk_offsets_[range_begin + distance]});
    }
    add_messages(messages, is_reduction);
  }

  /// Appends all send steps before any receive step, which prevents deadlock between peers.
  void add_messages(const std::vector<Message>& messages, bool is_reduction) {
    int connection = static_cast<int>(schedule_.connections.size());
    for (const auto [sender, receiver, first_chunk, end_chunk] : messages) {
      schedule_.thread_blocks[sender].steps.push_back(
          {.source = {current_buffers_[sender], first_chunk},
           .send_connection = schedule_.add_connection(sender, receiver),
           .chunk_count = end_chunk - first_chunk});
    }
    for (const auto [sender, receiver, first_chunk, end_chunk] : messages) {
      schedule_.thread_blocks[receiver].steps.push_back(
          {.recv_connection = connection++,
           .source = {is_reduction ? current_buffers_[receiver] : ChunkBuffer::none, first_chunk},
           .destination = {ChunkBuffer::output, first_chunk},
           .chunk_count = end_chunk - first_chunk,
           .fused = !is_reduction});
      current_buffers_[receiver] = ChunkBuffer::output;
    }
  }

  int get_leader_rank(int virtual_rank) const {
    return schedule_.chunk_owners[chunk_offsets_[virtual_rank]];
  }

  Schedule& schedule_;
  int virtual_rank_count_;
  std::vector<int>
      chunk_offsets_;  ///< each virtual rank's first chunk, followed by the chunk count
  std::vector<ChunkBuffer> current_buffers_;  ///< the buffer that holds each rank's latest data
};

}  // namespace

void build_halving_doubling_schedule(Schedule& schedule, const ScheduleRequest& request) {
  HalvingDoublingBuilder(schedule, request.layout.make_locality_order()).build_schedule();
}

}  // namespace flitwise
