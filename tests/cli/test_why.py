"""`gpubench why` on real programs, with no GPU or with a stand-in for the driver and CUPTI."""

import os
import shutil
import signal
import subprocess
import sys
from textwrap import dedent

import pytest

from conftest import BUILD, ROOT, cached, output_of, strict_json

STAND_IN = BUILD / "tests" / "stand_in"
DRIVER = STAND_IN / "libcuda.so.1"
USES_GPU = f"""\
import ctypes, os, time; gpu = ctypes.CDLL({str(DRIVER)!r}); gpu.start_cuda(ctypes.c_double(0.01))
def launch(name, seconds, fails=0): gpu.launch_kernel(name, 100, ctypes.c_double(seconds), fails)
"""
HELPER = "def slow(_=None):\n    return sum(range(10**7 * 4))\n"
INCLUDES = """\
#include <bits/stdc++.h>
#include <unistd.h>
#include "tests/why/stand_in_driver.hpp"
"""


class Why:
    def __init__(self, gpubench):
        self.gpubench, self.folder, self.environment = (
            gpubench,
            gpubench.folder,
            gpubench.environment,
        )
        self.environment.update(GPUBENCH_PYTHON=sys.executable, GPUBENCH_CUPTI=str(DRIVER))

    def script(self, code, name="program.py"):
        (self.folder / name).write_text(dedent(code))
        return name

    def binary(self, body, *flags):
        """Its body starts on line 5."""
        source = self.folder / self.script(f"{INCLUDES}int main() {{\n{dedent(body)}}}", "main.cpp")
        linked = [DRIVER, f"-Wl,-rpath,{STAND_IN},--disable-new-dtags"]  # ahead of a real driver
        compiler = cached("CMAKE_CXX_COMPILER")
        output_of(compiler, "-O1", *flags, f"-I{ROOT}", source, "-o", self.folder / "main", *linked)
        return "./main"

    def __call__(self, *arguments, **options):
        self.done = self.gpubench("why", "--json=why.json", *arguments, **options)
        return self.saved()

    def saved(self):
        return strict_json((self.folder / "why.json").read_text())["why"]

    def first(self, *arguments, **options):
        found = self(*arguments, **options)["findings"][0]
        return found["kind"], found["file"], found["line"]

    def start(self, code):
        """Returns when the script has printed a line."""
        process = self.gpubench.start(
            "why", "--json=why.json", self.script(code), start_new_session=True
        )
        assert process.stdout.readline()
        return process


@pytest.fixture
def why(gpubench):
    return Why(gpubench)


def other_pythons():
    names = (f"python3.{minor}" for minor in range(10, 20))
    found = filter(None, map(shutil.which, names))
    return [
        path
        for path in found
        if not subprocess.run([path, "-V"], capture_output=True, check=False).returncode
    ]


@pytest.mark.parametrize("python", [sys.executable, *other_pythons()])
def test_a_script_that_never_used_the_gpu_gets_its_costly_line(why, python):
    why.script(HELPER, "helper.py")
    script = why.script("import helper, json\nhelper.slow()\n")
    assert why.first("--", python, script) == ("no-gpu-work", "helper.py", 2)
    assert "helper.py:2: return sum(range(10**7 * 4))" in why.done.stderr
    assert "The most to gain" in why.done.stderr


@pytest.mark.parametrize(
    "code",
    [
        "multiprocessing.get_context('fork').Pool(1).map(helper.slow, [1])",
        "multiprocessing.get_context('spawn').Pool(1).map(helper.slow, [1])",
        "concurrent.futures.ThreadPoolExecutor().submit(helper.slow).result()",
        "os.system(f'PYTHONPATH=. {sys.executable} -c \"import helper; helper.slow()\"')",
    ],
)
def test_a_workers_line_is_named_and_not_the_wait_for_it(why, code):
    why.script(HELPER, "helper.py")
    imports = "import concurrent.futures, helper, multiprocessing, os, sys"
    script = why.script(f"{imports}\nif __name__ == '__main__': {code}")
    assert why.first(script) == ("no-gpu-work", "helper.py", 2)


@pytest.mark.parametrize(
    ("code", "status", "words", "advice"),
    [
        ("import time; time.sleep(1)", 0, "waiting). It computes too little", None),
        ("pass", 0, "No kernel ran", None),
        (
            "import os; sum(range(10**7)); os.abort()",
            -6,
            "No kernel ran",
            "The program failed; fix that first.",
        ),
    ],
)
def test_nothing_is_promised_where_a_gpu_could_not_help(why, code, status, words, advice):
    first = why(why.script(code), status=status)["findings"][0]
    assert words in first["text"]
    assert (first["advice"], first["most_saved"]) == (advice, None)


