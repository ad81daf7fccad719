#include "flitwise/topology/import/import.hpp"

#include <string>
#include <utility>

#include "flitwise/commands/commands.hpp"
#include "flitwise/config/files.hpp"
#include "flitwise/topology/topology.hpp"

namespace flitwise {
namespace {

Document handle_import_command(const Invocation& invocation) {
  const std::string argument = invocation.get_value("file").text();
  const std::string path = argument == "-" ? "/dev/stdin" : argument;
  ImportedTopology imported =
      import_topology(read_file(path, max_import_bytes), path,
                      {invocation.find_value("gpu"), invocation.find_value("wiring")});
  for (const std::string& warning : imported.warnings) invocation.report_warning(warning);
  if (invocation.overrides.empty()) return {.verbatim_text = std::move(imported.yaml)};

  const Value topology = invocation.apply_overrides(Value::parse(imported.yaml, "<imported>"));
  read_topology(topology);  // throws if an override has an invalid path or value
  const std::string header_comments = imported.yaml.substr(0, imported.yaml.find("\nnodes:") + 1);
  return {.verbatim_text = header_comments + topology.to_yaml()};
}

}  // namespace

Command make_import_command() {
  return {
      .name = "import",
      .summary = "Convert nvidia-smi, rocm-smi or amd-smi output, or NCCL XML, to a YAML topology",
      .examples = {"flitwise import examples/nvidia-smi-topo.txt --gpu v100",
                   "nvidia-smi topo -m | flitwise import - --gpu h100 > mine.yaml"},
      .arguments = {{"file", "FILE", "Output of the tool, or - for standard input", "", true},
                    {"--gpu", "GPU", "GPU model, which determines link rates and port counts"},
                    {"--wiring", "direct|switched",
                     "NVLink wiring of nvidia-smi output (default: inferred)"}},
      .handler = handle_import_command,
  };
}

}  // namespace flitwise
