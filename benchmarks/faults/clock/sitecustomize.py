"""Python runs this at start-up. It keeps a process's clock off by the seconds in the file FAULTS_CLOCK."""

import os
import threading
import time
from pathlib import Path

import time_machine

traveller = time_machine.travel(time.time()).start()
offset = 0.0


def catch_up() -> None:
    global offset
    wanted = float(Path(os.environ["FAULTS_CLOCK"]).read_text())
    traveller.shift(wanted - offset)
    offset = wanted


def follow() -> None:
    while True:
        time.sleep(0.2)
        catch_up()


def start_following() -> None:
    threading.Thread(target=follow, daemon=True).start()


# It starts to tick when it is first read.
time.time()
catch_up()
start_following()
os.register_at_fork(after_in_child=start_following)
