#include "flitwise/commands/run/trace_writer.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <format>
#include <functional>
#include <numeric>
#include <ranges>
#include <set>
#include <utility>
#include <vector>

#include "flitwise/commands/run/link_tables.hpp"
#include "flitwise/commands/run/run_timeline.hpp"
#include "flitwise/report/writers/json_text.hpp"

namespace flitwise {
namespace {

constexpr std::size_t max_trace_spans = 100'000;
constexpr std::size_t max_trace_counters = 128;

/// Builds a Trace Event JSON document. Each section is a process and each track is a thread.
class TraceEventBuilder {
 public:
  void begin_section(const std::string& name, bool is_truncated) {
    ++process_id_;
    append_event("M", 0, "process_name",
                 format_args("name", is_truncated ? name + " (truncated)" : name));
  }
  void set_track_name(std::size_t track, const std::string& name) {
    append_event("M", track, "thread_name", format_args("name", name));
  }
  void add_span(std::size_t track, const std::string& name, Time start, Time end,
                const char* arg_key, const Cell& arg_value) {
    append_event("X", track, name,
                 std::format(R"("ts":{},"dur":{},{})", format_microseconds(start),
                             format_microseconds(floor_time_to_ns(end) - floor_time_to_ns(start)),
                             format_args(arg_key, arg_value)));
  }
  void add_instant_event(std::size_t track, const std::string& name, Time time) {
    append_event("i", track, name, R"("s":"t","ts":)" + format_microseconds(time));
  }
  void add_counter_sample(const std::string& name, Time time, double GBps) {
    append_event("C", 0, name,
                 R"("ts":)" + format_microseconds(time) + "," + format_args("GB/s", GBps));
  }
  std::string to_string() const { return std::string(trace_file_prefix) + events_ + "\n]}\n"; }

 private:
  static std::string format_args(const char* key, const Cell& value) {
    return std::format(R"("args":{{"{}":{}}})", key, format_json_value(value));
  }
  /// Trace viewers have nanosecond resolution. Both ends of a span are rounded down, so that
  /// adjacent spans do not overlap.
  static std::chrono::nanoseconds floor_time_to_ns(Time time) {
    return std::chrono::floor<std::chrono::nanoseconds>(time);
  }
  static std::string format_microseconds(Time time) {
    const auto ns = floor_time_to_ns(time).count();
    return std::format("{}.{:03}", ns / 1000, ns % 1000);
  }

  void append_event(const char* phase, std::size_t track, const std::string& name,
                    const std::string& extra_members) {
    // Trace viewers merge equal thread ids across processes, so each process has its own id range.
    constexpr std::size_t thread_ids_per_process = 100'000'000;
    events_ += events_.empty() ? "\n" : ",\n";
    events_ += std::format(R"({{"ph":"{}","pid":{},"tid":{},"name":{},{}}})", phase, process_id_,
                           process_id_ * thread_ids_per_process + track, format_json_value(name),
                           extra_members);
  }

  std::string events_;
  std::size_t process_id_ = 0;
};

void add_timeline_section(TraceEventBuilder& builder, const std::string& name,
                          const Timeline& timeline) {
  std::size_t span_count = 0;
  for (const Timeline::Track& track : timeline.tracks) span_count += track.spans.size();
  builder.begin_section(name, span_count > max_trace_spans);
  std::size_t remaining_spans = max_trace_spans;
  for (const auto& [track_index, track] : std::views::enumerate(timeline.tracks)) {
    builder.set_track_name(track_index, track.name);
    for (const Timeline::Span& span : track.spans) {
      builder.add_span(track_index, span.label, span.start, span.end, "op", span.category);
      if (--remaining_spans == 0) return;
    }
  }
}

std::string format_channel_track_name(const Topology& topology, ChannelId channel) {
  return std::format("{} (link {})", format_channel_label(topology, channel), get_link_id(channel));
}

/// Adds a throughput counter for each of the `max_trace_counters` channels with the most payload.
void add_throughput_section(TraceEventBuilder& builder, const RunResult& result) {
  const auto get_payload = [&](ChannelId id) { return result.fabric.channels[id].payload_bytes; };
  std::vector<ChannelId> channels(result.fabric.channels.size());
  std::ranges::iota(channels, 0);
  std::erase_if(channels, [&](ChannelId id) { return get_payload(id) == 0; });
  std::ranges::stable_sort(channels, std::greater{}, get_payload);
  builder.begin_section("Payload on links", channels.size() > max_trace_counters);
  for (const ChannelId channel : channels | std::views::take(max_trace_counters)) {
    const std::string name = format_channel_track_name(result.machine->topology(), channel);
    for (const auto& [previous, sample] : result.samples | std::views::pairwise) {
      const Bytes bytes = sample.payload[channel] - previous.payload[channel];
      builder.add_counter_sample(name, previous.at, compute_GBps(bytes, sample.at - previous.at));
    }
    builder.add_counter_sample(name, result.time, 0);
  }
}

void add_packet_section(TraceEventBuilder& builder, const RunResult& result,
                        std::size_t max_records) {
  constexpr std::array packet_kind_names{"read request", "read response", "write", "write ack"};
  // The fabric reserves half of `max_records` for packets and half for instant events.
  const std::size_t instant_count = std::ranges::count_if(
      result.fabric.trace, [](const TraceRecord& record) { return record.start == record.end; });
  const std::size_t packet_count = result.fabric.trace.size() - instant_count;
  builder.begin_section("Packets, errors and replays",
                        std::max(instant_count, packet_count) >= max_records / 2);
  std::set<ChannelId> named_channels;
  for (const TraceRecord& record : result.fabric.trace) {
    if (named_channels.insert(record.channel).second) {
      builder.set_track_name(record.channel,
                             format_channel_track_name(result.machine->topology(), record.channel));
    }
    if (record.kind == TraceRecord::Kind::crc_error) {
      builder.add_instant_event(record.channel, "CRC error", record.start);
    } else if (record.kind == TraceRecord::Kind::replay) {
      builder.add_instant_event(record.channel, "replay", record.start);
    } else {
      std::string name = packet_kind_names.at(std::to_underlying(record.shape.kind));
      if (record.kind != TraceRecord::Kind::packet) name += ", retransmitted";
      builder.add_span(record.channel, name, record.start, record.end, "payload_bytes",
                       record.shape.payload);
    }
  }
}

void add_link_event_section(TraceEventBuilder& builder, const std::vector<LinkEvent>& events) {
  builder.begin_section("Link events", events.size() > max_trace_spans);
  for (const LinkEvent& event : events | std::views::take(max_trace_spans)) {
    builder.add_instant_event(0, event.text, event.at);
  }
}

}  // namespace

std::string format_trace_json(const RunResult& result, const TraceSettings& settings) {
  TraceEventBuilder builder;
  add_timeline_section(builder, "Operations", make_operation_timeline(result));
  add_timeline_section(builder, "Work on nodes", make_node_timeline(result));
  add_throughput_section(builder, result);
  add_packet_section(builder, result, settings.max_records);
  add_link_event_section(builder, result.fabric.events);
  return builder.to_string();
}

}  // namespace flitwise
