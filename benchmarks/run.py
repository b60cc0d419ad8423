"""Run the benchmarks: python benchmarks/run.py [NAME...]

They need the `bench` extra, and FURIWAKE_DATA naming the folder of evaluation data.
"""

import subprocess
import sys
from pathlib import Path

DEFAULT = ("compare", "speed")
EVERY = (*DEFAULT, "methods", "interfaces", "news", "audit", "sites", "serve", "scale")

if __name__ == "__main__":
    names = EVERY if sys.argv[1:] == ["all"] else sys.argv[1:] or DEFAULT
    if set(names) - set(EVERY):
        raise SystemExit(f"Choose from: {', '.join(EVERY)}, or all.")
    for name in names:
        print(f"\n# {name}\n", flush=True)
        subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)
