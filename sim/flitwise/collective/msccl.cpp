#include "flitwise/collective/msccl.hpp"

#include <pugixml.hpp>

#include <algorithm>
#include <cstddef>
#include <format>
#include <iterator>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "flitwise/collective/verifier.hpp"
#include "flitwise/config/files.hpp"
#include "flitwise/config/input_error.hpp"
#include "flitwise/config/named_rows.hpp"
#include "flitwise/config/text.hpp"

namespace flitwise {
namespace {

constexpr int max_msccl_ranks = 4096;
/// The limit on buffer chunks over all ranks, which bounds the verifier's memory.
constexpr int max_msccl_chunks = 2'000'000;
/// The limit on the sum of `cnt` over all steps, which bounds the verifier's run time.
constexpr int max_msccl_processed_chunks = 10 * max_msccl_chunks;

struct MscclStepType {
  const char* name;
  bool receives, reads, stores, sends, accumulates;
};

// clang-format off
constexpr MscclStepType msccl_step_types[] = {
    {"s",    false, true,  false, true,  false},
    {"r",    true,  false, true,  false, false},
    {"rcs",  true,  false, true,  true,  false},
    {"rrc",  true,  true,  true,  false, false},
    {"rrs",  true,  true,  false, true,  false},
    {"rrcs", true,  true,  true,  true,  false},
    {"cpy",  false, true,  true,  false, false},
    {"re",   false, true,  true,  false, true},
    {"nop",  false, false, false, false, false},
};
// clang-format on

/// Parses the `coll` attribute. Returns `nullopt` for a custom collective, whose expected result is
/// unknown.
std::optional<Collective> parse_msccl_collective(const std::string& coll) {
  const auto remove_separators = [](const std::string& name) {
    std::string normalized = normalize_name(name);
    std::erase(normalized, '-');
    return normalized;
  };
  for (const auto [index, name] : std::views::enumerate(get_collective_names())) {
    if (remove_separators(name) == remove_separators(coll)) return static_cast<Collective>(index);
  }
  return std::nullopt;
}

class MscclReader {
 public:
  explicit MscclReader(const std::filesystem::path& file)
      : file_name_(file.string()), text_(read_file(file)) {
    for (const auto [offset, character] : std::views::enumerate(text_)) {
      if (character == '\n') line_offsets_.push_back(offset + 1);
    }
  }

  MscclProgram read_program() {
    pugi::xml_document document;
    if (const auto result = document.load_buffer(text_.data(), text_.size()); !result) {
      throw InputError(get_source_location(result.offset),
                       std::format("not well-formed XML: {}", result.description()));
    }
    const pugi::xml_node algo = document.child("algo");
    if (!algo) {
      throw_input_error(document.document_element(),
                        std::format("the root element is <{}>, but MSCCL XML requires <algo>",
                                    document.document_element().name()));
    }
    read_algo_attributes(algo);
    const std::vector<pugi::xml_node> gpus = read_indexed_children(algo, "gpu", "id");
    for (int rank = 0; rank < schedule_.rank_count; ++rank) read_gpu_element(gpus[rank], rank);
    if (schedule_.thread_blocks.empty()) {
      throw_input_error(algo, "the schedule has no thread blocks; add <tb> elements");
    }
    for (ThreadBlock& block : schedule_.thread_blocks) {
      block.channel_fraction = 1.0 / program_.max_blocks_per_gpu;
    }
    if (const auto verification = verify_schedule(schedule_); !verification) {
      throw_input_error(algo,
                        std::format("schedule verification failed: {}; correct the <step> elements",
                                    verification.error()));
    }
    return std::move(program_);
  }

 private:
  struct ThreadBlockElement {
    pugi::xml_node element;
    std::vector<pugi::xml_node> steps;
  };

  SourceLocation get_source_location(std::ptrdiff_t offset) const {
    const auto next_line =
        std::ranges::upper_bound(line_offsets_, std::max<std::ptrdiff_t>(offset, 0));
    return {file_name_, static_cast<int>(next_line - line_offsets_.begin()),
            static_cast<int>(offset - next_line[-1]) + 1};
  }

  [[noreturn]] void throw_input_error(pugi::xml_node element, const std::string& message) const {
    throw InputError(get_source_location(element.offset_debug()), message);
  }

  /// The attribute is required if `default_text` is null.
  Value read_attribute(pugi::xml_node element, const char* name,
                       const char* default_text = nullptr) const {
    const pugi::xml_attribute attribute = element.attribute(name);
    if (!attribute && !default_text) {
      throw_input_error(element,
                        std::format("<{}> requires the attribute `{}`", element.name(), name));
    }
    return Value::of_text(std::string(trim_whitespace(attribute.as_string(default_text))),
                          get_source_location(element.offset_debug()));
  }

