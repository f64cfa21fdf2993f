"""Opening traces, tabs, layout, and the rest of the window around a trace."""

import driver
import harness

TRACE = """
device "NVIDIA H100" sms=132 cc=9.0
runtime cudaLaunchKernel 1us 4us corr=1
kernel saxpy 5us 90us corr=1 grid=80,1,1 block=256,1,1 regs=32
kernel reduce 100us 120us
kernel saxpy 130us 200us
"""


class Opening(driver.TestCase):
    def test_opens_a_file_from_the_command_line(self):
        gui = self.start(self.make_trace(TRACE, "first.warp"))
        self.assertEqual(gui.document("n-events"), 4)
        gui.find(text="first.warp", within={"type": "AdwWindowTitle"})


harness.main()
