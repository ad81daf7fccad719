#pragma once

#include "flitwise/commands/command.hpp"

namespace flitwise {

// Each factory is defined in the source file or subdirectory that is named after its command.
Command make_run_command();
Command make_topo_command();
Command make_efficiency_command();
Command make_p2p_command();
Command make_collective_command();
Command make_gpu_command();
Command make_crc_command();
Command make_stress_command();
Command make_sweep_command();
Command make_compare_command();
Command make_search_command();
Command make_validate_command();
Command make_calibrate_command();
Command make_import_command();
Command make_list_command();
Command make_show_command();

}  // namespace flitwise
