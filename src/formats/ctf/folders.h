/* From the path that the user gave to the traces at or below it. A trace is a folder with a metadata file. */
#pragma once

#include "formats/format.h"

enum metadata_style { NOT_METADATA, METADATA_TEXT, METADATA_PACKETS, METADATA_JSON };

#define METADATA_HEADER_BYTES 37 /* of each packet */
#define BIG_ENDIAN_METADATA STR("\x75\xd1\x1d\x57")

static inline enum metadata_style metadata_style(struct str head)
{
	bool in_packets =
		str_starts_with(head, STR("\x57\x1d\xd1\x75")) || str_starts_with(head, BIG_ENDIAN_METADATA);
	struct str text = in_packets ? str_skip(head, METADATA_HEADER_BYTES) : head;
	if (str_find_char(str_head(text, 8), '\x1e') && str_find(str_head(text, 1024), STR("\"preamble\"")))
		return METADATA_JSON;
	if (in_packets)
		return METADATA_PACKETS;
	return str_starts_with(text, STR("/* CTF 1.")) ? METADATA_TEXT : NOT_METADATA;
}

/* `source` is a folder, or a trace's metadata file. */
struct error *ctf_read_folders(const struct source *source, struct builder *builder);
