"""Threads, signals, forks and imports. Each case runs in an interpreter of its own."""

import os
import subprocess
import sys
import textwrap

import pytest

PRELUDE = """
import os, signal, sys, threading, time
import numpy as np
import idwgrid
x, y, z = np.random.default_rng(1).random((3, 100_000))
"""


def run(script, **environment):
    done = subprocess.run(
        [sys.executable, "-c", PRELUDE + textwrap.dedent(script)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


@pytest.mark.parametrize(
    "hours_of_work",
    [
        "idwgrid.grid(x, y, z, size=(2000, 2000), method='direct', device='host', power=2.5)",
        "idwgrid.predict(x, y, z, at=(y, x), method='reference')",
        "idwgrid.validate(x, y, z, method='reference')",
        "idwgrid.Interpolator(x, y, z, power='auto', method='reference')",
    ],
)
def test_another_thread_runs_meanwhile_and_ctrl_c_stops_the_work(hours_of_work):
    # The thread waits for half a second of computing, so it needs the GIL in the midst of it.
    script = f"""
        def interrupt():
            start = time.process_time()
            while time.process_time() < start + 0.5:
                time.sleep(0.01)
            os.kill(os.getpid(), signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=interrupt).start()
        try:
            {hours_of_work}
        except KeyboardInterrupt:
            print(idwgrid.predict([0, 2], [0, 0], [1, 3], at=(1, 0)))
    """
    assert run(script) == "2.0"


def test_a_forked_child_computes_on_the_host_and_refuses_opencl():
    script = """
        points = x[:50], y[:50], z[:50]
        named = idwgrid.Interpolator(*points, device="cpu")
        found = named.grid(size=(4, 4))
        wanted = idwgrid.grid(*points, size=(4, 4), method="reference").values
        assert found.plan.device in [device.name for device in idwgrid.devices()]
        assert abs(found.values - wanted).max() < 1e-5
        import warnings
        warnings.filterwarnings("ignore", "This process .* is multi-threaded")
        if os.fork() == 0:
            signal.alarm(30)
            print(idwgrid.grid(x, y, z, size=(1500, 1500)).plan.device)
            for call in (lambda: named.grid(size=(4, 4)), idwgrid.devices):
                try:
                    call()
                except idwgrid.DeviceError as error:
                    print("spawn" in str(error))
            sys.stdout.flush()
            os._exit(0)
        os.wait()
    """
    assert run(script).split() == ["host", "True", "True"]


def test_no_driver_and_no_package_but_numpy_is_needed(tmp_path):
    script = """
        print(idwgrid.devices(), idwgrid.grid([0, 2], [0, 2], [1, 3], size=(1, 1)).values)
        print({"pandas", "pyproj", "shapely", "xarray", "rasterio", "dask"} & set(sys.modules))
    """
    assert run(script, OCL_ICD_VENDORS=str(tmp_path)) == "[] [[2.]]\nset()"


def test_a_dataarray_loads_no_gdal():
    script = """
        idwgrid.grid([0, 2], [0, 2], [1, 3], cell=1, crs=28992).to_xarray()
        print("rasterio" in sys.modules, "libgdal" in open("/proc/self/maps").read())
    """
    assert run(script) == "False False"
