"""One process of MXNet's kvstore. The worker prints its steps a second: a push, then a pull."""

import ctypes
import os
import sys
import time
from ctypes import byref, c_int, c_uint, c_void_p

_library = ctypes.CDLL("libmxnet.so")
_KEY = c_int(0)
_CONTROLLER = ctypes.CFUNCTYPE(None, c_int, ctypes.c_char_p, c_void_p)


def _call(name: str, *arguments: object) -> None:
    if getattr(_library, name)(*arguments) != 0:
        raise RuntimeError(name)


def _work(store: c_void_p, floats: int, seconds: float) -> float:
    array = c_void_p()
    _call("MXNDArrayCreate", byref(c_uint(floats)), 1, 1, 0, 0, byref(array))
    zeros = (ctypes.c_float * floats)()
    _call("MXNDArraySyncCopyFromCPU", array, zeros, ctypes.c_size_t(floats))
    _call("MXKVStoreInit", store, 1, byref(_KEY), byref(array))
    for _window in ("warm-up", "timed"):
        began, steps = time.monotonic(), 0
        while time.monotonic() - began < seconds:
            for name in ("MXKVStorePush", "MXKVStorePull"):
                _call(name, store, 1, byref(_KEY), byref(array), 0)
                _call("MXNDArrayWaitAll")
            steps += 1
    return steps / (time.monotonic() - began)


def main() -> None:
    store = c_void_p()
    # With no updater a sync server stores each push, so it is spared Weft's addition.
    _call("MXKVStoreCreate", b"dist_sync", byref(store))
    if os.environ["DMLC_ROLE"] == "worker":
        _call("MXKVStoreSendCommmandToServers", store, 3, b"")
        print(_work(store, int(sys.argv[1]), float(sys.argv[2])))
    else:
        _call("MXKVStoreRunServer", store, _CONTROLLER(lambda *_: None), None)
    _call("MXKVStoreFree", store)
    _call("MXNotifyShutdown")


if __name__ == "__main__":
    main()
