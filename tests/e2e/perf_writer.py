"""Writes perf.data files from a description, for the cases that no real perf here can record."""
import struct

IP, TID, TIME, READ, CALLCHAIN, ID, PERIOD, BRANCH_STACK, IDENTIFIER = 1, 2, 4, 16, 32, 64, 256, 2048, 65536
RAW, INHERIT = 1024, 2
USUAL = IDENTIFIER | IP | TID | TIME | PERIOD | CALLCHAIN
IN_KERNEL, IN_USER, COMM_EXEC = 1, 2, 1 << 13
KERNEL, USER, USER_DEFERRED = 2**64 - 128, 2**64 - 512, 2**64 - 640
ROUND = struct.pack("<IHH", 68, 0, 8)


def words(*values):
    return struct.pack(f"<{len(values)}Q", *values)


def padded(text):
    data = text.encode() + b"\0"
    return data + bytes(-len(data) % 8)


def record(kind, body, misc=0):
    return struct.pack("<IHH", kind, misc, len(body) + 8) + body


def attribute(config=0, fields=USUAL, read_format=0, branch_type=0, kind=0, flags=0):
    sample_id_all = 1 << 18
    start = struct.pack("<IIQQQQQ", kind, 128, config, 1000, fields, read_format, sample_id_all | flags)
    return (start.ljust(72, b"\0") + words(branch_type)).ljust(128, b"\0")


def sample(time, chain, pid=7, event=1, period=1, misc=IN_USER, counts=(), tail=b"", ip=None, tid=None):
    ip = ip or next(entry for entry in chain if entry < USER_DEFERRED)
    body = struct.pack("<QQIIQQ", event, ip, pid, tid or pid, time, period)
    return record(9, body + words(*counts) + words(len(chain), *chain) + tail, misc)


def trailer(time, pid):
    return struct.pack("<IIQQ", pid, pid, time, 1)


def mmap(time, start, path, pid=7):
    return record(1, struct.pack("<IIQQQ", pid, pid, start, 0x1000, 0) + padded(path) + trailer(time, pid), IN_USER)


def comm(time, name, pid=7):
    return record(3, struct.pack("<II", pid, pid) + padded(name) + trailer(time, pid), COMM_EXEC)


def fork(time, parent, child):
    return record(7, struct.pack("<IIIIQ", child, parent, child, parent, time) + trailer(time, child))


def lost(time, count):
    return record(2, words(1, count) + trailer(time, 7))


def deferred_chain(time, cookie, chain):
    return record(22, words(cookie, len(chain), *chain) + trailer(time, 7))


def pipe(records, events=None):
    """`events` maps names to attributes; their ids count from 1."""
    data = b"PERFILE2" + words(16)
    for number, (name, attr) in enumerate((events or {"cycles": attribute()}).items(), 1):
        data += record(64, attr + words(number)) + record(78, words(2, number) + padded(name))
    return data + b"".join(records)


def file(records, killed=False):
    data = b"".join(records)
    header = b"PERFILE2" + words(104, 144, 112, 144, 256, 0 if killed else len(data), 0, 0, 0, 0, 0, 0)
    return header + words(1) + attribute() + words(104, 8) + data
