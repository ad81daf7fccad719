#include "flitwise/collective/library.hpp"

#include <algorithm>
#include <ranges>

#include "flitwise/config/catalog.hpp"

namespace flitwise {
namespace {

constexpr int max_library_channels = 1024;
constexpr Bytes max_library_payload = 1 << 20;

std::optional<ScalableRate> read_rate_or_unlimited(const Value& value, const Value& library) {
  if (value.is_scalar() && value.text() == "unlimited") return std::nullopt;
  return read_scalable_rate(value, library);
}

Bytes read_nonzero_library_size(const Value& value) {
  if (value.size() == 0) value.fail("must be at least 1 B, not 0 B");
  return value.size();
}

double read_library_fraction(const Value& value) { return value.number(0.01, 1); }

/// `channels` and `injection_limit` default to the top-level values of `library`.
ProtocolCosts read_protocol_costs(const Value& protocol, const Value& library) {
  protocol.allow({"start", "hop", "network_hop", "drift", "gap", "lockstep", "channels",
                  "channel_rate", "injection_limit", "channel_bytes", "payload_share", "slot"});
  const auto get_inherited_value = [&](const char* key) {
    return protocol.find(key).value_or(library.at(key));
  };
  return {
      .launch_latency = protocol.at("start").time(),
      .hop_latency = protocol.at("hop").time(),
      .network_hop_latency = protocol.at("network_hop").time(),
      .channel_drift = protocol.find("drift").transform(&Value::time).value_or(Time{}),
      .message_gap = protocol.find("gap").transform(&Value::time).value_or(Time{}),
      .lockstep_bytes = protocol.find("lockstep").transform(&Value::size).value_or(0),
      .max_channels =
          static_cast<int>(get_inherited_value("channels").integer(1, max_library_channels)),
      .channel_rate = read_rate_or_unlimited(protocol.at("channel_rate"), library),
      .injection_limit = read_rate_or_unlimited(get_inherited_value("injection_limit"), library),
      .inherits_injection_limit = !protocol.find("injection_limit"),
      .min_channel_bytes = read_nonzero_library_size(protocol.at("channel_bytes")),
      .payload_fraction = read_library_fraction(protocol.at("payload_share")),
      .slot_bytes = read_nonzero_library_size(protocol.at("slot"))};
}

void read_tuning_entries(const Value& tuning, Algorithm algorithm, CollectiveLibrary& library) {
  const Value table = tuning.at(get_name(algorithm)).allow(get_collective_protocol_names());
  for (const Value& name : tuning.at("protocols").items()) {
    const auto protocol =
        static_cast<CollectiveProtocol>(name.keyword(get_collective_protocol_names()));
    const auto row = table.find(get_name(protocol));
    if (!row) continue;
    row->allow({"base", "hop", "network_hop", "share", "network_share"});
    library.tuning_entries.push_back({algorithm, protocol, row->at("base").time(),
                                      row->at("hop").time(), row->at("network_hop").time(),
                                      read_library_fraction(row->at("share")),
                                      read_library_fraction(row->at("network_share"))});
  }
}

void read_tuning_parameters(const Value& tuning, CollectiveLibrary& library) {
  tuning.allow({"protocols", "link_share", "ll_limit", "send_ll_up_to", "nvls_from", "ring", "tree",
                "nvls"});
  library.link_efficiency = read_library_fraction(tuning.at("link_share"));
  library.ll_max_rate = read_scalable_rate(tuning.at("ll_limit"), library.definition);
  library.ll_max_send_bytes = tuning.at("send_ll_up_to").size();
  library.nvls_min_ranks = static_cast<int>(tuning.at("nvls_from").integer(2, 1 << 20));
  read_tuning_entries(tuning, Algorithm::ring, library);
  if (library.tuning_entries.empty()) {
    tuning.at("protocols")
        .fail("no listed protocol has an entry in `tuning.ring`; add ll, ll128 or simple");
  }
  read_tuning_entries(tuning, Algorithm::tree, library);
  read_tuning_entries(tuning, Algorithm::nvls, library);
}

}  // namespace

CollectiveLibrary read_library(const Value& reference) {
  CollectiveLibrary library;
  library.definition = resolve_reference(CatalogKind::library, reference);
  const Value& definition = library.definition.allow(
      {"name", "description", "channels", "payload", "duty", "network_duty", "multicast_share",
       "switch_acks", "link_rate", "injection_limit", "launch", "protocols", "tuning"});
  library.payload_bytes = static_cast<int>(
      std::min(read_nonzero_library_size(definition.at("payload")), max_library_payload));
  library.duty_cycle = read_library_fraction(definition.at("duty"));
  library.network_duty_cycle = read_library_fraction(definition.at("network_duty"));
  library.multicast_efficiency = read_library_fraction(definition.at("multicast_share"));
  library.switch_acks = definition.at("switch_acks").boolean();
  const Value launch = definition.at("launch").allow({"per_gpu", "per_peer", "stagger"});
  library.launch_per_gpu = launch.at("per_gpu").time();
  library.launch_per_peer = launch.at("per_peer").time();
  library.launch_stagger = launch.at("stagger").time();

  const Value protocols = definition.at("protocols").allow(get_collective_protocol_names());
  for (auto [costs, name] :
       std::views::zip(library.protocol_costs, get_collective_protocol_names())) {
    costs = read_protocol_costs(protocols.at(name), definition);
  }
  read_tuning_parameters(definition.at("tuning"), library);
  return library;
}

}  // namespace flitwise
