/*
 * The events of some traces, merged by time.
 *
 * The merging is done here and not by libbabeltrace2's muxer, which compares all the streams for each event
 * and gives up on all of them when one fails or its time goes backwards.
 */
#pragma once

#include "formats/ctf/decode/listener.h"

/* Each of `folders` holds a metadata file. */
struct error *ctf_read_streams(const name_vec *folders, const struct ctf_listener *listener);
