// Simulates a ring all-reduce in SimGrid, as flows with max-min fair sharing and no TCP effects.
//
// Standard input: "RANK_COUNT TOTAL_BYTES". Standard output: the simulated time in seconds.

#include <cstdint>
#include <iostream>
#include <simgrid/s4u.hpp>
#include <string>
#include <vector>

namespace {

namespace s4u = simgrid::s4u;

std::vector<s4u::Host*> create_ring(int rank_count) {
  s4u::NetZone* zone = s4u::create_full_zone("ring");
  std::vector<s4u::Host*> hosts(rank_count);
  for (int rank = 0; rank < rank_count; ++rank) {
    hosts[rank] = zone->create_host(std::to_string(rank), 1e12)->seal();
  }
  for (int rank = 0; rank < rank_count; ++rank) {
    const s4u::Link* link =
        zone->create_link(std::to_string(rank), 20e9)->set_latency(30e-9)->seal();
    zone->add_route(hosts[rank]->get_netpoint(), hosts[(rank + 1) % rank_count]->get_netpoint(),
                    nullptr, nullptr, {s4u::LinkInRoute(link)}, false);
  }
  zone->seal();
  return hosts;
}

void run_rank(int rank, int rank_count, std::uint64_t chunk_bytes) {
  s4u::Mailbox* receive_mailbox = s4u::Mailbox::by_name(std::to_string(rank));
  s4u::Mailbox* send_mailbox = s4u::Mailbox::by_name(std::to_string((rank + 1) % rank_count));
  static int dummy_payload = 0;
  for (int step = 0; step < 2 * (rank_count - 1); ++step) {
    const s4u::CommPtr pending_send = send_mailbox->put_async(&dummy_payload, chunk_bytes);
    receive_mailbox->get<int>();
    pending_send->wait();
  }
}

}  // namespace

int main(int argc, char** argv) {
  const s4u::Engine engine(&argc, argv);
  s4u::Engine::set_config("network/model:CM02");
  s4u::Engine::set_config("network/crosstraffic:0");
  int rank_count = 0;
  std::uint64_t total_bytes = 0;
  std::cin >> rank_count >> total_bytes;
  const std::vector<s4u::Host*> hosts = create_ring(rank_count);
  for (int rank = 0; rank < rank_count; ++rank) {
    s4u::Actor::create("rank", hosts[rank],
                       [=] { run_rank(rank, rank_count, total_bytes / rank_count); });
  }
  engine.run();
  std::cout << s4u::Engine::get_clock() << '\n';
}
