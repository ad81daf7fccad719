#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "flitwise/collective/collective.hpp"

namespace flitwise {

inline constexpr int no_connection = -1;
inline constexpr int no_thread_block = -1;

/// Offsets into `input` and `output` index the full array, even on a rank that holds one shard.
enum class ChunkBuffer : std::uint8_t { none, input, output, scratch };

struct ChunkAddress {
  ChunkBuffer buffer = ChunkBuffer::none;
  int offset = 0;  ///< offset into the buffer, in chunks

  bool has_buffer() const { return buffer != ChunkBuffer::none; }
};

/// A generalisation of NCCL's recvReduceCopySend primitive: receives from `recv_connection`, adds
/// `source`, stores the sum at `destination` and sends it on `send_connection`. Each of the four
/// operations is optional.
struct ScheduleStep {
  static constexpr int last_step = -1;

  int recv_connection = no_connection;
  ChunkAddress source;
  ChunkAddress destination;
  int send_connection = no_connection;
  int chunk_count = 1;
  bool accumulates = false;  ///< if true, the step also adds the current contents of `destination`
  /// The step takes zero time, because the sender wrote directly to `destination` or because a
  /// later step accounts for the same memory access.
  bool fused = false;

  /// The step waits for step `dependency_step` of thread block `dependency_block`, which belongs to
  /// the same participant.
  int dependency_block = no_thread_block;
  int dependency_step = last_step;

  /// Run-length encoding, which keeps the size of a ring schedule linear in the rank count. The
  /// step executes `repeat_count` times. It starts at `first_segment` and decrements the segment
  /// index modulo `segment_count`. A segment is `chunk_count` consecutive chunks.
  int repeat_count = 1;
  int first_segment = 0;
  int segment_count = 1;

  /// The number of chunks to add to the offsets of `source` and `destination` in `repetition`.
  int get_chunk_shift(int repetition) const {
    return (first_segment + segment_count - repetition) % segment_count * chunk_count;
  }
};

/// One thread block, or several that execute the same steps on disjoint data. Steps run in order.
struct ThreadBlock {
  int participant = 0;
  double channel_fraction = 1;  ///< the fraction of the kernel's channels that this entry models
  std::vector<ScheduleStep> steps;
};

/// A FIFO of messages from one thread block to another. Both fields are participant indices.
struct PeerConnection {
  int sender = 0;
  int receiver = 0;

  bool operator==(const PeerConnection&) const = default;
};

/// A collective, expressed as thread blocks on each participant. Participant indices below
/// `rank_count` are ranks; index `rank_count + i` is the reduction switch `switches[i]`.
struct Schedule {
  /// A pipelined schedule executes in loops, each of which processes a fraction of every chunk.
  struct Pipeline {
    /// The array is this many times as large as the data that one step sends over all channels.
    int partition_count = 1;
    /// The message size is halved once for each threshold that exceeds the loop count.
    std::vector<int> loop_thresholds;

    /// Thresholds for a pipeline whose first message traverses `hop_count` hops.
    static Pipeline make_pipeline_for_depth(int hop_count) {
      return {1, std::vector<int>(8, 16 * hop_count)};
    }
  };

  std::optional<Collective> kind;  ///< unset for a custom MSCCL collective
  int rank_count = 0;
  int root = 0;
  int chunk_count = 0;  ///< the array consists of this many chunks of equal size
  int scratch_chunk_count = 0;
  bool in_place = false;  ///< the output buffer aliases the input buffer
  std::vector<int>
      chunk_owners;  ///< the rank that owns each chunk in all-gather and reduce-scatter
  std::vector<NodeId> switches;
  std::vector<PeerConnection> connections;
  std::vector<ThreadBlock> thread_blocks;
  std::optional<Pipeline> pipeline;
  /// The store-and-forward GPUs, including both ends, of the pairs of a sender and a receiver that
  /// do not use the machine's default path.
  std::map<std::pair<int, int>, std::vector<NodeId>> relay_paths;

  /// Returns the index of the new connection.
  int add_connection(int sender, int receiver);
  /// Returns the index of the new thread block.
  int add_thread_block(ThreadBlock block);
  /// Makes the first step of `dependent_block` wait for the last step of `dependency_block`.
  void add_dependency(int dependent_block, int dependency_block);
  void set_chunk_owner(int first_chunk, int count, int owner_rank);

  bool is_switch(int participant) const { return participant >= rank_count; }
  /// The number of steps that `step.dependency_block` must complete before `step` can start.
  int get_required_step_count(const ScheduleStep& step) const {
    if (step.dependency_step != ScheduleStep::last_step) return step.dependency_step + 1;
    return static_cast<int>(thread_blocks[step.dependency_block].steps.size());
  }
};

}  // namespace flitwise
