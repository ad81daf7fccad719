#include "flitwise/commands/run/run_timeline.hpp"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <queue>
#include <string>
#include <utility>
#include <vector>

namespace flitwise {
namespace {

constexpr std::size_t max_dedicated_operation_tracks = 16;

/// Greedy interval partitioning: appends the minimum number of tracks that hold `spans` without
/// overlap.
void pack_spans_into_tracks(Timeline& timeline, const std::string& name,
                            std::vector<Timeline::Span> spans) {
  std::ranges::stable_sort(spans, {}, &Timeline::Span::start);
  using TrackEnd = std::pair<Time, std::size_t>;
  std::priority_queue<TrackEnd, std::vector<TrackEnd>, std::greater<>> track_ends;
  for (Timeline::Span& span : spans) {
    std::size_t track_index = timeline.tracks.size();
    if (!track_ends.empty() && track_ends.top().first <= span.start) {
      track_index = track_ends.top().second;
      track_ends.pop();
    } else {
      timeline.tracks.push_back(
          {track_ends.empty() ? name : name + " (" + std::to_string(track_ends.size() + 1) + ")"});
    }
    track_ends.emplace(span.end, track_index);
    timeline.tracks[track_index].spans.push_back(std::move(span));
  }
}

}  // namespace

Timeline make_operation_timeline(const RunResult& result) {
  std::vector<Timeline::Span> spans;
  for (const OpResult& op : result.ops) {
    if (!op.start) continue;
    spans.push_back(
        {op.name, op.end ? op.op : "stranded", *op.start, op.end.value_or(result.time)});
  }
  Timeline timeline;
  if (spans.size() > max_dedicated_operation_tracks) {
    pack_spans_into_tracks(timeline, "operations", std::move(spans));
    return timeline;
  }
  for (const Timeline::Span& span : spans) timeline.tracks.push_back({span.label, {span}});
  return timeline;
}

Timeline make_node_timeline(const RunResult& result) {
  std::map<NodeId, std::vector<Timeline::Span>> spans_by_node;
  for (const OpResult& op : result.ops) {
    for (const Activity& activity : op.activities) {
      spans_by_node[activity.node].push_back({activity.label, op.op, activity.start, activity.end});
    }
  }
  Timeline timeline;
  for (auto& [node, spans] : spans_by_node) {
    pack_spans_into_tracks(timeline, result.machine->topology().nodes[node].name, std::move(spans));
  }
  return timeline;
}

}  // namespace flitwise
