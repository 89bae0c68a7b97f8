"""MXNet's distributed kvstore, holding one vector, through the C API of libmxnet.so."""

import ctypes
from collections.abc import Callable
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint, c_void_p

import numpy as np
from numpy.typing import NDArray

type Vector = NDArray[np.float32]

_CPU = 1
_KEY = c_int(0)
_CONTROLLER = ctypes.CFUNCTYPE(None, c_int, c_char_p, c_void_p)
_UPDATER = ctypes.CFUNCTYPE(None, c_int, c_void_p, c_void_p, c_void_p)
_library = ctypes.CDLL("libmxnet.so")
_library.MXGetLastError.restype = c_char_p


def _call(name: str, *arguments: object) -> None:
    if getattr(_library, name)(*arguments) != 0:
        raise RuntimeError(f"{name}: {_library.MXGetLastError().decode()}")


def _read(array: c_void_p, size: int) -> Vector:
    values = np.empty(size, np.float32)
    _call("MXNDArraySyncCopyToCPU", array, values.ctypes, c_size_t(size))
    return values


def _write(array: c_void_p, values: Vector) -> None:
    packed = np.ascontiguousarray(values, np.float32)
    _call("MXNDArraySyncCopyFromCPU", array, packed.ctypes, c_size_t(packed.size))


def serve(size: int, update: Callable[[Vector, Vector], Vector]) -> None:
    """Is the scheduler or a server until the workers close. A push stores update(old, pushed)."""
    store = c_void_p()

    def on_push(_key: int, pushed_at: int, stored_at: int, _context: int) -> None:
        pushed, stored = c_void_p(pushed_at), c_void_p(stored_at)
        _write(stored, update(_read(stored, size), _read(pushed, size)))
        _call("MXNDArrayFree", pushed)
        _call("MXNDArrayFree", stored)

    updater = _UPDATER(on_push)
    # Setting the updater before the server runs crashes it, so that waits for a worker's command.
    controller = _CONTROLLER(lambda *_: _call("MXKVStoreSetUpdater", store, updater, None))
    _call("MXKVStoreCreate", b"dist", byref(store))
    _call("MXKVStoreRunServer", store, controller, None)
    _call("MXKVStoreFree", store)
    _call("MXNotifyShutdown")


class Worker:
    """A connection to the servers, which start from the `initial` of one of the workers."""

    def __init__(self, kind: str, initial: Vector) -> None:
        self._store, self._array, self._size = c_void_p(), c_void_p(), initial.size
        _call("MXKVStoreCreate", kind.encode(), byref(self._store))
        _call("MXKVStoreSendCommmandToServers", self._store, 0, b"")
        _call("MXNDArrayCreate", byref(c_uint(self._size)), 1, _CPU, 0, 0, byref(self._array))
        _write(self._array, initial)
        _call("MXKVStoreInit", self._store, 1, byref(_KEY), byref(self._array))

    def push(self, values: Vector) -> None:
        _write(self._array, values)
        _call("MXKVStorePush", self._store, 1, byref(_KEY), byref(self._array), 0)

    def pull(self) -> Vector:
        _call("MXKVStorePull", self._store, 1, byref(_KEY), byref(self._array), 0)
        return _read(self._array, self._size)

    def barrier(self) -> None:
        _call("MXKVStoreBarrier", self._store)

    def close(self) -> None:
        _call("MXKVStoreFree", self._store)
        _call("MXNotifyShutdown")