def test_a_machine_without_a_gpu_is_named(why):
    assert "has no GPU that CUDA can use" in why(why.script(""))["findings"][0]["text"]


def test_missing_lines_are_explained(why):
    assert (
        "without -I"
        in why("--", sys.executable, "-I", "-c", "import time; time.sleep(0.5)")["note"]
    )


def test_a_script_as_windows_saves_it_is_quoted_plainly(why):
    (why.folder / "bom.py").write_bytes(b"\xef\xbb\xbfsum(range(10**7))\r\n")
    (why.folder / "latin.py").write_bytes(b"# coding: latin-1\r\nsum(range(10**7))  # caf\xe9\r\n")
    why("bom.py")
    assert "bom.py:1: sum(range(10**7))\n" in why.done.stderr
    why("latin.py")
    assert "latin.py:2: sum(range(10**7))  # caf\ufffd\n" in why.done.stderr


def test_a_module_or_an_executable_script_runs_as_it_would(why):
    why.script("print(__name__)", "tool.py")
    why("-m", "tool")
    assert why.done.stdout == "__main__\n"
    (why.folder / why.script("#!/bin/cat", "own.py")).chmod(0o755)
    why("--", "./own.py")
    assert why.done.stdout == "#!/bin/cat"


def test_a_fork_finds_no_thread_of_the_tracers(why):
    code = """\
        import os
        os.register_at_fork(before=lambda: print(len(os.listdir("/proc/self/task")), flush=True))
        os.fork() and os.wait()
    """
    why("--", sys.executable, "-W", "error", why.script(code))
    assert why.done.stdout == "1\n"


def test_a_wait_for_workers_names_their_line(why):
    why.script(HELPER, "helper.py")
    code = """\
        import helper, multiprocessing
        for _ in multiprocessing.get_context("fork").Pool(1).imap(helper.slow, range(2)):
            launch(b"k", 1e-3)
    """
    first = why(why.script(USES_GPU + dedent(code)))["findings"][0]
    assert (first["kind"], first["line"]) == ("host", 4)
    assert "its other processes worked at helper.py:2" in first["text"]


def test_an_import_in_the_middle_is_not_its_lines_fault(why):
    packages = why.folder / "site-packages"
    packages.mkdir()
    (packages / "heavy.py").write_text("import time\ntime.sleep(0.8)\n")
    why.environment["PYTHONPATH"] = str(packages)
    answer = why(why.script("import time\ntime.sleep(0.3)\nimport heavy\n"))
    assert answer["findings"][0]["line"] == 2
    assert answer["import_time"] > 0.7e9


def test_a_timing_of_a_compiler_is_named(why):
    library = why.folder / "site-packages" / "numba" / "core"
    library.mkdir(parents=True)
    (library / "dispatcher.py").write_text("import time\ndef compile():\n    time.sleep(0.5)\n")
    why.environment["PYTHONPATH"] = str(library)
    code = "import dispatcher, timeit\nprint(timeit.timeit(dispatcher.compile, number=1))\n"
    first, second = why(why.script(code))["findings"][:2]
    assert (first["kind"], second["kind"], second["line"]) == ("no-gpu-work", "start-up", 2)
    assert second["timing"]["true_time"] < second["timing"]["measured_time"] / 2


@pytest.mark.parametrize(
    ("flags", "place"), [(["-g"], "main.cpp:6: std::sort"), ([], "main(); build with -g")]
)
def test_a_binary_that_never_used_the_gpu_gets_its_costly_line(why, flags, place):
    body = """\
        std::vector<int> v(3000000); for (int& x : v) x = std::rand();
        std::sort(v.begin(), v.end());
        return v[5] < 0;
    """
    assert why.first("--", why.binary(body, *flags))[0] == "no-gpu-work"
    assert place in why.done.stderr


def test_sampling_cuts_no_sleep_short(why):
    body = "for (int k = 0; k < 20000; ++k) if (usleep(1) != 0) return 1;"
    assert why.first("--", why.binary(body, "-g")) == ("no-gpu-work", "main.cpp", 5)


def test_streams_arguments_and_the_status_pass_through(why):
    script = why.script("import sys\nprint(sys.argv[1:], input())\nsys.exit(7)")
    arguments = ["--json=x", "a b", "", "--", "--help", "--epochs="]
    (why.folder / "in").write_text("typed\n")
    with (why.folder / "in").open() as typed:
        answer = why(script, *arguments, status=7, stdin=typed)
    assert why.done.stdout == f"{arguments} typed\n"
    assert (answer["command"][1:], answer["exit_status"]) == ([script, *arguments], 7)


