class InputError(ValueError): ...

class CommandResult:
    text: str
    is_json: bool
    failure: str
    warnings: list[str]

def run_command_line(tokens: list[str], mapping_tokens: set[str]) -> CommandResult: ...

version: str
