"""`toolcut schema`"""

import click

from toolcut.cli.output import print_json
from toolcut.sources.settings_schema import settings_schema


@click.command("schema")
def command() -> None:
    """Print the JSON Schema of toolcut.yaml, for an editor to complete and check the file with."""
    print_json(settings_schema())
