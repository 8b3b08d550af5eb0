"""`cairn push`, `record --push` and OTLP files. Every request goes to a stand-in that the test starts."""
import os
import shutil
import time
from pathlib import Path

import pytest

from exchange_inputs import write_folded
from harness import cairn, folded, info, rows, run, tool
from recording import environment
from rotating import busy_for, parts, rotate, rotating, total, wait_until
from server_rules import otlp_series, protoc, pyroscope_series
from stand_in import HANG_UP, OK, STALL, Answer, stand_in

OTLP_PATH = "/v1development/profiles"


def variables(**additions):
    """Without this machine's own servers and proxies."""
    return {**{name: value for name, value in environment().items()
               if not name.startswith(("OTEL_", "CAIRN_PUSH")) and not name.lower().endswith("_proxy")}, **additions}


def push(profile, server, *options, to="otlp", status=0, **additions):
    url = ["--url", server.url] if server else []
    return cairn("push", profile, "--to", to, *url, *options, status=status, env=variables(**additions)).stderr


def delivered(server):
    return sum(series.total for request in server.accepted for series in otlp_series(request.body))


@pytest.fixture(scope="module")
def recorded():
    recording = rotate("0.1", "--", *busy_for(0.3), "a-secret-argument")
    recording.finish()
    return recording.folder


@pytest.fixture
def folder(recorded, tmp_path):
    return Path(shutil.copytree(recorded, tmp_path / "parts"))


@pytest.fixture(scope="module")
def part(recorded):
    return max(parts(recorded), key=total)


def test_otlp(part):
    with stand_in() as server:
        push(part, server, "--tag", "region=north", "--service", "shop", OTEL_RESOURCE_ATTRIBUTES="team=a%2Cb,region=x")
    [request] = server.requests
    assert (request.path, request.headers["Content-Type"]) == (OTLP_PATH, "application/x-protobuf")
    assert request.headers["Content-Encoding"] == "gzip" and b"keep_busy" in request.body
    [series] = otlp_series(request.body)
    assert (series.type, series.total) == ("cpu/nanoseconds", total(part))
    expected = {"service.name": "shop", "host.name": os.uname().nodename, "region": "north", "team": "a,b"}
    assert expected.items() <= series.labels.items()


def test_pyroscope(tmp_path):
    recording = rotate("600", "--off-cpu", "--", "sh", "-c", 'sleep 0.05; "$@"', "sh", *busy_for(0.1))
    recording.finish()
    with stand_in() as server:
        push(recording.folder, server, "--tag", "k8s.pod-name=a", "--service", "shop", to="pyroscope")
    [request] = server.requests
    assert (request.path, request.headers["Content-Type"]) == ("/push.v1.PusherService/Push", "application/proto")
    series = list(pyroscope_series(request.body, tmp_path))
    assert all(each.labels["k8s_pod_name"] == "a" and each.labels["service_name"] == "shop" for each in series)
    assert {(each.labels["__name__"], each.type, each.total) for each in series} >= {
        ("process_cpu", "cpu/nanoseconds", total(recording.folder)),
        ("off_cpu", "off_cpu/nanoseconds", total(recording.folder, metric="off-cpu"))}


def test_command_lines_are_sent_only_if_asked_for(part):
    with stand_in() as server:
        push(part, server)
        push(part, server, "--send-command-lines")
    assert [b"a-secret-argument" in request.body for request in server.requests] == [False, True]


def test_nothing_is_sent_without_a_url(part):
    assert "nothing is sent without it" in push(part, None, status=2)
    with stand_in() as server:
        push(part, None, to="pyroscope", status=2, OTEL_EXPORTER_OTLP_ENDPOINT=server.url)
        assert "hunter2" not in push(part, None, "--url", server.url.replace("//", "//me:hunter2@"), status=2)
    assert not server.requests


def test_the_standard_variables(part):
    with stand_in() as server:
        push(part, None, OTEL_EXPORTER_OTLP_ENDPOINT=server.url + "/base/", OTEL_SERVICE_NAME="shop",
             OTEL_EXPORTER_OTLP_HEADERS="x-key=one%20two, x-other=3", OTEL_EXPORTER_OTLP_COMPRESSION="none")
        push(part, None, OTEL_EXPORTER_OTLP_ENDPOINT=server.url, OTEL_EXPORTER_OTLP_PROFILES_ENDPOINT=server.url + "/a")
        assert "http/protobuf" in push(part, None, status=1, OTEL_EXPORTER_OTLP_ENDPOINT=server.url,
                                       OTEL_EXPORTER_OTLP_PROTOCOL="grpc")
    first, second = server.requests
    assert [first.path, second.path] == ["/base" + OTLP_PATH, "/a"]
    assert [first.headers[name] for name in ("x-key", "x-other", "Content-Encoding")] == ["one two", "3", None]
    assert next(otlp_series(first.body)).labels["service.name"] == "shop"


