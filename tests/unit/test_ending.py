import subprocess
import sys

BUSY = """
import atexit, sys, threading, time
import re2
from gate.ending import with_safe_exit

class SlowShutdown:
    def __del__(self, sleep=time.sleep):
        sleep(0.2)

sys.slow = SlowShutdown()

def search():
    text = b"a" * 10**7
    while True:
        re2.search(b"a.*b", text)

def job():
    atexit.register(print, "cleared up", end="")
    threading.Thread(target=search, daemon=True).start()
    time.sleep(0.05)
    return 3

sys.exit(with_safe_exit(job))
"""


def test_a_thread_that_is_inside_re2_changes_neither_the_exit_code_nor_the_clearing_up():
    done = subprocess.run([sys.executable, "-c", BUSY], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (3, "cleared up", "")
