"""Debian's numerical, media and cryptographic programs, which spend their time in hand-written assembly."""
import random
import shlex
import subprocess
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[1] / "programs" / "stacks"
WIDTH, HEIGHT, FRAMES = 640, 360, 40


def write_pictures(folder):
    """A pattern with noise, as a film in which it moves and as one large picture."""
    noise = random.Random(1)
    pattern = bytes((x // 3 + y // 2 + (x * y >> 7) % 40 + noise.randrange(12)) % 256
                    for y in range(2 * HEIGHT) for x in range(WIDTH))
    frames = (b"FRAME\n" + pattern[2 * (WIDTH + 1) * i:][:WIDTH * HEIGHT * 3 // 2] for i in range(FRAMES))
    header = b"YUV4MPEG2 W%d H%d F30:1 Ip A1:1 C420jpeg\n" % (WIDTH, HEIGHT)
    (folder / "film.y4m").write_bytes(header + b"".join(frames))
    (folder / "picture.ppm").write_bytes(b"P6 %d %d 255\n" % (4 * WIDTH, 6 * HEIGHT) + pattern * 36)


def make_inputs(folder):
    folder.mkdir(exist_ok=True)
    write_pictures(folder)
    for command in [f"gcc -O2 -g {shlex.quote(str(SOURCES / 'matrices.c'))} -lopenblas -o matrices",
                    "aomenc --cpu-used=6 --limit=20 --passes=1 --ivf -o film.ivf film.y4m"]:
        subprocess.run(shlex.split(command), cwd=folder, check=True, capture_output=True)


def repeated(times, script):
    return ["sh", "-c", f"for round in $(seq {times}); do {script}; done"]


# Each runs in the folder of the inputs. With it, a frame that most of its stacks must pass through.
PROGRAMS = {
    "OpenBLAS": (["env", "OPENBLAS_NUM_THREADS=1", "./matrices"], "main;multiply;cblas_dgemm"),
    "OpenSSL": (["openssl", "speed", "-seconds", "1", "-bytes", "1024", "sha256", "aes-128-cbc", "rsa2048"],
                "__libc_start_main"),
    "x264": (["x264", "--quiet", "--threads", "1", "--preset", "slow", "-o", "/dev/null", "film.y4m"],
             "x264_encoder_encode"),
    "dav1d": (repeated(10, "dav1d -q --threads 1 -i film.ivf --muxer null"), "dav1d_send_data"),
    "libjpeg-turbo": (repeated(10, "cjpeg picture.ppm | djpeg >/dev/null"), "jpeg_(read|write)_scanlines"),
}
