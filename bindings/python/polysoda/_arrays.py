"""The little that polysoda needs of NumPy, CuPy, PyTorch and JAX, behind one interface."""

from __future__ import annotations

import contextlib
import functools
import importlib
import numbers
import sys
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = Any  # of any of those libraries
Spec: TypeAlias = tuple[tuple[int, ...], str]  # a shape and a dtype

LEGACY_STREAM = 1  # the default stream's number in DLPack, and its handle in CUDA
DLPACK_CUDA = 2
NO_SCOPE = contextlib.nullcontext()
DOUBLE = np.dtype(np.float64)


def _not_real(name: str, what: object) -> ValueError:
    return ValueError(f"{name} must hold real numbers, not {what}")


def host_doubles(name: str, value: Any) -> NDArray[np.float64]:
    """Any input as an aligned, C-ordered NumPy array, copied only if need be."""
    if type(value) is float:
        return np.array(value)
    if type(value) is not np.ndarray:
        if isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value):
            raise ValueError(f"{name} has masked values; fill them in or leave those systems out")
        library = library_of(name, value)
        try:
            value = library.to_numpy(value)
        except ValueError as error:
            raise ValueError(f"{name} is not a rectangular array: {error}") from None
    elif value.dtype is DOUBLE and value.flags.carray:
        return value
    if value.dtype.kind not in "fiub":
        for item in value.flat:
            if not isinstance(item, numbers.Real) or isinstance(item, np.timedelta64):
                raise _not_real(name, repr(item))
    array = np.asarray(value, dtype=np.float64, order="C")
    return array if array.flags.aligned else array.copy()


class Library:
    """NumPy. A subclass is another library, on one of its devices."""

    gpu: int | None = None
    xp: Any = np

    def scope(self) -> contextlib.AbstractContextManager[Any]:
        """Within it, new arrays are on this device and may be doubles."""
        return NO_SCOPE

    def to_numpy(self, array: Array) -> NDArray[Any]:
        return np.asarray(array)

    def from_numpy(self, array: NDArray[Any]) -> Array:
        return self.xp.asarray(array)

    def doubles(self, name: str, array: Array) -> Array:
        """One of the library's own arrays as C-ordered doubles, copied only if need be."""
        if array.dtype.kind == "c":
            raise _not_real(name, array.dtype)
        return self.xp.asarray(array, dtype=np.float64, order="C")

    def dtype(self, name: str) -> Any:
        return name

    def empty(self, specs: dict[str, Spec]) -> dict[str, Array]:
        return {name: self.xp.empty(*spec) for name, spec in specs.items()}

    def column(self, records: Array, dtype: str, index: int, convert: str) -> Array:
        """One field of each row of bytes."""
        return records.view(dtype)[..., index].astype(convert)

    def stream(self) -> int:
        return LEGACY_STREAM

    def export(self, array: Array, stream: int) -> Any:
        """For the extension module. The stream, which is stream(), waits for the array."""
        return (
            array
            if self is NUMPY
            else array.__dlpack__(stream=stream if self.gpu is not None else None)
        )


class CuPy(Library):
    def __init__(self, gpu: int) -> None:
        self.xp, self.gpu = sys.modules["cupy"], gpu

    def scope(self) -> Any:
        return self.xp.cuda.Device(self.gpu)

    def to_numpy(self, array: Array) -> Any:
        return array.get()

    def stream(self) -> int:
        return self.xp.cuda.get_current_stream().ptr or LEGACY_STREAM


