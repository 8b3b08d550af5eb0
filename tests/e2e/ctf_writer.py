"""Writes small CTF 1.8 traces, as a tracer that Cairn does not know might."""
import struct

HEAD = """/* CTF 1.8 */
typealias integer { size = 32; align = 8; signed = false; } := u32;
typealias integer { size = 64; align = 8; signed = false; } := u64;
trace { major = 1; minor = 8; byte_order = le; packet.header := struct { u32 magic; u32 stream_id; }; };
clock { name = ticks; freq = 1000000000; };
typealias integer { size = 64; align = 8; signed = false; map = clock.ticks.value; } := time;
stream {
    id = 0;
    packet.context := struct {
        time timestamp_begin; time timestamp_end; u64 content_size; u64 packet_size; u64 events_discarded;
    };
    event.header := struct { u32 id; time timestamp; };
};
"""
PACKET = struct.Struct("<IIQQQQQ")


def encode(value):
    return value.encode() + b"\0" if isinstance(value, str) else struct.pack("<Q", value)


def write_ctf(folder, kinds, *streams):
    """`kinds` maps an event's name to its fields, such as "string name; u64 tid;".

    A stream is a list of packets. A packet is a list of (time, event, value...), and may start with the
    number of events that the stream has lost so far.
    """
    folder.mkdir(parents=True)
    (folder / "metadata").write_text(HEAD + "".join(
        f'event {{ name = "{name}"; id = {number}; stream_id = 0; fields := struct {{ {fields} }}; }};\n'
        for number, (name, fields) in enumerate(kinds.items())))
    for number, packets in enumerate(streams):
        with open(folder / f"stream{number}", "wb") as out:
            for packet in packets:
                lost, events = (packet[0], packet[1:]) if isinstance(packet[0], int) else (0, packet)
                body = b"".join(struct.pack("<IQ", list(kinds).index(name),
                                            time) + b"".join(map(encode, values))
                                for time, name, *values in events)
                bits = 8 * (PACKET.size + len(body))
                out.write(PACKET.pack(0xc1fc1fc1, 0, events[0][0], events[-1][0], bits, bits, lost) + body)
    return folder
