"""Run `furiwake ARGUMENTS` afresh for each line of input, printing its process id.

Each run is forked from here, where the kernels are loaded already, which saves seconds a restart.
"""

import os
import sys
from importlib import import_module

import furiwake
from furiwake.cli import main

import_module("furiwake.serve")
furiwake.load(sys.argv[-1]).learn(["振り分け"], ["欄"], 1, recalibrate=False).classify("欄")
while sys.stdin.readline():
    if not os.fork():
        print(f"pid {os.getpid()}", flush=True)
        main()
    if not os.WIFSIGNALED(os.wait()[1]):
        break