  int read_integer(pugi::xml_node element, const char* name, int min, std::ptrdiff_t max,
                   const char* default_text = nullptr) const {
    // `value` has no source location, so that `name` can be inserted between location and message.
    const Value value = Value::of_text(read_attribute(element, name, default_text).text());
    try {
      return static_cast<int>(value.integer(min, max));
    } catch (const InputError& error) {
      throw_input_error(element, std::format("{}: {}", name, error.what()));
    }
  }

  /// The `tag` children of `parent`, sorted by the attribute `index_name`, whose values must be a
  /// permutation of 0 to the child count minus 1.
  std::vector<pugi::xml_node> read_indexed_children(pugi::xml_node parent, const char* tag,
                                                    const char* index_name) const {
    const auto children = parent.children(tag);
    std::vector<pugi::xml_node> sorted(std::distance(children.begin(), children.end()));
    for (const pugi::xml_node child : children) {
      const int index = read_integer(child, index_name, 0, max_msccl_chunks);
      if (index >= std::ssize(sorted) || sorted[index]) {
        throw_input_error(
            child, std::format("`{}` ({}) is a duplicate or out of range; number the <{}> elements "
                               "from 0 to {}",
                               index_name, index, tag, sorted.size() - 1));
      }
      sorted[index] = child;
    }
    return sorted;
  }

  void read_algo_attributes(pugi::xml_node algo) {
    const int gpu_count = static_cast<int>(read_indexed_children(algo, "gpu", "id").size());
    schedule_.rank_count =
        read_integer(algo, "ngpus", 1, max_msccl_ranks, std::to_string(gpu_count).c_str());
    if (schedule_.rank_count != gpu_count) {
      throw_input_error(algo,
                        std::format("`ngpus` ({}) must equal the number of <gpu> elements ({})",
                                    schedule_.rank_count, gpu_count));
    }
    program_.name = algo.attribute("name").as_string("msccl");
    program_.protocol = static_cast<CollectiveProtocol>(
        read_attribute(algo, "proto", "simple").keyword({"ll", "ll128", "simple"}));
    schedule_.kind = parse_msccl_collective(algo.attribute("coll").as_string());
    schedule_.chunk_count = read_integer(algo, "nchunksperloop", 1, max_msccl_chunks / gpu_count);
    schedule_.in_place = read_integer(algo, "inplace", 0, 1, "0") == 1;
    schedule_.root = read_integer(algo, "root", 0, gpu_count - 1, "0");
    const bool is_sharded = schedule_.kind == Collective::all_gather ||
                            schedule_.kind == Collective::reduce_scatter ||
                            schedule_.kind == Collective::all_to_all;
    if (is_sharded && schedule_.chunk_count % gpu_count != 0) {
      throw_input_error(
          algo, std::format("`nchunksperloop` ({}) must be a multiple of `ngpus` ({}) for {}",
                            schedule_.chunk_count, gpu_count, get_name(*schedule_.kind)));
    }
    const int chunks_per_rank = schedule_.chunk_count / gpu_count;
    for (int rank = 0; rank < gpu_count; ++rank) {
      schedule_.set_chunk_owner(rank * chunks_per_rank, chunks_per_rank, rank);
    }
  }

  void read_gpu_element(pugi::xml_node gpu, int rank) {
    const int scratch_chunk_count =
        read_integer(gpu, "s_chunks", 0, max_msccl_chunks / schedule_.rank_count, "0");
    schedule_.scratch_chunk_count = std::max(schedule_.scratch_chunk_count, scratch_chunk_count);
    std::vector<ThreadBlockElement> blocks;
    for (const pugi::xml_node element : read_indexed_children(gpu, "tb", "id")) {
      blocks.push_back({element, read_indexed_children(element, "step", "s")});
    }
    program_.max_blocks_per_gpu =
        std::max(program_.max_blocks_per_gpu, static_cast<int>(blocks.size()));
    const int first_block = static_cast<int>(schedule_.thread_blocks.size());
    for (const ThreadBlockElement& block : blocks) {
      const int recv_connection = read_connection(block.element, rank, "recv");
      const int send_connection = read_connection(block.element, rank, "send");
      ThreadBlock thread_block{rank};
      for (const pugi::xml_node element : block.steps) {
        ScheduleStep& step = thread_block.steps.emplace_back(
            read_step(element, rank, recv_connection, send_connection));
        const int dependency_id = read_integer(element, "depid", -1, std::ssize(blocks) - 1, "-1");
        if (dependency_id < 0) continue;
        step.dependency_block = first_block + dependency_id;
        step.dependency_step =
            read_integer(element, "deps", 0, std::ssize(blocks[dependency_id].steps) - 1);
      }
      schedule_.add_thread_block(std::move(thread_block));
    }
  }

