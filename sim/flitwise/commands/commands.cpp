#include "flitwise/commands/commands.hpp"

namespace flitwise {

const std::vector<Command>& get_commands() {
  static const std::vector<Command> commands = {
      make_run_command(),       make_topo_command(),       make_efficiency_command(),
      make_p2p_command(),       make_collective_command(), make_gpu_command(),
      make_crc_command(),       make_stress_command(),     make_sweep_command(),
      make_compare_command(),   make_search_command(),     make_validate_command(),
      make_calibrate_command(), make_import_command(),     make_list_command(),
      make_show_command(),
  };
  return commands;
}

}  // namespace flitwise
