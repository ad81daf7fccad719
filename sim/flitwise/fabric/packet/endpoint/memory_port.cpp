#include "flitwise/fabric/packet/endpoint/memory_port.hpp"

#include <optional>

#include "flitwise/fabric/channel_params.hpp"

namespace flitwise {

std::vector<MemoryPort> make_memory_ports(const Topology& topology) {
  std::vector<MemoryPort> ports;
  for (const std::optional<Rate>& limit : resolve_memory_limits(topology))
    ports.push_back(limit ? MemoryPort(*limit) : MemoryPort());
  return ports;
}

}  // namespace flitwise