def test_the_program_sees_no_difference(why):
    why.script("print('its own')", "sitecustomize.py")
    why.environment.update(PYTHONPATH=str(why.folder), OMP_PROC_BIND="true")
    script = why.script("""\
        import os, signal, sys, time
        print(sys.path, __name__, __file__, time.time, sys.gettrace(), os.listdir("/proc/self/fd"))
        print(os.sched_getaffinity(0), signal.pthread_sigmask(signal.SIG_BLOCK, []))
        print([signal.getsignal(n) for n in (signal.SIGINT, signal.SIGTERM, signal.SIGURG)])
    """)
    why(script)
    plain = subprocess.check_output(
        [sys.executable, script], cwd=why.folder, env=why.environment, text=True
    )
    assert plain.startswith("its own")
    assert why.done.stdout == plain


def test_the_tracer_brings_no_library_of_its_own():
    library = BUILD / "gpubench-data" / "tracer" / "libgpubench_tracer.so"
    assert "libc.so" in output_of("ldd", library)
    assert "libstdc++" not in output_of("ldd", library)


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_signal_reaches_the_program_once(why, send):
    with why.start("""\
        import signal, time
        signal.signal(signal.SIGINT, lambda *_: print("got it"))
        print("ready", flush=True)
        time.sleep(1.5)
    """) as process:
        send(process.pid, signal.SIGINT)
        assert process.stdout.read() == "got it\n"
    assert process.returncode == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_after_a_signal_it_reports_and_ends_as_the_program_did(why, number):
    code = "launch(b'k', 0.5); gpu.cuCtxSynchronize(); print(1, flush=True); time.sleep(60)"
    with why.start(USES_GPU + code) as process:
        os.killpg(process.pid, number)
        assert ("Ctrl-C" if number == signal.SIGINT else "Terminated") in process.stderr.read()
    assert process.returncode == -number
    assert why.saved()["gpu_time"] == pytest.approx(0.5e9, rel=0.01)


@pytest.mark.parametrize(
    ("ending", "status"),
    [("gpu.cuCtxSynchronize(); os.abort()", -signal.SIGABRT), ("os._exit(3)", 3), ("", 0)],
)
def test_the_last_kernel_is_seen_however_it_ends(why, ending, status):
    answer = why(why.script(f"{USES_GPU}launch(b'k', 0.1)\n{ending}"), status=status)
    assert answer["gpu_time"] == pytest.approx(0.1e9, rel=0.01)


def test_seconds_stops_the_program_and_its_children(why):
    script = why.script("import time\ntime.sleep(600)")
    first = why.first("--seconds=1.5", "--", "sh", "-c", f"{sys.executable} {script}; echo on")
    assert first == ("no-gpu-work", script, 2)
    assert (why.done.stdout, why.saved()["exit_status"]) == ("", 128 + signal.SIGTERM)


def test_a_forked_child_that_uses_the_gpu_is_traced(why):
    why.script(
        f"{USES_GPU}def work():\n    gpu.copy_to_gpu(2_000_000_000); launch(b'k', 1e-3)", "child.py"
    )
    script = why.script("""\
        import multiprocessing
        def start():
            import child
            child.work()
        worker = multiprocessing.get_context("fork").Process(target=start)
        worker.start()
        worker.join()
    """)
    (copies,) = (one for one in why(script)["findings"] if one["kind"] == "copies")
    assert (copies["file"], copies["line"], copies["count"]) == ("child.py", 4, 1)


def test_a_librarys_thread_belongs_to_the_line_that_waits_for_it(why):
    code = """\
        import threading
        worker = threading.Timer(0.2, gpu.launch_kernel, (b"k", 1, ctypes.c_double(1), 0))
        worker.start(); worker.join()
    """
    assert why.first(why.script(USES_GPU + dedent(code))) == ("small-grid", "program.py", 5)


@pytest.mark.parametrize(
    "clock", ["time.time()", "time.perf_counter_ns()", "__import__('datetime').datetime.now()"]
)
def test_a_scripts_early_timer_is_named(why, clock):
    code = f"start = {clock}\nlaunch(b'k', 0.5)\nprint({clock} - start)"
    assert why.first(why.script(USES_GPU + code)) == ("early-timer", "program.py", 5)


def test_a_helper_that_reads_the_clock_is_passed_over(why):
    code = "def now(): return time.time()\nstart = now()\nlaunch(b'k', 0.5)\nprint(now() - start)"
    assert why.first(why.script(USES_GPU + code)) == ("early-timer", "program.py", 6)
    body = """\
        const auto now = [] { return std::clock(); };
        start_cuda(0.01); const auto start = now();
        launch_kernel("k", 100, 0.5);
        return now() - start < 0;
    """
    assert why.first("--", why.binary(body, "-g")) == ("early-timer", "main.cpp", 8)


