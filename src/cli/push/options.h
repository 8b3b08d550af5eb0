/* The options of `cairn push` and `cairn record --push`. */
#pragma once

#include <stdbool.h>

#include "base/vec.h"

#define PUSH_PROTOCOLS "otlp|pyroscope"

struct push_options {
	const char *protocol; /* NULL if nothing is to be sent */
	const char *url, *service;
	name_vec tags;
	const char *token_file, *header_file, *ca_file;
	double timeout; /* in seconds; 0 for the default */
	bool sends_command_lines;
};

#define PUSH_AT(at, field) ((at) + offsetof(struct push_options, field))
#define PUSH_OPTION_ROWS(at)                                                                               \
	{"url",                                                                                            \
	 0,                                                                                                \
	 "URL",                                                                                            \
	 OPTION_TEXT,                                                                                      \
	 PUSH_AT(at, url),                                                                                 \
	 "The server, such as https://host:4318. For otlp, OTEL_EXPORTER_OTLP_ENDPOINT does as well."},    \
		{"service",                                                                                \
		 0,                                                                                        \
		 "NAME",                                                                                   \
		 OPTION_TEXT,                                                                              \
		 PUSH_AT(at, service),                                                                     \
		 "The service's name. Default: OTEL_SERVICE_NAME, or each process's systemd unit, or its " \
		 "own name."},                                                                             \
		{"tag",                                                                                    \
		 0,                                                                                        \
		 "NAME=VALUE",                                                                             \
		 OPTION_LIST,                                                                              \
		 PUSH_AT(at, tags),                                                                        \
		 "A label for all that is sent. Repeatable."},                                             \
		{"token-file",                                                                             \
		 0,                                                                                        \
		 "FILE",                                                                                   \
		 OPTION_TEXT,                                                                              \
		 PUSH_AT(at, token_file),                                                                  \
		 "Send the bearer token in this file. Default: the variable CAIRN_PUSH_TOKEN."},           \
		{"header-file",                                                                            \
		 0,                                                                                        \
		 "FILE",                                                                                   \
		 OPTION_TEXT,                                                                              \
		 PUSH_AT(at, header_file),                                                                 \
		 "Send the headers in this file, one 'Name: value' on each line."},                        \
		{"ca-file",                                                                                \
		 0,                                                                                        \
		 "FILE",                                                                                   \
		 OPTION_TEXT,                                                                              \
		 PUSH_AT(at, ca_file),                                                                     \
		 "Trust these certificates in place of the system's."},                                    \
		{"timeout",                                                                                \
		 0,                                                                                        \
		 "SECONDS",                                                                                \
		 OPTION_SECONDS,                                                                           \
		 PUSH_AT(at, timeout),                                                                     \
		 "How long one request may take. Default: 10."},                                           \
	{                                                                                                  \
		"send-command-lines", 0, NULL, OPTION_FLAG, PUSH_AT(at, sends_command_lines),              \
			"Send each process's command line as a label. It may hold secrets."                \
	}
