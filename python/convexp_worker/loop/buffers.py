"""The tensors of a visit's operands, and every way of refreshing them. It mirrors worker/buffers.c."""

from __future__ import annotations

import time
from typing import Any

import torch

from ..bridge import c
from ..pytorch.devices import Device
from .workload import Operand, Workload

# How many more copies of the refreshed tensors a mode holds at once.
SPARE_SETS = {"allocate": 1, "decoy": 2, "pause": 2}


def spin(duration_ns: int) -> None:
    end = time.perf_counter_ns() + duration_ns
    while time.perf_counter_ns() < end:
        pass


def is_refreshed(is_parameter: bool, settings: dict[str, Any]) -> bool:
    spared = "input" if is_parameter else "weights"
    return bool(settings["refresh"]) and settings["refresh_target"] != spared


class Buffers:
    """A set of tensors is a dictionary by the operands' numbers. The call reads the `live` set."""

    def __init__(self, device: Device, workload: Workload, settings: dict[str, Any]) -> None:
        self.device, self.workload, operands = device, workload, workload.operands
        self.mode: str = settings["refresh_mode"] if settings["refresh"] else "never"
        self.refreshed = [each for each in operands if is_refreshed(each.is_parameter, settings)]
        self.set_bytes = sum(operand.bytes for operand in self.refreshed)
        self.refreshes = self.pause_ns = 0
        self.ring: list[dict[int, torch.Tensor]] = []
        self.decoys: dict[int, torch.Tensor] = {}
        self.prepare_refresh(self.count_ring(settings))
        self.live = dict(self.ring[0]) if self.ring else {}
        self.live.update(self.make([each for each in operands if each.number not in self.live], 0))
        if self.ring:
            # Filling the ring left part of it in the cache.
            device.flush("all", self.in_order())

    def in_order(self) -> list[torch.Tensor]:
        return [self.live[operand.number] for operand in self.workload.operands]

    def count_ring(self, settings: dict[str, Any]) -> int:
        """The ring holds twice the cache, or one set for each refresh of the visit if that is less."""
        if self.mode != "rotate" or not self.refreshed:
            return 0
        refreshes: int = (settings["iterations"] - 1) // settings["refresh"] + 1
        return min(refreshes + 1, 2 * self.device.cache_bytes() // self.set_bytes + 2)

    def prepare_refresh(self, ring_sets: int) -> None:
        spare_sets = ring_sets - 1 if ring_sets else SPARE_SETS.get(self.mode, 0)
        if spare_sets:
            needed = self.workload.needed_bytes + spare_sets * self.set_bytes
            c.bridge_check_memory(needed, self.device.free_bytes())
        for generation in reversed(range(ring_sets)):
            self.ring.insert(0, self.make(self.refreshed, generation))
        if self.mode in ("decoy", "pause"):
            self.replace_decoys(0)
        if self.mode == "pause":
            self.pause_ns = self.device.shortest_time_ns(self.replace_decoys)
            self.decoys = {}

    def make(self, operands: list[Operand], generation: int) -> dict[int, torch.Tensor]:
        tensors = {operand.number: self.workload.empty(operand) for operand in operands}
        for operand in operands:
            self.workload.fill(tensors[operand.number], operand, generation)
        return tensors

    def replace_decoys(self, generation: int) -> None:
        self.decoys = self.make(self.refreshed, generation)

    def fill_again(self, generation: int) -> None:
        for operand in self.refreshed:
            self.workload.fill(self.live[operand.number], operand, generation)

    def refresh(self) -> None:
        """New tensors are made while the old are still held, so their addresses differ."""
        self.refreshes += 1
        if self.mode == "allocate":
            self.live.update(self.make(self.refreshed, self.refreshes))
        elif self.mode == "rotate" and self.ring:
            self.live.update(self.ring[self.refreshes % len(self.ring)])
        elif self.mode == "decoy":
            self.replace_decoys(self.refreshes)
        elif self.mode == "pause":
            spin(self.pause_ns)
        else:
            self.fill_again(self.refreshes if self.mode == "fill" else 0)

    def freshen(self) -> None:
        """After an untimed call, puts the caches back as the last refresh left them."""
        if self.mode == "rotate":
            self.device.flush("data", self.in_order())
        elif self.mode == "allocate":
            self.fill_again(self.refreshes)
        else:
            # The other modes keep their addresses, so that refresh can simply be made again.
            self.refreshes -= 1
            self.refresh()
