"""Work for the device process that needs no torch, so that its restarts are quick."""

import os
import time

from mepesd_gui.execution.device_link import on_device


def attempt(work, *arguments):
    return on_device(work, *arguments)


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
