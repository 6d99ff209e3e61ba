"""Opening a link in the user's browser."""

import threading
import webbrowser

import click

browser_option = click.option("--no-browser", is_flag=True, help="Only print the link that signs you in.")


def open_browser(url: str) -> None:
    """Without waiting, since some browsers return only when they are closed, and this process has to serve them."""
    threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
