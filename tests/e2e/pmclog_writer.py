"""Writes FreeBSD hwpmc logs of any version, address size and byte order."""
import struct

KERNEL = -1
OLD, NEW, WITH_BASES = 3, 9, 10


class Log:
    def __init__(self, major=WITH_BASES, address_size=8, order="<"):
        self.major, self.address_size, self.order = major, address_size, order
        self.is_new = major != OLD
        self.records = []
        self.clock = 1000
        version = self.words(major << 24 | 0x10000, 0x90)
        if self.is_new:
            timespec = bytes(2 * address_size)
            self.add(3, version + self.u64(1_000_000) + timespec + b"GenuineIntel-6-4D-8".ljust(64, b"\0"))
        else:
            self.add(2, version)

    def words(self, *values):
        return b"".join(struct.pack(self.order + "I", value & 0xffffffff) for value in values)

    def u64(self, value):
        return self.words(value, value >> 32)

    def addresses(self, *values):
        return b"".join(self.u64(value) if self.address_size == 8 else self.words(value) for value in values)

    def pad(self):
        return b"\xaa" * 4 if self.is_new else b""

    def add(self, kind, body):
        """Padding and the spare word are stale bytes, as in real logs."""
        self.clock += 1000
        body += b"\xaa" * (-len(body) % 4)
        stamp = self.pad() + struct.pack(self.order + "Q", self.clock) if self.is_new else self.words(1, 0)
        self.records.append(self.words(0xee << 24 | kind << 16 | 4 + len(stamp) + len(body)) + stamp + body)

    def allocate(self, counter, event, name=None):
        body = self.words(counter, event, 0x80) + (self.pad() + self.u64(1000) if self.is_new else b"")
        self.add(17 if name else 5, body + (name.encode().ljust(56, b"\0") if name else b""))

    def map_in(self, pid, start, path):
        self.add(14, self.words(pid) + self.pad() + self.addresses(start) + path.encode() + b"\0")

    def map_out(self, pid, start, end):
        self.add(15, self.words(pid) + self.pad() + self.addresses(start, end))

    def exec(self, pid, path, linker_base=0, program_base=0, entry=0):
        if self.major == WITH_BASES:
            body = self.words(pid, 1) + self.addresses(linker_base, program_base)
        elif self.is_new:
            body = self.words(pid, 1) + self.addresses(entry)
        else:
            body = self.words(pid) + self.addresses(entry) + self.words(1)
        self.add(9, body + path.encode() + b"\0")

    def fork(self, parent, child):
        self.add(11, self.words(parent, child))

    def exit(self, pid):
        self.add(12, self.words(pid) + self.pad())

    def name_thread(self, pid, tid, name):
        self.add(18, self.words(tid, pid, 0) + self.pad() + name.encode().ljust(20, b"\0"))

    def sample(self, pid, chain, user=True, counter=1, cpu=0, tid=None):
        """The chain is innermost first."""
        ids = self.words(pid, tid or 100000 + pid) if self.is_new else self.words(pid)
        self.add(16, ids + self.words(counter, cpu << 16 | user) + self.addresses(*chain))

    def write(self, path):
        path.write_bytes(b"".join(self.records))
        return path
