"""Mistakes in a declaration that the compiler must put in one plain sentence."""

import subprocess

import pytest

from conftest import ROOT, cached

PROGRAM = """
#include <gpubench/gpubench.hpp>
using namespace gpubench;
void twice(std::span<const float> in, std::span<float> out);
void declare(Problem& problem) {
  const auto x = problem.input<float>("x", 1, [](Random) { return 1; });
  const auto y = problem.output<float>("y", 1);
  %s;
}
"""


def compiled(statement):
    command = [cached("CMAKE_CXX_COMPILER"), "-std=c++20", "-fsyntax-only", "-fopenmp", "-xc++"]
    command += [f"-I{ROOT / 'include'}", "-DGPUBENCH_WITH_CUDA=0", "-"]
    source = PROGRAM % statement
    return subprocess.run(command, input=source, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ('problem.output<bool>("z", 1)', "for bool, use std::uint8_t"),
        ('problem.output<std::string>("z", 1)', "a trivially copyable struct"),
        ("problem.cpu(calling(twice, y, x))", "does not take these arguments"),
        ("problem.cpu(calling(twice, x))", "does not take these arguments"),
        ('problem.input<int>("z", 1, [] { return 1; })', "a function of (Random)"),
        ("problem.compare(y, [](float) { return true; })", "compare() needs"),
    ],
)
def test_a_mistake_gives_one_readable_error(statement, words):
    output = compiled(statement).stderr
    (error,) = (line for line in output.splitlines() if "error:" in line)
    assert words in error
    assert len(output) < 3000


def test_what_is_right_compiles():
    right = "problem.cpu(calling(twice, x, y)); problem.cuda(calling(nullptr, x, y, the_stream))"
    assert compiled(right).stderr == ""
