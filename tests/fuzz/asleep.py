"""Waits with several kinds of frame on its stack. See tests/tools/memory_image.c."""
import os


class Reader:
    def größe(self):
        os.write(1, b"\n")
        yield os.read(0, 1)


sorted([Reader()], key=lambda reader: next(reader.größe()))
