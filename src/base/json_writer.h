/*
 * JSON output through yajl. Each value takes its `key`, which is NULL inside an array and at the top.
 * Every '<' is written as \u003c, so the result can stand inside an HTML or SVG script element.
 * Write errors surface in output_commit().
 */
#pragma once

#include <stdio.h>

#include "base/strbuf.h"

struct json_writer {
	struct yajl_gen_t *generator;
	FILE *file;
	struct strbuf pending;
};

void json_writer_init(struct json_writer *json, FILE *file, bool indented);
/* Writes out what is pending. */
void json_writer_deinit(struct json_writer *json);

void json_begin_object(struct json_writer *json, const char *key);
void json_end_object(struct json_writer *json);
void json_begin_array(struct json_writer *json, const char *key);
void json_end_array(struct json_writer *json);

void json_str(struct json_writer *json, const char *key, struct str value);
void json_string(struct json_writer *json, const char *key, const char *value);
void json_int(struct json_writer *json, const char *key, int64_t value);
void json_uint(struct json_writer *json, const char *key, uint64_t value);
/* null if it is not finite. */
void json_double(struct json_writer *json, const char *key, double value);
/* A number that is already in digits, such as cost_text() gives. */
void json_number(struct json_writer *json, const char *key, const char *digits);
void json_bool(struct json_writer *json, const char *key, bool value);
void json_null(struct json_writer *json, const char *key);
