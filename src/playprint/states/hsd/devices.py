"""Where the network runs, and in which precision."""

from contextlib import AbstractContextManager
from typing import Any

import torch

from playprint.support.errors import PlayprintError


def choose_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "mps" if torch.mps.is_available() else "cpu"
    device = torch.device(name)
    if device.type != "cpu" and (device.index or 0) >= getattr(torch, device.type).device_count():
        raise PlayprintError(f"--device {name}: PyTorch finds no such GPU here. Use --device cpu.")
    return device


def working_type(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware multiplies it itself. Elsewhere it is slower than float32."""
    if device.type == "cuda":
        is_native = torch.cuda.get_device_capability(device) >= (8, 0)
    else:
        is_native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if is_native else torch.float32


def mixed_precision(device: torch.device) -> AbstractContextManager[Any]:
    return torch.autocast(device.type, torch.bfloat16, enabled=working_type(device) == torch.bfloat16)