def test_the_start_of_the_next_timing_ends_none(why):
    code = """\
        began = time.time()
        launch(b"warm_up", 1)
        start = time.time()
        gpu.cuCtxSynchronize()
        print(time.time() - start)
    """
    assert "early-timer" not in [
        one["kind"] for one in why(why.script(USES_GPU + dedent(code)))["findings"]
    ]


@pytest.mark.parametrize("clock", ["std::chrono::high_resolution_clock::now()", "std::clock()"])
def test_a_binarys_early_timer_is_named(why, clock):
    body = f"""\
        start_cuda(0.01); const auto start = {clock};
        launch_kernel("k", 100, 0.5);
        return {clock} < start;
    """
    assert why.first("--", why.binary(body, "-g")) == ("early-timer", "main.cpp", 7)


def test_the_launch_that_failed_is_named_and_not_the_copy(why):
    body = """\
        start_cuda(0.01);
        launch_kernel("_Z5storePf", 100, 1e-3);
        launch_kernel("_Z5storePf", 100, 1e-3, 700);
        launch_kernel("later", 100, 1e-3);
        return copy_from_gpu(4) != 0;
    """
    assert why.first("--", why.binary(body, "-g"), status=1) == ("cuda-error", "main.cpp", 7)
    assert "kernel store, launched at main.cpp:7" in why.done.stderr
    assert "copy at main.cpp:9 only reported it" in why.saved()["findings"][0]["text"]


def test_memory_stays_flat_over_many_launches(why):
    body = 'start_cuda(0); for (int k = std::atoi(getenv("N")); k--;) launch_kernel("k", 1, 1e-7);'
    command = f"{why.binary(body)}; grep VmHWM /proc/$PPID/status"
    peaks = []
    for launches in (500_000, 3_000_000):
        why.environment["N"] = str(launches)
        (found,) = (
            one for one in why("--", "sh", "-c", command)["findings"] if one["kind"] == "launches"
        )
        assert launches - 1 <= found["count"] <= launches  # the first may be start-up
        peaks.append(int(why.done.stdout.split()[1]))
    assert peaks[1] < 1.1 * peaks[0]


@pytest.mark.parametrize(
    ("variable", "value", "words"),
    [
        ("GPUBENCH_CUPTI", "/no/such/libcupti.so", "CUPTI was not found"),
        ("STAND_IN_HAS_PROFILER", "1", "another profiler"),
        ("CUDA_INJECTION64_PATH", "/some/profiler.so", "another profiler"),
        ("STAND_IN_IS_SILENT", "1", "CUPTI gave no times"),
    ],
)
def test_a_gpu_that_cannot_be_seen_gets_one_line_and_no_verdict(why, variable, value, words):
    why.environment[variable] = value
    code = "launch(b'k', 0.01); gpu.cuCtxSynchronize(); print('ran'); exit(5)"
    answer = why(why.script(USES_GPU + code), status=5)
    assert (why.done.stdout, why.done.stderr.count("\n")) == ("ran\n", 1)
    assert words in why.done.stderr
    assert (answer["findings"], answer["gpu_time"]) == ([], None)


def test_cupti_is_found_among_the_scripts_packages(why):
    folder = why.folder / "packages" / "nvidia" / "cuda_cupti" / "lib"
    folder.mkdir(parents=True)
    (folder / "libcupti.so.12").symlink_to(DRIVER)
    del why.environment["GPUBENCH_CUPTI"]
    why.environment["PYTHONPATH"] = str(why.folder / "packages")
    assert why(why.script(USES_GPU + "launch(b'k', 0.1)"))["gpu"] == "Stand-in GPU"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "why needs a program"),
        (["missing.py"], "cannot run 'missing.py': No such file"),
        (["here"], "write ./here"),
        (["./here"], "Windows line endings"),
        (["kernel.cu"], "it is not a program; compile it"),
        (["--json", "train.py", "touch", "ran"], "--json would overwrite 'train.py'"),
        (["--seconds=soon", "true"], "--seconds"),
        (["--format=csv", "true"], "table or markdown"),
        (["--sizes=10", "true"], "does not take --sizes"),
        (["--json=no/folder/x.json", "touch", "ran"], "no/folder"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(why, arguments, words):
    (why.folder / why.script("#!/bin/sh\r\n", "here")).chmod(0o755)
    why.script("", "kernel.cu")
    assert words in why.gpubench.refusal("why", *arguments)
    assert not (why.folder / "ran").exists()