  /// `direction` is the attribute name, "send" or "recv". Returns `no_connection` for peer -1.
  int read_connection(pugi::xml_node block, int rank, const char* direction) {
    const int peer = read_integer(block, direction, -1, schedule_.rank_count - 1, "-1");
    if (peer < 0) return no_connection;
    if (peer == rank) {
      throw_input_error(block, std::format("`{}` ({}) equals the id of the enclosing <gpu>; "
                                           "specify another rank, or -1 for no peer",
                                           direction, peer));
    }
    const bool is_sender = direction == std::string_view("send");
    const auto [sender, receiver] = is_sender ? std::pair(rank, peer) : std::pair(peer, rank);
    const int channel = read_integer(block, "chan", 0, max_msccl_chunks, "0");
    const auto [entry, inserted] = connections_.try_emplace({sender, receiver, channel});
    if (inserted) entry->second = schedule_.add_connection(sender, receiver);
    if (!bound_endpoints_.emplace(entry->second, is_sender).second) {
      throw_input_error(block, std::format("another thread block of rank {} has the same `{}` ({}) "
                                           "and `chan` ({}); use a different `chan`",
                                           rank, direction, peer, channel));
    }
    return entry->second;
  }

  ScheduleStep read_step(pugi::xml_node element, int rank, int recv_connection,
                         int send_connection) {
    const MscclStepType& type = get_row_by_name(read_attribute(element, "type"), msccl_step_types);
    const bool lacks_recv_peer = type.receives && recv_connection == no_connection;
    if (lacks_recv_peer || (type.sends && send_connection == no_connection)) {
      throw_input_error(element,
                        std::format("step type {} requires a peer; set `{}` in the enclosing <tb>",
                                    type.name, lacks_recv_peer ? "recv" : "send"));
    }
    if (!type.reads && !type.stores) return {.fused = true};
    ScheduleStep step{.recv_connection = type.receives ? recv_connection : no_connection,
                      .send_connection = type.sends ? send_connection : no_connection,
                      .chunk_count = read_integer(element, "cnt", 1, max_msccl_chunks, "1"),
                      .accumulates = type.accumulates};
    processed_chunk_count_ += step.chunk_count;
    if (processed_chunk_count_ > max_msccl_processed_chunks) {
      throw_input_error(element, std::format("the sum of `cnt` over all steps exceeds the limit of "
                                             "{}; use fewer, larger chunks",
                                             max_msccl_processed_chunks));
    }
    if (type.reads) step.source = read_address(element, "srcbuf", "srcoff", rank);
    if (type.stores) step.destination = read_address(element, "dstbuf", "dstoff", rank);
    return step;
  }

  /// An offset into a buffer that holds only the shard of `rank` is converted to an offset into the
  /// full array.
  ChunkAddress read_address(pugi::xml_node element, const char* buffer_name,
                            const char* offset_name, int rank) const {
    const auto buffer = read_attribute(element, buffer_name)
                            .choice<ChunkBuffer>({{"i", ChunkBuffer::input},
                                                  {"o", ChunkBuffer::output},
                                                  {"s", ChunkBuffer::scratch}});
    const bool is_shard =
        (buffer == ChunkBuffer::input && schedule_.kind == Collective::all_gather) ||
        (buffer == ChunkBuffer::output && schedule_.kind == Collective::reduce_scatter);
    const int base_offset = is_shard ? schedule_.chunk_count / schedule_.rank_count * rank : 0;
    return {buffer, base_offset + read_integer(element, offset_name, 0, max_msccl_chunks)};
  }

  std::string file_name_;
  std::string text_;
  std::vector<std::ptrdiff_t> line_offsets_{0};
  MscclProgram program_;
  Schedule& schedule_ = program_.schedule;
  std::map<std::tuple<int, int, int>, int> connections_;  ///< keyed by (sender, receiver, channel)
  /// The (connection, is_sender) pairs that already belong to a thread block.
  std::set<std::pair<int, bool>> bound_endpoints_;
  int processed_chunk_count_ = 0;
};

}  // namespace

MscclProgram load_msccl(const std::filesystem::path& file) {
  return MscclReader(file).read_program();
}

}  // namespace flitwise
