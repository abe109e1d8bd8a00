"""Write the reference page of options from their declarations: `python -m tests.options_page`."""

from collections import defaultdict
from pathlib import Path

from typer.main import get_command

from advisor.cli.program import COMMANDS, program

PAGE = Path(__file__).parents[1] / "docs" / "reference" / "options.md"
INTRODUCTION = """# Options

The options that several commands share come first, and then each command's own. In
[Python](python-api.md) they are keywords: `--trip-shoes 5` is `trip_shoes=5`.

<!-- Written by `python -m tests.options_page` from the options' declarations. -->"""


def commands_by_option():
    """The commands that take each option, by its heading in the help, spelling and meaning."""
    found = defaultdict(list)
    for name, command in get_command(program()).commands.items():
        for option in command.params:
            if option.opts[0].startswith("-"):
                flags = " / ".join((*option.opts, *option.secondary_opts))
                spelling = f"{flags} {option.metavar or ''}".strip()
                found[option.rich_help_panel or "General", spelling, option.help].append(name)
    return found


def listed(commands):
    others = [name for name in COMMANDS if name not in commands]
    return f"all but {', '.join(others)}" if len(others) < 4 else ", ".join(commands)


def section(heading, columns, rows):
    lines = [columns, ["---"] * len(columns), *rows]
    table = ["| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines]
    return "\n".join([f"## {heading}", "", *table])


def page_text():
    shared, own = defaultdict(list), defaultdict(list)
    for (heading, spelling, meaning), commands in commands_by_option().items():
        if len(commands) > 1:
            shared[heading].append([f"`{spelling}`", meaning, listed(commands)])
        else:
            own[commands[0]].append([f"`{spelling}`", meaning])
    parts = [
        INTRODUCTION,
        *(section(name, ["Option", "Meaning", "Commands"], rows) for name, rows in shared.items()),
        *(section(f"`{name}`", ["Option", "Meaning"], rows) for name, rows in own.items()),
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page_text(), encoding="utf-8")
