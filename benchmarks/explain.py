#!/usr/bin/env python3
"""Times `launchmatrix explain` on generated logs of 10⁹ bytes, one at a time in the temporary folder."""
import random
import re
import subprocess
import tempfile
from pathlib import Path

from harness import timed

LOG_BYTES = 10**9
IPC_ERROR = "cudaIpcOpenMemHandle failed: invalid argument"


def samples() -> dict[str, str]:
    """The text that each log repeats."""
    words = re.findall(r"\w+", subprocess.check_output(["launchmatrix", "explain", "--list-causes"], text=True))
    choices = random.Random(1).choices
    return {
        "Progress lines with rank labels": "".join(f"{i % 512}: step {i} loss {1 / (i + 1):.6f}\n" for i in range(30000)),
        "`NCCL INFO` lines": "".join(f"n{i % 64}:{i}:{i} [0] NCCL INFO Channel 00/0 : 0[0] -> 1[1] via P2P/IPC\n" for i in range(15000)),
        "One CUDA IPC error, from 512 ranks": "".join(f"{rank}: {IPC_ERROR}\n" for rank in range(512)),
        "That error with colour codes, NUL bytes and CRLF": f"\x1b[31m{IPC_ERROR}\x1b[0m\0\r\n",
        "`Bus error`, 100 million times": "Bus error\n",
        "One endless line": "step 1 of 9 ",
        "Random words from the cause table": "".join(" ".join(choices(words, k=12)) + "\n" for _ in range(200000)),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "job.log"
        for name, text in samples().items():
            block = text.encode() * (1 + 10**6 // len(text))
            with log.open("wb") as file:
                while file.tell() < LOG_BYTES:
                    file.write(block)
                file.truncate(LOG_BYTES)
            print(f"| {name} | %.1f |" % timed(["launchmatrix", "explain", log], 1)[0], flush=True)
