"""Runs a matrix for the benchmarks that need a GPU."""
import json
import subprocess
import tempfile
import time
from pathlib import Path


def run_matrix(launchmatrix: str, matrix: str, *options: str) -> tuple[float, list[dict]]:
    """The seconds from the command to its verdict, which must be a pass, and the report's cells."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "matrix.yaml")
        file.write_text(matrix)
        start = time.monotonic()
        subprocess.run([launchmatrix, "run", file, "--runs", folder, *options], check=True, stdout=subprocess.DEVNULL)
        seconds = time.monotonic() - start
        return seconds, json.loads(subprocess.check_output([launchmatrix, "report", folder, "--format", "json"]))["cells"]
