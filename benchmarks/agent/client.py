"""The agent's only command.

tools          Print the tools' definitions.
task           Print the current task.
call NAME...   Call tools in order. Standard input holds one JSON object of arguments for each NAME.
answer TEXT    End the current task, and print the next.
"""

import json
import socket
import sys


def send(address, request):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(address))
        connection.sendall(json.dumps(request).encode() + b"\n")
        return connection.makefile(encoding="utf-8").read()


def read_objects(text):
    objects = []
    while text := text.strip():
        value, end = json.JSONDecoder(strict=False).raw_decode(text)
        objects.append(value)
        text = text[end:]
    return objects


def main(address, command=None, *words):
    if command in ("tools", "task") and not words:
        request = {}
    elif command == "answer" and words:
        request = {"text": " ".join(words)}
    elif command == "call" and words:
        try:
            objects = read_objects(sys.stdin.read())
        except ValueError as error:
            sys.exit(f"Nothing was called: the arguments are not JSON: {error}")
        if len(objects) != len(words) or not all(isinstance(each, dict) for each in objects):
            sys.exit("Nothing was called: give one JSON object for each name.")
        request = {"calls": list(zip(words, objects, strict=True))}
    else:
        sys.exit(__doc__)
    print(send(address, {"command": command, **request}) or "The benchmark failed. Stop, and report this.")


if __name__ == "__main__":
    main(*sys.argv[1:])