class Torch(Library):
    def __init__(self, device: Any) -> None:
        self.xp, self.device = sys.modules["torch"], device
        self.gpu = device.index if device.type == "cuda" else None

    def to_numpy(self, array: Array) -> Any:
        return (array.double() if array.is_floating_point() else array).numpy(force=True)

    def from_numpy(self, array: NDArray[Any]) -> Array:
        return self.xp.from_numpy(np.require(array, requirements="W")).to(self.device)

    def doubles(self, name: str, array: Array) -> Array:
        if array.is_complex():
            raise _not_real(name, array.dtype)
        return array.double().resolve_neg().contiguous()

    def dtype(self, name: str) -> Any:
        return getattr(self.xp, name)

    def empty(self, specs: dict[str, Spec]) -> dict[str, Array]:
        return {
            name: self.xp.empty(shape, dtype=self.dtype(dtype), device=self.device)
            for name, (shape, dtype) in specs.items()
        }

    def column(self, records: Array, dtype: str, index: int, convert: str) -> Array:
        return records.view(self.dtype(dtype))[..., index].to(self.dtype(convert))

    def stream(self) -> int:
        return self.xp.cuda.current_stream(self.device).cuda_stream or LEGACY_STREAM

    def export(self, array: Array, stream: int) -> Any:
        # The current stream is in order already, which __dlpack__ takes long to find out.
        return self.xp.utils.dlpack.to_dlpack(array)


class Jax(Library):
    def __init__(self, device: Any) -> None:
        self.jax, self.device = sys.modules["jax"], device
        self.xp = self.jax.numpy
        self.gpu = device.local_hardware_id if device.platform == "gpu" else None
        home = "jax" if hasattr(self.jax, "enable_x64") else "jax.experimental"
        self.enable_x64 = importlib.import_module(home).enable_x64
        create = getattr(self.jax.lax, "empty", self.xp.zeros)
        self.allocate = self.jax.jit(  # all at once, since each dispatch is slow
            lambda specs: [create(shape, np.dtype(dtype)) for shape, dtype in specs],
            static_argnums=0,
            out_shardings=self.jax.sharding.SingleDeviceSharding(device),
        )

    def scope(self) -> Any:
        return self.enable_x64(True)

    def from_numpy(self, array: NDArray[Any]) -> Array:
        return self.jax.device_put(array, self.device)

    def doubles(self, name: str, array: Array) -> Array:
        if (dtype := array.dtype) is DOUBLE:
            return array
        if dtype.kind == "c":
            raise _not_real(name, dtype)
        return array.astype(np.float64)

    def empty(self, specs: dict[str, Spec]) -> dict[str, Array]:
        # Arrays of JAX never change, but nothing else has seen these when the solver fills them.
        return dict(zip(specs, self.allocate(tuple(specs.values()))))


NUMPY = Library()
PLAIN = frozenset({np.ndarray, list, tuple, float, int, np.float64, type(None)})


@functools.cache
def _library(kind: Any, device: Any) -> Any:
    return kind(device)


def _of_cupy(name: str, value: Any) -> Any:
    return _library(CuPy, value.device.id)


def _of_torch(name: str, value: Any) -> Any:
    if value.requires_grad and sys.modules["torch"].is_grad_enabled():
        raise ValueError(f"{name} requires a gradient, and solve gives none; use .detach()")
    return _library(Torch, value.device)


def _of_tracer(name: str, value: Any) -> Any:
    raise ValueError(f"{name} is being traced; call solve outside jit, vmap and grad")


def _of_jax(name: str, value: Any) -> Any:
    if len(devices := value.sharding.device_set) != 1:
        raise ValueError(f"{name} is on several devices; solve each shard by itself")
    return _library(Jax, *devices)


def _of_other(name: str, value: Any) -> Library:
    if hasattr(value, "__dlpack_device__") and value.__dlpack_device__()[0] == DLPACK_CUDA:
        raise ValueError(
            f"{name} is a GPU array of type {type(value).__name__}; pass it through the "
            "from_dlpack of CuPy, PyTorch or JAX, which will also hold the results"
        )
    return NUMPY


@functools.lru_cache
def _finder(kind: type) -> Callable[[str, Any], Library]:
    """Never imports a library: if the type is from one, it has been imported."""
    for module, base, find in (
        ("cupy", "ndarray", _of_cupy),
        ("torch", "Tensor", _of_torch),
        ("jax.core", "Tracer", _of_tracer),
        ("jax", "Array", _of_jax),
    ):
        if issubclass(kind, getattr(sys.modules.get(module), base, ())):
            return find
    return _of_other


def library_of(name: str, value: Any) -> Library:
    kind: type = type(value)
    return NUMPY if kind in PLAIN else _finder(kind)(name, value)
