#include "flitwise/topology/devices/copy_spec.hpp"

#include <algorithm>
#include <format>

namespace flitwise {
namespace {

std::optional<ScalableRate> find_copy_rate(const Value& copy, const char* key) {
  return copy.find(key).transform(
      [&](const Value& rate) { return read_scalable_rate(rate, copy); });
}

}  // namespace

CopySpec read_copy_spec(const Value& definition) {
  constexpr Bytes max_kernel_payload = 16 << 10;
  constexpr Bytes min_staging_chunk = 4 << 10;
  CopySpec spec;
  const auto copy = definition.find("copy");
  if (!copy) return spec;
  copy->allow({"engines", "launch", "queued_launch", "engine_rate", "link_rate", "kernel_payload",
               "staging_chunk"});
  if (const auto engines = copy->find("engines")) {
    spec.engine_count = static_cast<int>(engines->integer(1, spec.engine_count));
  }
  if (const auto launch = copy->find("launch")) spec.launch_latency = launch->time();
  const auto queued_launch = copy->find("queued_launch");
  spec.queued_launch_latency =
      queued_launch ? std::min(queued_launch->time(), spec.launch_latency) : spec.launch_latency;
  spec.engine_rate = find_copy_rate(*copy, "engine_rate");
  if (const auto payload = copy->find("kernel_payload")) {
    if (payload->size() < 1 || payload->size() > max_kernel_payload) {
      payload->fail(std::format("`kernel_payload` ({} B) must be between 1 B and {}",
                                payload->size(), format_size(max_kernel_payload)));
    }
    spec.kernel_payload = static_cast<int>(payload->size());
  }
  if (const auto chunk = copy->find("staging_chunk")) {
    spec.staging_chunk = chunk->size();
    if (spec.staging_chunk < min_staging_chunk) {
      chunk->fail(std::format("`staging_chunk` ({} B) must be at least {}", spec.staging_chunk,
                              format_size(min_staging_chunk)));
    }
  }
  return spec;
}

HostCopySpec read_host_copy_spec(const Value& definition) {
  const auto copy = definition.find("copy");
  if (!copy) return {};
  copy->allow({"read_rate", "write_rate", "link_rate", "peers_across_sockets"});
  return {.read_rate = find_copy_rate(*copy, "read_rate"),
          .write_rate = find_copy_rate(*copy, "write_rate"),
          .peers_across_sockets =
              copy->find("peers_across_sockets").transform(&Value::boolean).value_or(false)};
}

CopyEfficiency read_copy_efficiency(const Value& definition) {
  const auto software = definition.find("software");
  const auto copy = software ? software->find("copy") : std::nullopt;
  if (!copy) return {};
  copy->allow({"write", "read", "kernel_write"});
  const auto read_fraction = [&](const char* key, double default_fraction) {
    const auto fraction = copy->find(key);
    return fraction ? fraction->number(0.01, 1) : default_fraction;
  };
  const double write = read_fraction("write", 1);
  return {write, read_fraction("read", 1), read_fraction("kernel_write", write)};
}

}  // namespace flitwise
