"""What `asyncio` lacks."""

import asyncio

import _host
from _gaps import check_caught

__all__ = ["BoundedSemaphore", "Lock", "Semaphore", "TimeoutError", "ensure_future", "gather", "wait_for"]

TimeoutError = TimeoutError
ensure_future = asyncio.create_task


def gather(*work, return_exceptions=False):
    return asyncio.gather(*[_settle(each) for each in work]) if return_exceptions else asyncio.gather(*work)


async def _settle(work):
    try:
        return await work
    except Exception as error:
        return check_caught(error)


async def wait_for(work, timeout):
    task = work if isinstance(work, asyncio.Task) else asyncio.create_task(work)
    done, _ = await asyncio.wait([task], timeout=timeout)
    if not done:
        task.cancel()  # A sandbox that cannot do so raises here, and does not let the task go on.
        raise TimeoutError
    return task.result()


class Semaphore:
    def __init__(self, value=1):
        self._free = value
        self._waiting = 0

    def locked(self):
        return self._free == 0

    async def acquire(self):
        if self._free:
            self._free -= 1
        else:
            self._waiting += 1
            await _host.wait(id(self))
        return True

    def release(self):
        if self._waiting:
            self._waiting -= 1
            _host.wake(id(self))
        else:
            self._free += 1

    def __enter__(self):
        return None

    def __exit__(self, *error):
        self.release()


BoundedSemaphore = Lock = Semaphore


async def enter(lock):
    """`async with lock` becomes `with await enter(lock)`."""
    await lock.acquire()
    return lock
