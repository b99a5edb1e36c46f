import csv
import io
import json
import os
import subprocess
import sys
import time
from decimal import Decimal

import pytest

from refpca.cli import status

COMMAND = [sys.executable, "-m", "refpca"]


def test_usarrests_matches_the_values_that_r_prints(cli, examples):
    """From the saved output of R's own example for prcomp."""
    run = cli("fit", examples / "usarrests.csv", "--scale", "--digits", 50, "--format", "json")
    answer = json.loads(run.out)
    deviations = [str(round(Decimal(value).sqrt(), 7)) for value in answer["eigenvalues"]]
    assert deviations == ["1.5748783", "0.9948694", "0.5971291", "0.4164494"]
    first = [str(round(Decimal(x), 7)) for x in answer["components"][0]]
    assert first == ["0.5358995", "0.5831836", "0.2781909", "0.5434321"]
    assert "row labels: State" in run.err


def test_text_fits_a_terminal_and_names_the_rules(cli, examples):
    text = cli("fit", examples / "iris.csv", "--scores").out
    assert max(map(len, text.splitlines())) <= 80
    assert all(word in text for word in ("Kaiser", "broken stick", "90%", "Scores"))


def test_scores_in_csv_and_json_agree(cli, examples):
    options = ["fit", examples / "usarrests.csv", "--whiten", "--keep", 2, "--format"]
    rows = list(csv.reader(io.StringIO(cli(*options, "csv").out)))
    answer = json.loads(cli(*options, "json").out)
    assert rows[0] == ["row", "PC1", "PC2"]
    assert rows[1:] == [
        [a, *b] for a, b in zip(answer["row_labels"], answer["scores"], strict=True)
    ]
    assert sum(float(row[1]) ** 2 for row in rows[1:]) == pytest.approx(49)


def test_covariance_weights_and_dtype(cli, write):
    def values(content, *options):
        return json.loads(cli("fit", write(content), "--format", "json", *options).out)[
            "eigenvalues"
        ]

    assert values(",a,b\na,2,1\nb,1,2\n", "--covariance", "--digits", 2) == ["3.0", "1.0"]
    assert values("x,w\n0,3\n4,1\n", "--weights", "w", "--digits", 2) == ["3.0"]
    options = "--no-center", "--ddof", 0, "--digits", 12
    assert values("x\n0.1\n", *options) == ["0.0100000000000"]
    assert values("x\n0.1\n", *options, "--dtype", "float32") == ["0.0100000002980"]


def test_scores_keep_their_row_numbers_when_rows_are_dropped(cli, write):
    run = cli(
        "fit",
        write("a,b\n1,2\nNA,3\n4,5\n7,1\n"),
        "--missing",
        "drop",
        "--scores",
        "--format",
        "json",
    )
    assert json.loads(run.out)["row_labels"] == ["1", "3", "4"]


def test_a_matrix_is_read_by_its_labels(cli, write):
    ordered = cli("fit", write(",a,b\na,3,1\nb,1,2\n"), "--covariance").out
    assert cli("fit", write(",a,b\nb,1,2\na,3,1\n"), "--covariance").out == ordered
    larger = write(",a,c,b\na,3,0,1\nc,0,1,0\nb,1,0,2\n")
    assert cli("fit", larger, "--covariance", "--exclude", "c").out == ordered


def test_a_kernel_matrix_is_read_by_its_labels(cli, write):
    # Read by position, the second matrix would be symmetric too, but another one.
    tables = ",a,b\na,3,1\nb,1,3\n", ",a,b\nb,1,3\na,3,1\n"
    first, second = (cli("kernel-pca", write(t), "--kernel", "precomputed").out for t in tables)
    assert first == second
    assert "2.000" in first


