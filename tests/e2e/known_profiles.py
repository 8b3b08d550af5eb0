"""Small profiles whose every figure can be checked by hand."""
import json

ABC = "a;b;c 50\na;b;d 30\na;e;f 20\n"


def written(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def perf_script(samples):
    """Each sample is (thread name, pid, tid, seconds, period, "outer;inner@module")."""
    text = ""
    for name, pid, tid, seconds, period, stack in samples:
        text += f"{name} {pid}/{tid} {seconds:.6f}: {period} cycles:\n"
        for frame in reversed(stack.split(";")):
            function, _, module = frame.partition("@")
            text += f"\t1000 {function} (/lib/{module or 'app'})\n"
        text += "\n"
    return text


THREADS = perf_script([
    ("app", 10, 10, 1.0, 500, "a;b;c"),
    ("worker", 10, 11, 2.0, 200, "a;b;d@libd.so"),
    ("worker", 10, 12, 3.0, 100, "a;b;d@libd.so"),
    ("other", 20, 20, 4.0, 200, "a;e;f"),
])


def trace(calls):
    """Each call is (name, start, duration), in microseconds, on one thread."""
    return json.dumps([{"name": name, "ph": "X", "ts": start, "dur": duration, "pid": 1, "tid": 1}
                       for name, start, duration in calls])


def deep_chain(depth):
    return ";".join(["main"] + ["down"] * (depth - 2) + ["leaf"]) + " 1\n"
