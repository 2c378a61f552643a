"""Run Weka's J48 as a peer, through its command line."""

import csv
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

JAR = Path("/usr/share/java/weka.jar")  # where Debian's package puts it


def is_installed() -> bool:
    return JAR.exists() and shutil.which("java") is not None


def read_arff(path: Path) -> pd.DataFrame:
    """Return a dense ARFF table, with each nominal attribute's values in their declared order."""
    lines = [line.strip() for line in path.read_text(errors="replace").splitlines()]
    kinds = {}
    for line in lines:
        if declared := re.match(r"@attribute\s+('.*?'|\S+)\s+(.*)", line, re.IGNORECASE):
            name, kind = declared.groups()
            nominal = kind.startswith("{")
            kinds[name.strip("'")] = pd.CategoricalDtype(_cells(kind[1:-1])) if nominal else float
    rows = [_cells(line) for line in lines if line and line[0] not in "%@"]
    frame = pd.DataFrame(rows, columns=list(kinds))
    return frame.mask(frame == "?").astype(kinds)


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], quotechar="'", skipinitialspace=True))]


def j48(
    frame: pd.DataFrame, labels: pd.Series, rows: pd.DataFrame, *options: str
) -> tuple[list[Any], np.ndarray]:
    """Train J48, and return its classes and probabilities for `rows`.

    The labels, and every column that is not numbers, must be categorical.
    """
    classes = labels.cat.categories
    with tempfile.TemporaryDirectory() as folder:
        training, testing = Path(folder, "train.arff"), Path(folder, "test.arff")
        _write_arff(training, frame.assign(_class=labels.array))
        _write_arff(testing, rows.assign(_class=pd.Categorical([None] * len(rows), classes)))
        command = ["java", "-cp", str(JAR), "weka.classifiers.trees.J48", *options]
        command += ["-t", str(training), "-T", str(testing), "-p", "0", "-distribution"]
        printed = subprocess.check_output(command, text=True, timeout=600)
    found = re.findall(r"\?\s+(\d+):\S+\s+(\S+)", printed)
    return (
        [classes[int(number) - 1] for number, _ in found],
        np.array([shares.replace("*", "").split(",") for _, shares in found], float),
    )


def _write_arff(path: Path, frame: pd.DataFrame) -> None:
    """Write columns and values under their positions, so that nothing needs quoting."""
    header, cells = ["@relation table"], {}
    for place, (_, column) in enumerate(frame.items()):
        kind, cells[place] = "numeric", column.array
        if column.dtype == "category":
            names = [f"v{code}" for code in range(len(column.cat.categories))]
            kind, cells[place] = f"{{{','.join(names)}}}", column.array.rename_categories(names)
        header.append(f"@attribute a{place} {kind}")
    body = pd.DataFrame(cells).to_csv(index=False, header=False, na_rep="?")
    path.write_text("\n".join([*header, "@data", body]))
