/* Telling folded stacks from other text that ends its lines in numbers, and a stack from a title. */
#pragma once

#include "formats/format.h"

/* Removes the count that ends `line`. It must follow a blank. */
bool folded_strip_count(struct str *line, struct str *count);
bool folded_is_remark(struct str line);
/* Whether what stands before a count is a message, such as "Total samples: ", and no stack. */
bool folded_is_label(struct str text);

/* Whether a line may well be a footer, such as "Generated in 2024". */
bool folded_is_dated_prose(struct str name, struct str count);

struct folded_shape {
	unsigned columns;     /* of counts */
	uint64_t lines_above; /* the first stack; some may look like stacks, as "My profile 2024" does */
};

/* Looks at the start of the input, and skips nothing. */
struct folded_shape folded_shape_of(struct input *input);
enum fit folded_sniff(struct str head);
