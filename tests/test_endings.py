"""However a run ends, it leaves no process, temporary file or damaged output behind."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="needs Linux")
COMMAND = [sys.executable, "-m", "refpca"]
TABLE = "a,b\n1,2\n4,3\n2,9\n"


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def children(process):
    lists = Path(f"/proc/{process.pid}/task").glob("*/children")
    return [int(pid) for path in lists for pid in path.read_text().split()]


def is_gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


def start(tmp_path, *arguments):
    data = tmp_path / "long.csv"
    data.write_text("a,b\n" + "".join(f"{i % 97}.5,{i * i % 89}/89\n" for i in range(5000)) * 60)
    (folder := tmp_path / "scratch").mkdir()

    def as_from_a_terminal():
        signal.signal(signal.SIGHUP, signal.SIG_DFL)

    with data.open() as source:
        process = subprocess.Popen(
            [*COMMAND, *arguments],
            stdin=source,
            stderr=subprocess.PIPE,
            cwd=folder,
            env={**os.environ, "TMPDIR": str(folder)},
            preexec_fn=as_from_a_terminal,
        )
    return process, folder


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("stage", ["workers", "writing", "adapter"])
def test_a_signal_leaves_nothing(stage, number, tmp_path):
    arguments = {
        "workers": ["fit", "-", "--jobs", "2"],
        "writing": ["fit", "-", "--scores", "-o", "out"],
        "adapter": ["check", "--", sys.executable, "-c", "import time; time.sleep(99)"],
    }
    process, folder = start(tmp_path, *arguments[stage])
    with process:
        wait_for(lambda: list(folder.glob(".*.part")) if stage == "writing" else children(process))
        time.sleep(0.05)
        started = children(process)
        process.send_signal(number)
        assert b"Traceback" not in process.stderr.read()
        assert process.wait() == 128 + number
    wait_for(lambda: all(map(is_gone, started)))
    assert not list(folder.iterdir())


def test_a_killed_worker_gives_one_message(tmp_path):
    process, _ = start(tmp_path, "fit", "-", "--jobs", "2")
    with process:
        os.kill(wait_for(lambda: children(process))[0], signal.SIGKILL)
        assert process.stderr.read().decode().splitlines() == [
            "refpca: error: a worker was killed, perhaps for memory; lower --jobs"
        ]
        assert process.wait() == 2


def shell(line, folder):
    (folder / "e.csv").write_text(TABLE)
    line = line.replace("refpca", " ".join(COMMAND))
    return subprocess.run(["sh", "-c", line], cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("refpca fit e.csv >&-", 2),
        ("refpca fit e.csv -o out >&- 2>&-", 0),
        ("refpca fit - <&-", 2),
        ("refpca fit absent.csv 2>&-", 2),
        ("refpca fit - -o e.csv < e.csv", 2),
        ("refpca fit e.csv >> e.csv", 2),
        ("ln e.csv link && refpca fit e.csv -o link", 2),
    ],
)
def test_awkward_streams_lose_nothing(line, status, tmp_path):
    run = shell(line, tmp_path)
    assert (run.returncode, run.stdout, (tmp_path / "e.csv").read_text()) == (status, "", TABLE)
    assert "Traceback" not in run.stderr


@pytest.mark.parametrize("target", ["/dev/stdout >> log", "/dev/fd/3 3>> log"])
def test_an_open_log_is_added_to(target, tmp_path):
    assert shell(f"echo earlier > log; refpca fit e.csv -o {target}", tmp_path).returncode == 0
    assert (tmp_path / "log").read_text().startswith("earlier\nPCA of 3")


def test_csv_spells_out_escape_characters(cli, write):
    run = cli("fit", write("n,a\x1b[2J,b\nx\x9b,1,2\ny,4,3\nz,2,9\n"), "--format", "csv")
    assert "a\\x1b[2J" in run.out
