"""The device, the precision and the memory allocator that suit this machine."""

import ctypes
import platform
from contextlib import AbstractContextManager, nullcontext

import torch


def best_device() -> torch.device:
    # cuDNN's attention builds a plan for each new shape, and nearly every batch has one.
    torch.backends.cuda.enable_cudnn_sdp(False)
    if torch.cuda.is_available():
        return torch.device("cuda", torch.cuda.current_device())
    return torch.device("cpu")


def fastest_dtype(device: torch.device) -> torch.dtype:
    """16 bits where the hardware multiplies them natively. Emulated, they are slower than 32."""
    if device.type == "cuda":
        generation = torch.cuda.get_device_capability(device)[0]
        return (
            torch.bfloat16
            if generation >= 8
            else torch.float16
            if generation == 7
            else torch.float32
        )
    native = torch.cpu._is_avx512_bf16_supported() and torch.backends.mkldnn.is_available()
    return torch.bfloat16 if native else torch.float32


def computing_in(dtype: torch.dtype, device: torch.device) -> AbstractContextManager[object]:
    """Run matrix products in `dtype`; the weights stay float32."""
    return nullcontext() if dtype == torch.float32 else torch.autocast(device.type, dtype)


def compute_dtype(tensor: torch.Tensor) -> torch.dtype:
    """The type that products with this tensor have, inside `computing_in` or outside it."""
    kind = tensor.device.type
    return torch.get_autocast_dtype(kind) if torch.is_autocast_enabled(kind) else tensor.dtype


def keep_freed_memory() -> None:
    """Stop glibc from handing each large tensor back to the kernel and faulting it in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(mmap_max, 0)
        mallopt(trim_threshold, 2**31 - 1)
