"""docs/cli.md, made from the commands themselves: `python -m tests.support.cli_reference > docs/cli.md`."""

import re

import click

from toolcut.cli import main
from toolcut.cli.options import source_options

HEAD = """\
# Command line reference

SOURCE is a toolcut.yaml, or the path or URL of an API description. Left out of `list`, `export`, `login`, `lint`,
`mock`, `test` or `report`, it is `./toolcut.yaml`. Several are [offered together](curating.md#several-apis).

| Exit code | Means |
|---|---|
| 0 | Success |
| 1 | A call or a check failed |
| 2 | Bad usage, or input that cannot be read |
| 3 | A call was left staged |

## Shared options

Every command that loads a SOURCE takes these. `--json` prints JSON wherever a command prints results.
"""
_RANGE = re.compile(r"(; )?[\d.<=]*x[<>]=?[\d.]+")


def reference():
    shared = click.command()(source_options(lambda: None)).params
    shared_flags = {option.opts[0] for option in shared} | {"--json"}
    sections = [HEAD, _list_options(shared, click.Context(main))]
    first_with = {}
    for name in main.list_commands(None):
        command = main.get_command(None, name)
        context = click.Context(command, info_name=name)
        usage = " ".join(["toolcut", name, *(piece for piece in command.collect_usage_pieces(context)[1:])])
        own = [each for each in command.params if isinstance(each, click.Option) and each.opts[0] not in shared_flags]
        repeated = [each for each in own if first_with.setdefault((each.opts[-1], each.help), name) != name]
        own = [each for each in own if each not in repeated]
        about = "\n\n".join(" ".join(paragraph.split()) for paragraph in command.help.split("\n\n"))
        sections += [f"## `{usage}`\n", f"{about}\n", *([_list_options(own, context)] if own else [])]
        if repeated:
            sections.append(f"As above: {', '.join(f'`{each.opts[-1]}`' for each in repeated)}.\n")
    return "\n".join(sections)


def _list_options(options, context):
    records = (option.get_help_record(context) for option in options)
    rows = [
        (f"`{flags.replace(' RANGE', '')}`", " ".join(_RANGE.sub("", text).replace("[]", "").split()))
        for flags, text in records
    ]
    return "".join(f"- {flags}: {text}\n" for flags, text in rows)


if __name__ == "__main__":
    print(reference(), end="")
