"""The seeded servers, and the proof that their tasks' checkers work."""

from contextlib import contextmanager

from benchmarks.agent import gitea, gitea_tasks, oysters, prefect, prefect_tasks
from benchmarks.agent.oysters import tasks as oyster_tasks
from benchmarks.agent.task import list_differences

SERVERS = {"gitea": gitea, "prefect": prefect, "oysters": oysters}
ROUNDS = {"gitea": gitea_tasks.ROUNDS, "prefect": prefect_tasks.ROUNDS, "oysters": oyster_tasks.ROUNDS}


@contextmanager
def start_seeded(name, number, folder):
    seed = SERVERS[name].make_seed(number)
    with SERVERS[name].start(folder) as server:
        write_state(server, {}, seed)
        if difference := next(list_differences(server.read(), seed), None):
            raise RuntimeError(f"The server does not hold its seed: {difference}")
        yield server


def write_state(server, old, new):
    for kind, key, before, after in list_differences(old, new):
        getattr(server, f"write_{kind}")(key, before, after)


def check_round(name, number, folder):
    """Does each task on a real server. Gives whether every checker refused no work and accepted the right work."""
    are_sound = []
    with start_seeded(name, number, folder) as server:
        before = server.read()
        for position, task in enumerate(ROUNDS[name][number - 1], 1):
            answer, wanted = task.compute_answer(before), task.compute_state(before)
            refuses = all(task.find_faults(before, before, wrong) for wrong in ("", "0", "done", f"{answer}1"))
            write_state(server, before, wanted)
            after = server.read()
            faults = task.find_faults(before, after, answer)
            changed = len(list(list_differences(before, after)))
            print(f"{position:2} fails untouched: {refuses}; passes done: {not faults}; {changed} changed; {answer}")
            are_sound.append(refuses and not faults)
            before = after
    return all(are_sound)
