#include "capture/host/kernel_version.h"

#include "capture/host/system.h"

static unsigned take_number(struct str *text)
{
	unsigned number = 0;
	for (; text->len && char_is_digit(text->ptr[0]); *text = str_skip(*text, 1))
		number = number * 10 + (unsigned)(text->ptr[0] - '0');
	str_strip_prefix(text, STR("."));
	return number;
}

static struct kernel_version parse_word(struct str word)
{
	struct kernel_version version;
	version.major = take_number(&word);
	version.minor = take_number(&word);
	version.patch = take_number(&word);
	return version;
}

/* "#1 SMP PREEMPT_DYNAMIC Debian 6.1.38-4 (2023-08-08)", "Ubuntu 6.2.0-39.40-generic 6.2.16" */
static void take_patch_level(struct kernel_version *version, struct str words)
{
	while (words.len) {
		struct kernel_version named = parse_word(str_next_word(&words));
		if (named.major == version->major && named.minor == version->minor && named.patch)
			version->patch = named.patch;
	}
}

struct kernel_version kernel_version_parse(const struct utsname *names, struct str signature)
{
	struct kernel_version version = parse_word(str_from(names->release));
	if (!version.patch) {
		take_patch_level(&version, str_from(names->version));
		take_patch_level(&version, signature);
	}
	return version;
}

struct kernel_version kernel_version_running(void)
{
	struct utsname names;
	uname(&names);
	SCOPED(strbuf_deinit) struct strbuf signature = {0};
	read_text(&signature, "/proc/version_signature");
	return kernel_version_parse(&names, strbuf_str(&signature));
}

bool kernel_can_freeze_on_user_reads(struct kernel_version version)
{
	if (version.major != 6)
		return version.major == 5 && version.minor >= 19;
	return version.minor == 1   ? version.patch < 36
	       : version.minor == 3 ? version.patch < 10
				    : version.minor < 3;
}
