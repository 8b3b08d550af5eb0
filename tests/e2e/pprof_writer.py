"""Writes pprof profiles field by field, for the tests and the benchmarks."""


def varint(number):
    number &= 2**64 - 1
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields):
    """From (field number, value) pairs; a value is a number or bytes."""
    return b"".join(varint(number << 3) + varint(value) if isinstance(value, int)
                    else varint(number << 3 | 2) + varint(len(value)) + value for number, value in fields)


def profile(*fields, strings=()):
    """With one sample type, and further strings from position 3 on."""
    table = ["", "cpu", "nanoseconds", *strings]
    return message((1, message((1, 1), (2, 2))), *fields, *((6, text.encode()) for text in table))


def fleet_profile(folder, mappings, locations):
    """Unnamed locations, spread over mappings that overlap and whose files are missing. The last has a sample."""
    fields = [(3, message((1, i + 1), (3, 1 << 30), (5, 3 + i))) for i in range(mappings)]
    fields += [(4, message((1, i + 1), (2, i % mappings + 1), (3, i))) for i in range(locations)]
    fields += [(2, message((1, locations), (2, 7)))]
    return profile(*fields, strings=[f"{folder}/{i}.so" for i in range(mappings)])