def test_credentials_come_from_files_and_stay_out_of_messages(part, tmp_path):
    (tmp_path / "token").write_bytes(b"\xef\xbb\xbfs3cret-token\r\n")
    (tmp_path / "headers").write_bytes(b"# Who we are\r\n\r\nX-Scope-OrgID: hidden-team\r\n")
    with stand_in(Answer(401, b"bad Bearer s3cret-token for hidden-team\x1b[2J")) as server:
        message = push(part, server, "--token-file", tmp_path / "token", "--header-file", tmp_path / "headers",
                       status=1)
    [request] = server.requests
    assert request.headers["Authorization"] == "Bearer s3cret-token"
    assert request.headers["X-Scope-OrgID"] == "hidden-team"
    assert "HTTP 401: bad Bearer [secret] for [secret]" in message and "\x1b" not in message


def test_tls_is_verified(part, tmp_path):
    pem = tmp_path / "server.pem"
    run(tool("openssl"), "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "2",
        "-subj", "/CN=stand-in", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", tmp_path / "key", "-out", pem)
    (tmp_path / "both").write_bytes(pem.read_bytes() + (tmp_path / "key").read_bytes())
    with stand_in(certificate=tmp_path / "both") as server:
        assert "certificate" in push(part, server, status=1) and not server.requests
        push(part, server, "--ca-file", pem)
    assert delivered(server) == total(part)


def test_a_proxy_is_used_and_a_redirect_is_not(part):
    with stand_in() as server, stand_in(Answer(307, headers={"Location": server.url})) as other:
        assert "HTTP 307" in push(part, other, status=1)
        push(part, server, http_proxy=other.url)
    assert not server.requests and other.accepted[0].path == server.url + OTLP_PATH


@pytest.mark.parametrize("failure", [Answer(429), Answer(502), Answer(503), Answer(504), HANG_UP, STALL],
                         ids="429 502 503 504 hang-up stall".split())
def test_what_may_pass_is_retried(part, failure):
    with stand_in(failure) as server:
        push(part, server, *(["--timeout", "1"] if failure is STALL else []))
    assert len(server.requests) >= 2 and server.requests[0].body == server.requests[-1].body


def test_retry_after_is_honoured(part):
    times = []

    def answer(request):
        times.append(time.monotonic())
        return OK if len(times) > 1 else Answer(429, headers={"Retry-After": 1})

    with stand_in(usual=answer) as server:
        push(part, server)
    assert times[1] - times[0] >= 1
    with stand_in(Answer(503, headers={"Retry-After": 3600})) as server:
        push(part, server, status=1)
    assert len(server.requests) == 1


@pytest.mark.parametrize("answer, message", [
    (Answer(400, b"\x08\x03\x12\x07too old"), "HTTP 400: too old"), (Answer(500), "HTTP 500"),
    (Answer(200, b"<html>Please log in</html>"), "not that of a server"), (b"\0garbage\xff\r\n", "cannot push"),
    (Answer(200, bytes(5 << 20)), "far too long")], ids="400 500 html garbage huge".split())
def test_other_failures_are_not_retried(part, answer, message):
    with stand_in(answer) as server:
        assert message in push(part, server, status=1)
    assert len(server.requests) == 1


@pytest.mark.parametrize("rejected", [0, 1])
def test_partial_success(part, rejected):
    body = protoc("encode", "ExportProfilesServiceResponse",
                  b'partial_success { rejected_profiles: %d error_message: "over quota" }' % rejected)
    with stand_in(Answer(200, body)) as server:
        assert "over quota" in push(part, server, status=rejected)
    assert len(server.requests) == 1


def test_large_profiles_are_split(tmp_path):
    stacks = {f"main;f{i % 200};g{i // 200}": i + 1 for i in range(17000)}
    profile = write_folded(tmp_path / "in", stacks)
    with stand_in() as server:
        push(profile, server, to="pyroscope")
    assert sum(series.total for request in server.requests
               for series in pyroscope_series(request.body, tmp_path)) == sum(stacks.values())


def test_a_file_that_was_sent_in_part_goes_on_where_it_stopped(tmp_path):
    stacks = {f"main;f{i}": i + 1 for i in range(200)}
    (tmp_path / "parts").mkdir()
    cairn("convert", write_folded(tmp_path / "in", stacks), "--to", "cairn", "-o", tmp_path / "parts" / "a.cairn")
    with stand_in(Answer(413), OK, Answer(401)) as server:
        assert "1 waiting" in push(tmp_path / "parts", server, status=1)
        push(tmp_path / "parts", server)
    assert len(server.accepted) == 2
    (tmp_path / "got").mkdir()
    for number, request in enumerate(server.accepted):
        (tmp_path / "got" / str(number)).write_bytes(request.body)
    assert folded(*(tmp_path / "got").iterdir()) == stacks


def test_a_folder_is_sent_once(folder):
    with stand_in() as server:
        push(folder, server)
        assert "--again" in push(folder, server)
        assert delivered(server) == total(folder)
        push(folder, server, "--again")
    assert delivered(server) == 2 * total(folder)


def test_a_selection_does_not_count_as_delivery(folder):
    with stand_in() as server:
        assert "no samples to push" in push(folder, server, "--focus", "no_such_function")
        push(folder, server)
    assert delivered(server) == total(folder)


def test_undelivered_files_survive_a_restart():
    with stand_in(usual=lambda request: Answer(503, headers={"Retry-After": 3600})) as server:
        options = ["0.1", "--push", "otlp", "--url", server.url, "--", *busy_for(0.25)]
        first = rotate(*options, env=variables())
        first.finish()
        assert "the files wait in" in first.stderr and not server.accepted
        server.usual = lambda request: OK
        rotate(*options, folder=first.folder, env=variables()).finish()
        push(first.folder, server)
    assert delivered(server) == total(first.folder)


def test_a_stalled_server_holds_nothing_up_and_drops_are_counted():
    with stand_in(usual=lambda request: STALL) as server:
        with rotating("0.05", "--keep", "0.3s", "--push", "pyroscope", "--url", server.url, "--timeout", "600",
                      env=variables()) as recording:
            wait_until(lambda: server.requests)
            stalled_at = parts(recording.folder)[-1]
            wait_until(lambda: not stalled_at.exists())
            assert len(server.requests) == 1
            server.usual = lambda request: OK
            server.closing.set()
            recording.wait_for("that had not been pushed")
    assert " 0 dropped" not in recording.stderr and " dropped\n" in recording.stderr


def test_a_file_keeps_times_threads_and_inlining(recorded, tmp_path):
    cairn("convert", recorded, "--to", "otlp", "-o", tmp_path / "out")
    [series] = otlp_series((tmp_path / "out").read_bytes(), pushed=False)
    assert series.total == total(recorded) == total(tmp_path / "out")
    options = ["--per-thread", "--mark-inlined", "--mark-kernel", "--time", "20%..70%"]
    assert folded(tmp_path / "out", *options) == folded(recorded, *options)
    assert info(tmp_path / "out")["start_time"] == info(recorded)["start_time"]


FOREIGN = b"""
dictionary {
  string_table: ["", "samples", "count", "handle", "app.py", "/opt/libwork.so", "profile.frame.type",
                 "thread.name", "route"]
  mapping_table {} mapping_table { memory_start: 4096 memory_limit: 8192 filename_strindex: 5 }
  function_table {} function_table { name_strindex: 3 filename_strindex: 4 }
  location_table {} location_table { lines { function_index: 1 line: 7 } attribute_indices: 1 }
  location_table { mapping_index: 1 address: 4112 }
  attribute_table {} attribute_table { key_strindex: 6 value { string_value: "cpython" } }
  attribute_table { key_strindex: 7 value { string_value: "worker" } }
  attribute_table { key_strindex: 8 value { string_value_strindex: 3 } }
  stack_table {} stack_table { location_indices: [2, 1] } link_table {}
}
resource_profiles {
  resource { attributes { key: "service.name" value { string_value: "shop" } } }
  scope_profiles { profiles {
    sample_type { type_strindex: 1 unit_strindex: 2 }
    samples { stack_index: %d attribute_indices: [2, 3]
              timestamps_unix_nano: [1700000000000000000, 1700000001000000000] }
  } }
}"""


def test_a_file_of_another_profiler(tmp_path):
    path = tmp_path / "foreign"
    whole = protoc("encode", "ExportProfilesServiceRequest", FOREIGN % 1)
    path.write_bytes(whole)
    assert folded(path) == {"worker;handle;libwork.so+0x10": 2}
    assert [list(rows(path, "--by", f"label:{name}")) for name in ("service.name", "route")] == [["shop"], ["handle"]]
    assert info(path)["duration_ns"] == 10**9
    path.write_bytes(whole[:-9])
    assert "cut short" in cairn("info", path, status=1).stderr
    path.write_bytes(protoc("encode", "ExportProfilesServiceRequest", FOREIGN % 5))
    assert "sample 1: it refers to stack 5" in cairn("info", path, status=1).stderr
