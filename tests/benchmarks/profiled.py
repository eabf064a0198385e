"""Run a server's module under cProfile, from SIGUSR1 until it stops: `FILE MODULE ARGUMENTS`."""

import cProfile
import runpy
import signal
import sys

if __name__ == "__main__":
    _, file, *sys.argv = sys.argv
    profile = cProfile.Profile()
    signal.signal(signal.SIGUSR1, lambda *_: profile.enable())
    try:
        runpy.run_module(sys.argv[0], run_name="__main__")
    finally:
        profile.dump_stats(file)
