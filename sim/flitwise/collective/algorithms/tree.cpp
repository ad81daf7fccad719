#include <bit>
#include <cstddef>
#include <utility>
#include <vector>

#include "flitwise/collective/algorithms/builders.hpp"

namespace flitwise {
namespace {

/// The parent of node `index` in an in-order binary tree of `node_count` nodes, whose root is node
/// 0 and whose odd nodes are leaves.
int compute_binary_tree_parent(int index, int node_count) {
  const int lowest_bit = index & -index;
  const int full_tree_parent = (index ^ lowest_bit) | lowest_bit << 1;
  return full_tree_parent < node_count ? full_tree_parent : index ^ lowest_bit;
}

struct TreeNodeConnections {
  int to_parent = no_connection;
  int from_parent = no_connection;
  std::vector<int> from_children;
  std::vector<int> to_children;
};

/// Tree node i is `ranks[i]`. The result is indexed by tree node.
std::vector<TreeNodeConnections> add_tree_connections(Schedule& schedule,
                                                      const std::vector<int>& ranks) {
  const int node_count = static_cast<int>(ranks.size());
  std::vector<TreeNodeConnections> connections(node_count);
  for (int child = 1; child < node_count; ++child) {
    const int parent = compute_binary_tree_parent(child, node_count);
    connections[child].to_parent = schedule.add_connection(ranks[child], ranks[parent]);
    connections[child].from_parent = schedule.add_connection(ranks[parent], ranks[child]);
    connections[parent].from_children.push_back(connections[child].to_parent);
    connections[parent].to_children.push_back(connections[child].from_parent);
  }
  return connections;
}

/// Adds the thread blocks of `rank` for the reduction to the root and the broadcast to the leaves.
void add_tree_node_blocks(Schedule& schedule, int rank, const TreeNodeConnections& connections,
                          const CollectivePhase& phase, TreeRankBlocks& rank_blocks) {
  const ChunkAddress result = phase.get_destination_address();
  const int chunk_count = phase.chunks_per_step;
  ChunkAddress partial_sum = phase.get_source_address();
  ThreadBlock reduction_block{rank, phase.channel_fraction};
  for (const int connection : connections.from_children) {
    reduction_block.steps.push_back({.recv_connection = connection,
                                     .source = partial_sum,
                                     .destination = result,
                                     .chunk_count = chunk_count,
                                     .fused = true});
    partial_sum = result;
  }
  const bool is_root = connections.to_parent == no_connection;
  if (!is_root) {
    reduction_block.steps.push_back({.source = partial_sum,
                                     .send_connection = connections.to_parent,
                                     .chunk_count = chunk_count});
  }
  const int input_block = schedule.add_thread_block(std::move(reduction_block));

  const ScheduleStep recv_step{.recv_connection = connections.from_parent,
                               .destination = result,
                               .chunk_count = chunk_count,
                               .fused = true};
  const int result_block =
      is_root ? input_block
              : schedule.add_thread_block({rank, phase.channel_fraction, {recv_step}});
  for (const int connection : connections.to_children) {
    const ScheduleStep send_step{
        .source = result, .send_connection = connection, .chunk_count = chunk_count};
    const int send_block = schedule.add_thread_block({rank, phase.channel_fraction, {send_step}});
    schedule.add_dependency(send_block, result_block);
  }
  rank_blocks.input_blocks.push_back(input_block);
  rank_blocks.result_blocks.push_back(result_block);
}

/// The head of each chain is a tree node. For a single chassis, every rank is a chain of length 1.
std::vector<Rail> make_tree_rails(const ScheduleRequest& request) {
  if (request.layout.chassis.size() > 1) return request.layout.make_rails(request.max_rings);
  Rail rail;
  for (const int rank : request.layout.make_locality_order()) rail.chains.push_back({rank});
  return {rail};
}

/// Adds a reduction along each chain of `rail`, a double binary tree all-reduce over the chain
/// heads, and a broadcast along each chain.
void add_tree_rail(Schedule& schedule, const Rail& rail, int first_chunk, double channel_fraction) {
  std::vector<int> head_ranks;
  head_ranks.reserve(rail.chains.size());
  for (const std::vector<int>& chain : rail.chains) head_ranks.push_back(chain.front());
  const bool has_chains = std::ssize(head_ranks) < schedule.rank_count;
  const std::vector<TreeRankBlocks> tree_blocks =
      add_double_binary_tree(schedule, head_ranks,
                             {first_chunk, rail.weight, channel_fraction / 2,
                              has_chains ? ChunkBuffer::output : ChunkBuffer::input});
  for (std::size_t index = 0; has_chains && index < rail.chains.size(); ++index) {
    const std::vector<int>& chain = rail.chains[index];
    CollectivePhase chain_phase{first_chunk, 2 * rail.weight, channel_fraction / 2};
    const int reduction_block =
        add_chain_reduction(schedule, {chain.rbegin(), chain.rend()}, chain_phase);
    for (const int block : tree_blocks[index].input_blocks) {
      schedule.add_dependency(block, reduction_block);
    }
    chain_phase.source = ChunkBuffer::output;
    const int broadcast_block = add_chain_broadcast(schedule, chain, chain_phase);
    for (const int block : tree_blocks[index].result_blocks) {
      schedule.add_dependency(broadcast_block, block);
    }
  }
}

}  // namespace

std::vector<TreeRankBlocks> add_double_binary_tree(Schedule& schedule,
                                                   const std::vector<int>& ranks,
                                                   const CollectivePhase& phase) {
  const int node_count = static_cast<int>(ranks.size());
  std::vector<TreeRankBlocks> rank_blocks(node_count);
  for (const bool is_second_tree : {false, true}) {
    // The second tree is mirrored for an even `node_count` and shifted for an odd `node_count`, so
    // that the interior nodes of the first tree are leaves of the second.
    const auto get_rank_index = [&](int node) {
      if (!is_second_tree) return node;
      return node_count % 2 == 0 ? node_count - 1 - node : (node + 1) % node_count;
    };
    std::vector<int> tree_ranks(node_count);
    for (int node = 0; node < node_count; ++node) tree_ranks[node] = ranks[get_rank_index(node)];
    CollectivePhase tree_phase = phase;
    if (is_second_tree) tree_phase.first_chunk += phase.chunks_per_step;
    const std::vector<TreeNodeConnections> connections = add_tree_connections(schedule, tree_ranks);
    for (int node = 0; node < node_count; ++node) {
      add_tree_node_blocks(schedule, tree_ranks[node], connections[node], tree_phase,
                           rank_blocks[get_rank_index(node)]);
    }
  }
  return rank_blocks;
}

void build_tree_schedule(Schedule& schedule, const ScheduleRequest& request) {
  const std::vector<Rail> rails = make_tree_rails(request);
  const auto& chains = rails.front().chains;
  const auto height = chains.front().size() - 1 + std::bit_width(chains.size() - 1);
  schedule.pipeline = Schedule::Pipeline::make_pipeline_for_depth(2 * static_cast<int>(height));
  schedule.relay_paths = request.layout.relay_paths;
  const double total_weight = sum_weights(rails);
  for (const Rail& rail : rails) {
    add_tree_rail(schedule, rail, schedule.chunk_count, rail.weight / total_weight);
    schedule.chunk_count += 2 * rail.weight;
  }
}

}  // namespace flitwise
