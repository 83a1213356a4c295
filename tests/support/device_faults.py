"""Work for the device process that needs no torch, so that its restarts are quick."""

import os
import time

from mepesd_gui.execution.device_link import in_a_batch, on_idle_device


def attempt(work, *arguments):
    return on_idle_device(work, *arguments)


def batched(factor, rows):
    return in_a_batch(times_and_batch_size, factor, inputs=[rows], axis=0)


def times_and_batch_size(device, factor, rows):
    return rows * factor + 1000 * len(rows)


def process_id(device):
    return os.getpid()


def slow(device, seconds):
    time.sleep(seconds)
    return os.getpid()


def hang(device):
    time.sleep(3600)


def crash(device):
    os._exit(1)


def out_of_memory(device):
    raise RuntimeError("CUDA out of memory")
