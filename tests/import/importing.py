"""What the tests of importing share."""

import json

import harness

DUMP = harness.BUILD / "tests" / "import" / "dump-trace"

# WplSiteFlags and WplTrackFlags.
UNFINISHED, ASYNC, COOPERATIVE, HAS_COLOR, SIZE_UNKNOWN, ON_GPU = (1 << n for n in range(6))
DEFAULT_STREAM, NON_BLOCKING, BLOCKING = (1 << n for n in range(3))


class TestCase(harness.TestCase):
    def setUp(self):
        super().setUp()
        for name in ("WARPLINE_CACHE_DIR", "WARPLINE_CACHE_SIZE"):
            self.env.pop(name, None)
        self.path = self.dir / "profile"

    def write(self, content, name="profile"):
        path = self.dir / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def dump(self, path=None, **options):
        """All that the file holds, as dump-trace.c prints it."""
        return json.loads(self.run_program(DUMP, path or self.path, **options).stdout)

    def assert_events(self, dump, *wanted):
        """The events, in order of start, have at least these values; None is an absent one."""
        self.assertEqual(len(dump["events"]), len(wanted), dump["events"])
        for event, values in zip(dump["events"], wanted, strict=True):
            self.assertEqual({key: event.get(key) for key in values}, values, event)

    def assert_refused(self, path, reason, **options):
        result = self.warpline("summary", path, status=2, **options)
        message = " ".join(result.stderr.split())
        self.assertIn(reason, message)
        self.assertIn(str(path), message)
        self.assertEqual(result.stdout, "")