@pytest.mark.parametrize(
    ("command", "option", "ordered", "permuted"),
    [
        ("fit", "--cell-weights", "x,y\n1,2\n2,1\n1,1\n", "y,x\n2,1\n1,2\n1,1\n"),
        ("fit", "--pair-weights", "a,b,c\n0,1,2\n1,0,3\n2,3,0\n", "b,a,c\n0,1,3\n1,0,2\n3,2,0\n"),
        ("pod", "--volumes-file", "cell,size\nx,1\ny,2\n", "cell,size\ny,2\nx,1\n"),
    ],
)
def test_a_file_of_weights_must_keep_the_order(command, option, ordered, permuted, cli, write):
    data = write("name,x,y\na,1,2\nb,4,3\nc,2,9\n")
    assert cli(command, data, option, write(ordered, "weights.csv")).status == 0
    run = cli(command, data, option, write(permuted, "weights.csv"))
    assert (run.status, run.out) == (2, "")
    assert "one order" in run.err


def test_the_input_is_never_overwritten(cli, write):
    path = write("a\n1\n2\n")
    assert (cli("fit", path, "-o", path).status, path.read_text()) == (2, "a\n1\n2\n")


def test_labels_stay_text(cli, write):
    path = write("=1+1,<b>|x,\\input{y}_%\x1b[2J\n1,2,4\n3,1,1\n2,7,5\n")
    assert "'=1+1" in cli("fit", path, "--format", "csv").out
    assert "&lt;b&gt;\\|x" in cli("fit", path, "--format", "markdown").out
    assert "\\textbackslash{}input\\{y\\}\\_\\%" in cli("fit", path, "--format", "latex").out
    run = cli("fit", path)
    assert "\x1b" not in run.out + run.err


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--digits", 10**9], 2, "digits must"),
        (["--digits", "many"], 2, "--digits"),
        (["--columns", "z"], 2, "choose from a, b"),
        (["--whiten"], 2, "component 2"),
        (["--covariance"], 2, "square"),
        (["--max-bits", 64], 3, "stayed open"),
    ],
)
def test_a_refusal_leaves_the_output_alone(options, status, message, cli, write):
    output = write("earlier", "out.txt")
    run = cli("fit", write("a,b\n1,2\n2,4\n4,8\n"), "-o", output, *options)
    assert (run.status, run.out, output.read_text()) == (status, "", "earlier")
    assert message in run.err
    assert len(list(output.parent.iterdir())) == 2


def test_a_closed_pipe_leaves_no_traceback(examples):
    arguments = [*COMMAND, "fit", examples / "iris.csv", "--scores", "--digits", "500"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
        assert process.wait() == 141


def test_a_plain_run_imports_nothing_heavy(examples):
    script = (
        "import sys; from refpca.cli.main import main; main(sys.argv[1:]);"
        "sys.exit(str({'numpy', 'flint', 'sympy', 'mpmath', 'tqdm'} & set(sys.modules)))"
    )
    arguments = [sys.executable, "-c", script, "fit", examples / "usarrests.csv"]
    assert subprocess.run(arguments, capture_output=True, text=True).stderr.endswith("set()\n")


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_long_work_shows_a_bar_on_a_terminal_and_ctrl_c_is_quiet(write):
    import pty
    import signal
    import termios

    from tables import random_rows

    path = write("\n".join(",".join(map(str, row)) for row in random_rows(200, 150)))
    reader, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    arguments = [*COMMAND, "fit", path, "--digits", "3000"]
    environment = {**os.environ, "REFPCA_FAST": "0"}
    with subprocess.Popen(
        arguments,
        stdout=subprocess.DEVNULL,
        stderr=terminal,
        env=environment,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(terminal)
        seen = b""
        while b"%|" not in seen:
            seen += os.read(reader, 4096)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
    os.close(reader)


def test_work_outside_any_loop_shows_the_time_and_leaves_no_trace(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(status, "_SILENCE", 0)
    monkeypatch.setattr(status, "_TICK", 0.01)
    deadline = time.monotonic() + 30
    with status.shown_on_a_terminal():
        while not status._clock._is_shown and time.monotonic() < deadline:
            pass
    shown = capsys.readouterr().err
    assert "working: " in shown and shown.endswith("\r\x1b[K\r")
