import io

import numpy as np
import pytest

RANDOM = np.random.default_rng(1)


def saved(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, np.asanyarray(array), version=version)
    return file.getvalue()


def with_header(text, data=b""):
    return b"\x93NUMPY\x01\x00" + len(text).to_bytes(2, "little") + text.encode() + data


@pytest.fixture
def result_of(gpubench, tmp_path):
    """The serial variant's saved result, the type that it ran in, and the notices."""

    def run(workload, *arrays, extra=(), version=None):
        for index, array in enumerate(arrays):
            (tmp_path / f"{index}.npy").write_bytes(saved(array, version))
        inputs = [f"--input={index}.npy" for index in range(len(arrays))]
        done = gpubench.quick(f"--filter={workload}", *inputs, *extra, "--save-output=out/deep")
        (path,) = tmp_path.glob(f"out/deep/{workload}-*-serial-{np.size(arrays[0])}.npy")
        return np.load(path), path.name.split("-")[1], done.stderr

    return run


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("dtype", ["<f4", ">f8", ">i4"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_any_version_byte_order_and_axis_order(result_of, version, dtype, order):
    array = np.arange(-12, 12).reshape(2, 1, 3, 4).astype(dtype, order=order)
    result, _, notices = result_of("fill", array, version=version)
    assert np.array_equal(result, array + 1)
    assert "converted" not in notices


def test_a_scalar_and_integers_that_wrap(result_of):
    result, _, _ = result_of("fill", np.int32(2**31 - 1))
    assert (result.shape, result) == ((), -(2**31))


def test_an_image_gives_its_histogram(result_of):
    image = RANDOM.integers(0, 256, (300, 400, 3), dtype=np.uint8)
    counts, dtype, _ = result_of("histc", image)
    assert (dtype, counts.dtype) == ("u8", np.int64)
    assert np.array_equal(counts, np.bincount(image.ravel()))


@pytest.mark.parametrize(("first", "second"), [(1000, 17), (17, 1000)])
def test_conv_agrees_with_numpy(result_of, first, second):
    a, b = RANDOM.normal(size=first), RANDOM.normal(size=second).astype(np.float32)
    result, dtype, _ = result_of("conv", a, b)
    assert dtype == "f64"
    np.testing.assert_allclose(result, np.convolve(a, b), rtol=0, atol=1e-13)


def test_an_input_left_out_is_generated_with_a_notice(result_of):
    result, _, notices = result_of("conv", np.ones(10))
    assert result.size == 10 + 256 - 1
    assert "'taps' is generated" in notices


def test_conv_of_data_whose_errors_all_lean_one_way(result_of):
    box = np.full(20_000, 0.1, np.float32)
    result, _, _ = result_of("conv", np.tile(box, 2), box)
    assert result[30_000] == pytest.approx(200, rel=1e-4)


@pytest.mark.parametrize(
    ("workload", "given", "used"),
    [
        ("fill", "u1", "i32"),
        ("fill", "u4", "i64"),
        ("fill", "u8", "i64"),
        ("fill", "f2", "f32"),
        ("histc", "?", "u8"),
        ("histc", "i1", "f64"),
        ("histc", ">u2", "f64"),
        ("histc", "i8", "f64"),
    ],
)
def test_lossless_conversion_with_a_notice(result_of, workload, given, used):
    _, dtype, notices = result_of(workload, np.arange(100).astype(given))
    assert dtype == used
    assert f"to {used}, which loses nothing" in notices


def test_every_half_precision_value(gpubench, tmp_path):
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    np.save(tmp_path / "in.npy", halves)
    gpubench.quick("--filter=histc", "--input=in.npy", "--param=max=1", "--save-input=.")
    np.testing.assert_array_equal(np.load(tmp_path / "histc-f32-values-65536.npy"), halves)


def test_generated_inputs_depend_on_the_seed_alone(gpubench, tmp_path):
    def values(*arguments):
        gpubench.quick(
            "--filter=histc", "--sizes=1e5", "--param=dist=normal", "--save-input=.", *arguments
        )
        return np.load(tmp_path / "histc-f32-values-100000.npy")

    first = values("--threads=1")
    assert np.array_equal(first, values("--threads=3"))
    assert not np.array_equal(first, values("--seed=1"))
    assert (first.mean(), first.std()) == pytest.approx((127.5, 32), abs=0.5)


GOOD = saved(np.arange(10.0))
FIELDS = "'descr': '<f8', 'fortran_order': False"
REFUSED = {
    "is empty": b"",
    "not a .npy": b"1,2,3\n4,5,6\n",
    ".npz": b"PK\x03\x04 and so on",
    "header is cut short": GOOD[:40],
    "80 bytes of data and 72 follow": GOOD[:-8],
    "too long": GOOD + b"more",
    "version 4.0": GOOD[:6] + b"\x04" + GOOD[7:],
    "4294967295 bytes long": b"\x93NUMPY\x02\x00\xff\xff\xff\xff",
    "8000000000000 bytes": with_header(f"{{{FIELDS}, 'shape': (1000000000000,)}}", bytes(8)),
    "more than 2^60": with_header(f"{{{FIELDS}, 'shape': (4294967296, 4294967296)}}"),
    "malformed": with_header(f"{{{FIELDS}, 'shape': (-1,)}}"),
    "lacks 'shape'": with_header(f"{{{FIELDS}}}"),
    "array is empty": saved(np.zeros((3, 0))),
    "complex": saved(np.ones(3, complex)),
    "text": saved(["a"]),
    "object": saved(np.array([None])),
    "as NumPy saves bfloat16": saved(np.zeros(2, "V2")),
    "structured": saved(np.zeros(2, [("x", "f4")])),
    "i64, and f64 cannot hold element 1 (9007199254740993)": saved([0, 2**53 + 1]),
    "range not finite: element 1 is nan": saved([1, np.nan]),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_bad_file_is_refused_by_name(gpubench, tmp_path, cause):
    (tmp_path / "bad.npy").write_bytes(REFUSED[cause])
    message = gpubench.refusal("--filter=histc", "--input=bad.npy")
    assert cause in message
    assert "'bad.npy'" in message


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--input=none.npy", "No such file"),
        ("--input=.", "folder"),
        ("--input=a.npy --sizes=10", "leave out --sizes"),
        ("--input=a.npy --filter=histc --param=dist=normal", "leave it out"),
        ("--input=a.npy --input=a.npy --filter=fill", "it takes 1"),
        ("--input=a.npy --filter=fill --dtype=f32", "f32 cannot hold element 0"),
        ("--input=a.npy --json=a.npy", "would replace an --input"),
        ("--input=a.npy --max-memory=8", "--max-memory"),
        ("--input=nan.npy --filter=fill", "NaN cannot be verified"),
        ("--input=a.npy --input=nan.npy --filter=conv", "element 0 of the taps is nan"),
    ],
)
def test_inputs_that_do_not_suit_the_run(gpubench, tmp_path, arguments, cause):
    np.save(tmp_path / "a.npy", [0.1, 0.2])
    np.save(tmp_path / "nan.npy", [np.nan])
    assert cause in gpubench.refusal(*arguments.split())


def test_the_first_of_several_arrays_is_used(gpubench, tmp_path):
    (tmp_path / "two.npy").write_bytes(GOOD + saved(np.ones(3)))
    done = gpubench.quick("--filter=fill", "--input=two.npy", "--save-output=out")
    assert "'two.npy' holds several arrays; the first is used" in done.stderr
    assert np.load(tmp_path / "out" / "fill-f64-serial-10.npy").tolist() == list(range(1, 11))


def test_a_npy_file_may_have_any_name(gpubench, tmp_path):
    (tmp_path / "data.csv").write_bytes(GOOD)
    assert gpubench.rows("--filter=fill", "--input=data.csv")[0]["size"] == 10


def test_a_heading_leaves_out_the_settings_that_a_file_replaces(gpubench, tmp_path):
    for name in ("a", "b"):
        np.save(tmp_path / f"{name}.npy", np.arange(7.0))
    live = gpubench.quick("--filter=histc", "--input=a.npy", "--json=run.json").stdout
    for text in (live, gpubench("report", "run.json").stdout):
        assert "(bins=256, max=0, min=0, warm cache" in text
    assert "taps=7" in gpubench.quick("--filter=^conv", "--input=a.npy", "--input=b.npy").stdout
