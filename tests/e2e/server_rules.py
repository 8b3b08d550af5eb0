"""What OTLP and Pyroscope servers ask of a request. The bodies are decoded by protoc and by go tool pprof."""
import collections
import gzip
import re

from harness import corpus, run, tool

SERVICE = "opentelemetry.proto.collector.profiles.v1development."


def protoc(action, message, data):
    """With the published schemas."""
    return run(tool("protoc"), "-I", corpus("schemas"), f"--{action}={SERVICE}{message}",
               "opentelemetry/proto/collector/profiles/v1development/profiles_service.proto",
               input=data, text=False).stdout


def parse_text_format(text):
    """Each message is a dictionary of lists."""
    path = [collections.defaultdict(list)]
    for line in map(str.strip, text.splitlines()):
        name, _, value = line.partition(": ")
        assert not name[0].isdigit(), f"the schema has no field {line}"
        if line == "}":
            path.pop()
        elif not value:
            path.append(collections.defaultdict(list))
            path[-2][line[:-2]].append(path[-1])
        else:
            path[-1][name].append(value[1:-1] if value[0] == '"' else int(value))
    return path[0]


Series = collections.namedtuple("Series", "labels type total")


def otlp_series(body, pushed=True):
    """Holds the body to the schema's rules; if `pushed`, also to those of Pyroscope's OTLP receiver."""
    data = parse_text_format(protoc("decode", "ExportProfilesServiceRequest", body).decode())
    [tables] = data["dictionary"]
    strings = tables["string_table"]
    assert strings[0] == "" and len(tables["link_table"]) == 1
    for name in "mapping_table", "location_table", "function_table", "attribute_table", "stack_table":
        assert not tables[name][0], name
    assert all(len(set(map(repr, entries))) == len(entries) for entries in tables.values())
    assert all(function["name_strindex"] for function in tables["function_table"][1:])
    assert all(0 < at < len(tables["location_table"]) for stack in tables["stack_table"][1:]
               for at in stack["location_indices"])
    for resource in data["resource_profiles"]:
        pairs = resource["resource"][0]["attributes"]
        labels = {pair["key"][0]: pair["value"][0]["string_value"][0] for pair in pairs}
        assert len(labels) == len(pairs)
        for profile in resource["scope_profiles"][0]["profiles"]:
            [kind], [start], [duration] = profile["sample_type"], profile["time_unix_nano"], profile["duration_nano"]
            name = strings[kind["type_strindex"][0]] + "/" + strings[kind["unit_strindex"][0]]
            assert "-" not in name and profile["period_type"] and profile["period"] and profile["profile_id"]
            for sample in profile["samples"]:
                keys = [tables["attribute_table"][at]["key_strindex"][0] for at in sample["attribute_indices"]]
                times = sample["timestamps_unix_nano"]
                assert len(set(keys)) == len(keys) and all(start <= time < start + duration for time in times)
                assert len(sample["values"]) == (1 if pushed else len(times))
            yield Series(labels, name, sum(sum(sample["values"]) for sample in profile["samples"]))


def fields(message):
    """(number, bytes) of a message that has only fields with a length."""
    at = 0
    while at < len(message):
        tag, size, shift = message[at], 0, 0
        assert tag & 7 == 2
        while shift == 0 or message[at] & 0x80:
            at += 1
            size, shift = size | (message[at] & 0x7f) << shift, shift + 7
        yield tag >> 3, message[at + 1:at + 1 + size]
        at += 1 + size


def pyroscope_series(body, folder):
    """Holds a PushRequest to ValidateLabels and ValidateProfile in Pyroscope, with their default limits."""
    for _, series in fields(body):
        pairs = [[text.decode() for _, text in fields(pair)] for number, pair in fields(series) if number == 1]
        labels = dict(pairs)
        assert labels["__name__"] and labels["service_name"] and len(labels) == len(pairs) <= 30
        assert all(re.fullmatch(r"[A-Za-z_]\w*", name) and len(value) <= 2048 for name, value in pairs)
        [profile] = [dict(fields(sample))[1] for number, sample in fields(series) if number == 2]
        assert len(gzip.decompress(profile)) <= 4 << 20
        (folder / "pushed.pb.gz").write_bytes(profile)
        raw = run(tool("go"), "tool", "pprof", "-raw", "-symbolize=none", folder / "pushed.pb.gz").stdout
        head, _, rest = raw.partition("Samples:\n")
        types, _, rest = rest.partition("\n")
        values = re.findall(r"(\d+): ", rest.partition("Locations")[0])
        assert re.search(r"PeriodType: \w+ \w+\nPeriod: [1-9].*\nTime: 2", head) and "-" not in types
        assert 0 < len(values) <= 16000
        yield Series(labels, types.split()[-1].removesuffix("[dflt]"), sum(map(int, values)))
